"""The live outputs, through listeners on loopback and, where there is one, somebody else's reader."""

import math
import os
import socket
import struct
import subprocess
import time
from contextlib import ExitStack, suppress

import numpy as np
import pytest
from faces import AHEAD, UNSEEN, as_results, made
from helpers import COMMAND, needs_posix, raftrack
from pylivelinkface import FaceBlendShape, PyLiveLinkFace
from pythonosc.osc_bundle import OscBundle
from scipy.spatial.transform import Rotation
from vmcp import events

from tracker.api import Pose, Style, open_live
from tracker.core.scheme import EXPRESSIONS
from tracker.outputs.motion import Puppeteer
from tracker.outputs.registry import SENDERS

VMC_EVENTS = [events.StateEvent, events.RelativeTimeEvent, events.BoneTransformEvent, events.BlendShapeEvent]
VMC_EVENTS = {kind.ADDRESS_PATTERN: kind for kind in [*VMC_EVENTS, events.BlendShapeApplyEvent]}
TURN = math.radians(10)
RAW = Style(smoothing=0)


def read_vmc(packet):
    """Each shape's value and each bone's rotation, by name."""
    told = [VMC_EVENTS[one.address].from_message_data("", one.address, one.params) for one in OscBundle(packet)]
    assert isinstance(told[-1], events.BlendShapeApplyEvent)
    bones = [one for one in told if isinstance(one, events.BoneTransformEvent)]
    assert all(bone.position.y > 0 for bone in bones)
    turns = {bone.joint.value: [getattr(bone.rotation, axis) for axis in "xyzw"] for bone in bones}
    assert np.linalg.norm(list(turns.values()), axis=1) == pytest.approx(1)
    shapes = {one.key: one.value for one in told if isinstance(one, events.BlendShapeEvent)}
    return shapes | turns | {"tracked": told[0].tracking_state.value, "time": told[1].delta}


def read_ifacialmocap(packet):
    *fields, end = packet.decode("ascii").split("|")
    assert (len(fields), end) == (55, "")
    shapes = {name: int(value) for name, value in (field.split("-") for field in fields[:52])}
    return shapes | {name: list(map(float, text.split(","))) for name, text in (one.split("#") for one in fields[52:])}


def read_livelink(packet):
    found, face = PyLiveLinkFace.decode(packet)
    assert (found, face.name, len(packet)) == (True, "Webcam", 312)
    return {shape.name: face.get_blendshape(shape) for shape in FaceBlendShape}


READERS = {
    "vmc": read_vmc,
    "ifacialmocap": read_ifacialmocap,
    "livelink": read_livelink,
    "opentrack": lambda packet: dict(enumerate(struct.unpack("<6d", packet))),
}


class Listeners:
    def __init__(self, stack):
        self.sockets = {name: stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for name in SENDERS}
        for listener in self.sockets.values():
            listener.bind(("127.0.0.1", 0))
            listener.setblocking(False)
        self.targets = {name: f":{listener.getsockname()[1]}" for name, listener in self.sockets.items()}
        self.got = {name: [] for name in SENDERS}

    def drain(self):
        for name, listener in self.sockets.items():
            with suppress(BlockingIOError):
                while True:
                    self.got[name].append(listener.recv(65536))

    def read(self, name):
        self.drain()
        return [READERS[name](packet) for packet in self.got[name]]

    def play(self, frames, style=RAW):
        """What each output has sent by the last frame."""
        live = open_live(self.targets, style)
        for result in as_results(frames):
            live.send(result)
            self.drain()
        heard = {name: self.read(name) for name in SENDERS}
        for name in SENDERS:
            live.attach(name, None)
        return heard

    def last(self, face, style=RAW, centre=AHEAD):
        return {name: packets[-1] for name, packets in self.play([made(centre), face], style).items()}


@pytest.fixture
def listeners():
    with ExitStack() as stack:
        yield Listeners(stack)


def test_every_shape_arrives_under_its_own_name(listeners):
    shapes = {name: (n + 1) / 100 for n, name in enumerate(EXPRESSIONS)}
    heard = listeners.last(made(**shapes))
    for name, value in shapes.items():
        capital, whole = name[0].upper() + name[1:], name in ("jawLeft", "jawRight", "mouthLeft", "mouthRight")
        phone = name if whole else name.replace("Left", "_L").replace("Right", "_R")
        sent = heard["vmc"][capital], heard["livelink"][capital], heard["ifacialmocap"][phone] / 100
        assert sent == pytest.approx([value] * 3)


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize(
    ("angle", "nose", "crown", "phone", "unreal", "opentrack"),
    [
        ("ry", (1, 0), 0, (0, -1, 0), (-1, 0, 0), (1, 0, 0)),  # to the subject's right
        ("rx", (0, -1), 0, (1, 0, 0), (0, -1, 0), (0, -1, 0)),  # down
        ("rz", (0, 0), -1, (0, 0, -1), (0, 0, -1), (0, 0, 1)),  # toward the left shoulder
    ],
)
def test_the_heads_signs(listeners, mirror, angle, nose, crown, phone, unreal, opentrack):
    heard = listeners.last(made(AHEAD._replace(**{angle: TURN})), Style(smoothing=0, mirror=mirror))
    sign = -1 if mirror and angle != "rx" else 1
    forward, up = Rotation.from_quat(heard["vmc"]["Head"]).apply([(0, 0, 1), (0, 1, 0)])  # Unity's x is to the right
    assert [*forward[:2], up[0]] == pytest.approx(sign * math.sin(TURN) * np.r_[nose, crown], abs=1e-6)
    assert heard["ifacialmocap"]["=head"][:3] == pytest.approx(sign * 10 * np.array(phone))
    turn = [heard["livelink"][f"Head{axis}"] for axis in ("Yaw", "Pitch", "Roll")]
    assert turn == pytest.approx(sign * TURN * np.array(unreal))
    assert list(heard["opentrack"].values())[3:] == pytest.approx(sign * 10 * np.array(opentrack))


def test_a_turn_counts_from_the_centre_in_the_heads_own_axes(listeners):
    centre, turn = Pose(0, 0, 600, -0.4, 0.6, 0.1), Rotation.from_euler("XYZ", (0.3, -0.7, 0.2))
    angles = (Rotation.from_matrix(centre.matrix) * turn).as_euler("XYZ")
    heard = listeners.last(made(Pose(0, 0, 600, *angles)), centre=centre)
    assert heard["vmc"]["Head"] == pytest.approx(turn.as_quat(), abs=1e-6)


def test_the_head_pivots_behind_the_face(listeners):
    heard = listeners.last(made(Pose(20 - 100 * math.sin(0.5), -30, 700 - 100 * math.cos(0.5), 0, 0.5, 0)))
    assert list(heard["opentrack"].values())[:3] == pytest.approx((2, 3, 0))
    assert heard["ifacialmocap"]["=head"][3:] == pytest.approx((0.02, 0.03, 0))


@pytest.mark.parametrize("mirror", [False, True])
def test_eyes_turn_within_the_head_and_a_wink_keeps_its_side(listeners, mirror):
    look = (math.sin(0.3) * math.cos(0.2), math.sin(0.2), -math.cos(0.3) * math.cos(0.2))  # to their left, and down
    face = made(AHEAD._replace(ry=0.5), look, eyeBlinkLeft=1.0)
    heard = listeners.last(face, Style(smoothing=0, mirror=mirror))
    sign, side, other = (-1, "Right", "Left") if mirror else (1, "Left", "Right")
    vmc, phone, unreal = heard["vmc"], heard["ifacialmocap"], heard["livelink"]
    for eye in ("Left", "Right"):
        assert Rotation.from_quat(vmc[f"{eye}Eye"]).apply((0, 0, 1)) == pytest.approx(-np.r_[sign, 1, 1] * look)
        assert phone[f"{eye.lower()}Eye"] == pytest.approx(np.degrees([0.2, sign * 0.3, 0]), abs=0.01)
        assert (unreal[f"{eye}EyeYaw"], unreal[f"{eye}EyePitch"]) == pytest.approx((-sign * 0.3, 0.2))
    assert (vmc[f"Look{side}"], vmc[f"Look{other}"], vmc["LookUp"]) == (pytest.approx(0.5), 0, 0)
    assert (vmc[f"Blink_{side[0]}"], phone[f"eyeBlink_{side[0]}"], unreal[f"EyeBlink{side}"]) == (1, 100, 1)
    assert (vmc[f"Blink_{other[0]}"], phone[f"eyeBlink_{other[0]}"], unreal[f"EyeBlink{other}"]) == (0, 0, 0)


@pytest.mark.parametrize(
    ("vowel", "shapes"),
    [
        ("A", {"jawOpen": 0.5}),
        ("I", {"mouthLowerDownLeft": 0.5, "mouthLowerDownRight": 0.5, "mouthSmileLeft": 0.5, "mouthSmileRight": 0.5}),
        ("U", {"mouthPucker": 0.9}),
        ("E", {"jawOpen": 0.45, "mouthSmileLeft": 0.9, "mouthSmileRight": 0.9}),
        ("O", {"jawOpen": 0.5, "mouthFunnel": 0.8}),
    ],
)
def test_a_plain_avatar_talks(listeners, vowel, shapes):
    heard = listeners.last(made(**shapes), Style(smoothing=0, vmc_shapes="presets"))["vmc"]
    assert heard[vowel] > 0.7
    assert sum(heard[one] for one in "AIUEO") <= 1 + 1e-6
    assert "JawOpen" not in heard


def test_a_plain_avatars_mouth_is_shut_in_a_smile_or_a_slight_pout(listeners):
    heard = listeners.last(made(mouthPucker=0.12, mouthSmileLeft=0.8, mouthSmileRight=0.8))["vmc"]
    assert [heard[vowel] for vowel in "AIUEO"] == [0] * 5


def test_a_lost_face_eases_to_rest_and_back_while_opentrack_holds(listeners):
    face = made(AHEAD._replace(ry=0.5), jawOpen=1.0)
    heard = listeners.play([made(), face, *[None] * 40, *[face] * 15])
    for curve in np.array([(one["JawOpen"], -2 * one["HeadYaw"]) for one in heard["livelink"][1:]]).T:
        leaving, returning = np.diff(curve[:41]), np.diff(curve[40:])
        assert (curve[0], curve[40], curve[-1]) == pytest.approx((1, 0, 1))
        assert -0.1 < leaving.min() <= leaving.max() <= 0 <= returning.min() <= returning.max() < 0.3
    assert [one["tracked"] for one in heard["vmc"]] == [1, 1, *[0] * 40, *[1] * 15]
    assert [one[3] for one in heard["opentrack"]] == pytest.approx([0, *[math.degrees(0.5)] * 16])


def test_a_hidden_part_eases_to_rest_alone_and_no_nan_is_sent(listeners):
    seen = made(look=(0.3, 0, -1), jawOpen=0.8, eyeBlinkLeft=0.6)
    hidden = made(look=UNSEEN, jawOpen=0.8, eyeBlinkLeft=math.nan)
    broken = made(AHEAD._replace(tx=math.nan), UNSEEN, **dict.fromkeys(EXPRESSIONS, math.nan))
    heard = listeners.play([seen, *[hidden] * 35, broken])
    assert all(np.isfinite(np.hstack(list(one.values()))).all() for packets in heard.values() for one in packets)
    first, blinked, rested = (heard["livelink"][n] for n in (0, 3, 35))
    assert blinked["LeftEyeYaw"] == pytest.approx(first["LeftEyeYaw"], rel=0.1)  # a blink leaves the gaze where it was
    assert (rested["EyeBlinkLeft"], rested["LeftEyeYaw"], rested["JawOpen"]) == pytest.approx((0, 0, 0.8))


def test_smoothing_quiets_jitter_and_lets_a_blink_through():
    noise = np.random.default_rng(0).normal(0, 0.003, 90)
    frames = [made(AHEAD._replace(ry=ry), eyeBlinkLeft=1.0 * (60 <= n < 62)) for n, ry in enumerate(noise)]
    jitter = []
    for smoothing in (0, Style().smoothing, 1):
        puppeteer = Puppeteer(Style(smoothing=smoothing))
        motions = [puppeteer.update(face, n / 30) for n, face in enumerate(frames)]
        jitter.append(np.diff([motion.turn[0] for motion in motions]).std())
        assert max(motion.shapes.max() for motion in motions) > 0.75
    assert jitter[2] < jitter[1] / 2 < jitter[0] / 3


def test_time_runs_on_when_a_video_loops_or_has_no_times():
    puppeteer = Puppeteer(Style())
    times = [puppeteer.update(made(), timestamp).time for timestamp in (5, 5.1, 0, 0.1, 0.1, None, math.inf, math.nan)]
    assert times == pytest.approx(np.cumsum([0, 0.1, 1 / 30, 0.1, *[1 / 30] * 4]))


def test_recentring_is_shared_and_closing_leaves_the_avatar_at_rest(listeners):
    turned = made(AHEAD._replace(ry=0.5, tx=50), jawOpen=0.7)
    results = as_results([made(), *[turned] * 13])
    with open_live(listeners.targets, RAW) as live:
        for result in results:
            live.send(result)
            if result.frame == 2:
                live.recentre()
        assert [status.packets for status in live.status.values()] == [14] * 4
        opentrack, unreal = listeners.read("opentrack"), listeners.read("livelink")
        assert (opentrack[1][3], unreal[1]["HeadYaw"]) == pytest.approx((math.degrees(0.5), -0.5))
        assert [*opentrack[2].values(), unreal[-1]["HeadYaw"]] == pytest.approx([0] * 7, abs=1e-9)
    jaw = [one["JawOpen"] for one in listeners.read("livelink")[13:]]
    assert (jaw[0], jaw[-1], len(listeners.read("opentrack"))) == (pytest.approx(0.7), 0, 14)
    assert np.diff(jaw).min() > -0.1


@needs_posix
def test_a_listener_that_has_gone_is_reported_and_stops_nothing(listeners):
    address, results = listeners.sockets["opentrack"].getsockname(), as_results([made()] * 6)
    with open_live(listeners.targets) as live:
        listeners.sockets["opentrack"].close()
        for result in results:
            live.send(result)
        assert [status.error for status in live.status.values()] == [None, None, None, "nothing is listening"]
        with socket.socket(type=socket.SOCK_DGRAM) as again:
            again.bind(address)
            for result in results:
                live.send(result)
            assert (live.status["opentrack"].error, len(again.recv(100))) == (None, 48)


def test_outputs_go_to_their_usual_ports_on_loopback_and_bad_choices_are_named():
    assert [sender.default_target() for sender in SENDERS.values()] == [
        f"127.0.0.1:{port}" for port in (39539, 49983, 11111, 4242)
    ]
    with pytest.raises(ValueError, match="no live output is called 'vcm'"):
        open_live({"vcm": ""})
    for options in ({"smoothing": math.nan}, {"smoothing": 2}, {"vmc_shapes": "x"}):
        with pytest.raises(ValueError):
            Style(**options)


def test_the_command_sends_a_file_at_its_own_pace_and_writes_nothing(listeners, clip, tmp_path):
    options = [part for name, target in listeners.targets.items() for part in (f"--{name}-to", target)]
    command, heard_at = [*COMMAND, "track", clip, *options, "--mirror"], []
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
        while run.poll() is None:
            time.sleep(0.01)
            listeners.drain()
            heard_at += [time.monotonic()] * (len(listeners.got["opentrack"]) - len(heard_at))
        said = run.stderr.read()
    assert (run.returncode, "no file written" in said, list(tmp_path.iterdir())) == (0, True, [])
    assert [one["tracked"] for one in listeners.read("vmc")[:31]] == [1] * 30 + [0]
    assert heard_at[-1] - heard_at[0] > 0.5
    opentrack = listeners.read("opentrack")
    assert (len(opentrack), opentrack[-1][0] < -2) == (30, True)  # the face moves to the picture's right


@needs_posix
def test_enter_recentres_the_command(listeners, clip):
    keyboard, terminal = os.openpty()
    command = [*COMMAND, "track", clip, "--opentrack-to", listeners.targets["opentrack"]]
    with subprocess.Popen(command, stdin=terminal, stderr=subprocess.DEVNULL) as run:
        while len(listeners.read("opentrack")) < 5 and run.poll() is None:
            time.sleep(0.005)
        os.write(keyboard, b"\n")
    os.close(keyboard), os.close(terminal)
    centred = [n for n, one in enumerate(listeners.read("opentrack")) if max(map(abs, one.values())) < 1e-9]
    assert (run.returncode, len(centred), centred[0]) == (0, 2, 0)


@pytest.mark.parametrize("options", [[], ["--format", "csv", "--vmc-to"]])
def test_files_need_a_folder(listeners, options):
    done = raftrack("track", "demo", *options, *[listeners.targets["vmc"]] * bool(options))
    assert (done.returncode, "--out-dir" in done.stderr) == (2, True)
