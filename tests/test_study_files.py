"""The OpenFace, events, Live Link and glTF files, and tables in Python, from faces whose values are known."""

import math
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pygltflib
import pytest
import trimesh
from faces import AHEAD, CAMERA, UNSEEN, as_results, made
from scipy.spatial.transform import Rotation

from tracker.api import Pose, RaftrackError, Settings, as_columns, export
from tracker.core.scheme import EXPRESSIONS, IDENTITY_MODES
from tracker.outputs.files.tally import Tally, in_brief
from tracker.outputs.registry import FORMATS
from tracker.sources.base import Frame
from tracker.training.demo import BLINKS, WINK

TURNED = Pose(40, -20, 500, 0.2, -0.5, 0.1)
FRAME = Frame(1, 0.0, np.zeros((480, 640), np.uint8), None)
EYES = {"o": (1, 1), "-": (0, 0), "l": (1, 0), "r": (0, 1), "h": (0.4, 0.4), "?": (math.nan,) * 2}
EYES |= {"p": (math.nan, 1), "_": (math.nan, 0)}  # in profile
EYES["s"] = (0.7, 0.28)  # a squint


@pytest.fixture
def written(tmp_path):
    def write(name, frames, rate=30, still=False):
        writer = FORMATS[name](tmp_path, "a", Settings(), SimpleNamespace(still=still, unrelated=still))
        for result in as_results(frames, rate):
            writer.write(FRAME, result)
        writer.close(complete=True)
        return writer.path

    return write


def acting(script):
    return [made(eyes=EYES[letter]) if letter in EYES else None for letter in script]


def test_openface_scripts_read_its_table(written):
    face = made(TURNED, look=(0.3, 0.1, -1))
    path = written("openface", [face, None, (made(look=UNSEEN), made(number=1))])
    points = [f"{axis}_{i}" for axis in "xyXYZ" for i in range(68)]
    assert path.read_text().splitlines()[0] == (
        "frame, face_id, timestamp, confidence, success, gaze_0_x, gaze_0_y, gaze_0_z, gaze_1_x, gaze_1_y, gaze_1_z, "
        "gaze_angle_x, gaze_angle_y, pose_Tx, pose_Ty, pose_Tz, pose_Rx, pose_Ry, pose_Rz, " + ", ".join(points)
    )
    table, numbers = pd.read_csv(path), np.loadtxt(path, delimiter=",", skiprows=1)
    assert table[["frame", " face_id", " success"]].to_numpy().tolist() == [[1, 0, 1], [2, 0, 0], [3, 0, 1], [3, 1, 1]]
    assert (np.isfinite(numbers).all(), numbers[1, 3:].any(), numbers[2, 5:13].any()) == (True, False, False)
    assert numbers[3, 5:13] == pytest.approx([0, 0, -1, 0, 0, -1, 0, 0])
    assert numbers[0, 5:19] == pytest.approx([*face.gaze.right, *face.gaze.left, *face.gaze.angles, *TURNED], abs=1e-4)
    x, y, *solid = numbers[0, 19:].reshape(5, 68)
    np.testing.assert_allclose(np.c_[x, y], face.points[:68], atol=1e-3)
    np.testing.assert_allclose((solid[:2] / solid[2]).T * CAMERA[:2] + CAMERA[2:], face.points[:68], atol=0.1)
    assert np.mean(solid, axis=1) == pytest.approx(TURNED[:3], abs=0.1)


def test_openface_names_a_photographs_columns_its_own_way(written):
    table = pd.read_csv(written("openface", [(made(), made(number=1))], still=True))
    assert (list(table.columns[:3]), table.face.tolist()) == (["face", " confidence", " gaze_0_x"], [0, 1])


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("oo--oo-o", [("blink", 2, 4), ("blink", 6, 7)]),
        ("oh-h-ho", [("blink", 2, 6)]),
        ("ohho" + "s" * 9 + "o", []),
        ("ol--ro", [("blink", 2, 4)]),
        ("o" + "l" * 8 + "o" + "r" * 6 + "o", [("wink_left", 1, 9), ("wink_right", 10, 16)]),
        ("o" + "-" * 18 + "o" + "-" * 19 + "o", [("blink", 1, 19), ("eyes_shut", 20, 39)]),
        ("o" + "-" * 25, [("eyes_shut", 1, 26)]),
        ("-" * 25 + "  ", [("eyes_shut", 0, 25)]),
        ("--o-- o--?o?--o--", []),  # each lacks its start or its end
        ("pp__pp", [("blink", 2, 4)]),
    ],
)
def test_events(written, script, expected):
    table = pd.read_csv(written("events", acting(script)))
    assert list(table.columns) == ["face_id", "event", "start", "end"]
    assert [(row.event, round(30 * row.start), round(30 * row.end)) for row in table.itertuples()] == expected


def test_each_person_has_their_own_blinks_and_unseen_eyes_have_no_count(written):
    scripts = "oo-oooo", "o--o-oo", "???????"
    frames = [tuple(made(eyes=EYES[one], number=n) for n, one in enumerate(now)) for now in zip(*scripts, strict=True)]
    assert pd.read_csv(written("events", frames)).face_id.tolist() == [0, 1, 1]
    tally = Tally()
    for result in as_results([*frames, None]):
        tally.write(FRAME, result)
    assert [face["blinks"] for face in tally.summary()["faces"]] == [1, 2, None]
    assert in_brief(tally.summary()) == "3 people, 87.5% of 8 frames tracked, 3 blinks"


def test_livelink_has_the_apps_columns_and_rate_and_no_gap(written):
    frames = [made(AHEAD._replace(ry=n / 100), jawLeft=n / 50, mouthRight=0.3) for n in range(26)]
    table = pd.read_csv(written("livelink", [*frames, *[None] * 50], rate=25))
    names = "Timecode BlendShapeCount EyeBlinkLeft JawRight JawLeft MouthRight MouthLeft TongueOut HeadYaw RightEyeRoll"
    assert list(table.columns[[0, 1, 2, 17, 18, 23, 24, 53, 54, -1]]) == names.split()
    assert (table.shape, table.notna().all(axis=None), set(table.BlendShapeCount)) == ((181, 63), True, {61})
    assert table.Timecode[[0, 59, 61]].tolist() == ["00:00:00:00.000", "00:00:00:59.000", "00:00:01:01.000"]
    ramp, seen = np.arange(61) / 60, table[["JawLeft", "HeadYaw", "MouthRight"]][:61]
    np.testing.assert_allclose(seen, np.c_[ramp / 2, -ramp / 4, [0.3] * 61], atol=1e-4)
    assert (table.JawLeft.diff().min() > -0.03, table.iloc[-1, 2:].any()) == (True, False)


def test_livelink_does_not_fill_a_time_lapses_gaps(written):
    table = pd.read_csv(written("livelink", [made()] * 3, rate=1 / 3600))
    assert (len(table) < 1300, table.Timecode.iloc[-1]) == (True, "02:00:00:00.000")


def read_glb(path):
    """The file, a reader of its accessors, and each channel's times and values by its node's name and its path."""
    file = pygltflib.GLTF2.load(path)

    def values(number):
        accessor = file.accessors[number]
        view = file.bufferViews[accessor.bufferView]
        return np.frombuffer(file.binary_blob(), "<f4", view.byteLength // 4, view.byteOffset).reshape(
            accessor.count, -1
        )

    (animation,) = file.animations
    samplers = {
        (file.nodes[c.target.node].name, c.target.path): animation.samplers[c.sampler] for c in animation.channels
    }
    return file, values, {key: (values(one.input).ravel(), values(one.output)) for key, one in samplers.items()}


def test_glb_plays_back_the_tracked_head(written):
    identity = np.linspace(-1, 1, IDENTITY_MODES)
    face = replace(made(TURNED, jawOpen=0.7, eyeBlinkLeft=1.0), identity=identity)
    path = written("glb", [made(), face])
    file, values, channels = read_glb(path)
    (mesh,), (times, weights) = file.meshes, channels["face_0", "weights"]
    assert (mesh.extras["targetNames"], times.tolist()) == (EXPRESSIONS, pytest.approx([0, 1 / 30]))
    targets = [values(target["POSITION"]) for target in mesh.primitives[0].targets]
    shaped = values(mesh.primitives[0].attributes.POSITION) + np.tensordot(weights.reshape(2, -1)[1], targets, 1)
    turn, place = (channels["face_0", part][1][1].copy() for part in ("rotation", "translation"))
    posed = Rotation.from_quat(turn).apply(shaped) + place
    np.testing.assert_allclose(posed * (1000, -1000, -1000), face.mesh().vertices, atol=0.01)
    assert file.cameras[0].perspective.yfov == pytest.approx(2 * math.atan(240 / 500))
    head = trimesh.load_scene(path).geometry["face_0"]
    nose = head.vertices[:, 2].argmax()
    assert head.vertex_normals[nose, 2] > 0.8 < head.face_normals[head.vertex_faces[nose, 0], 2] + 0.5


def test_glb_shows_each_person_while_they_are_there(written):
    stays, visits = made(jawOpen=math.nan), made(number=1)
    there = [*[False] * 10, *[True] * 5, False, *[True] * 4, *[False] * 30, *[True] * 5, False]
    file, _, channels = read_glb(written("glb", [(stays, visits) if both else stays for both in there]))
    times, scales = channels["face_1", "scale"]
    assert ((30 * times).round().tolist(), scales[:, 0].tolist()) == ([0, 10, 20, 50, 55], [0, 1, 0, 1, 0])
    assert ("face_0", "scale") not in channels
    assert not channels["face_0", "weights"][1].any()
    assert file.meshes[0].primitives[0].targets == file.meshes[1].primitives[0].targets


def test_glb_without_a_face_still_opens(written):
    file = pygltflib.GLTF2.load(written("glb", [None]))
    assert ([node.name for node in file.nodes], file.buffers[0].byteLength > 0) == (["camera"], True)


def test_a_dataframe_is_the_csv(written):
    frames = [made(TURNED, jawOpen=0.5), None, (made(look=UNSEEN), made(number=1))]
    table = pd.DataFrame(as_columns(as_results(frames)))
    pd.testing.assert_frame_equal(table, pd.read_csv(written("csv", frames)), atol=0.05)
    assert pd.DataFrame(as_columns([])).columns.tolist() == table.columns.tolist()
    assert as_columns([replace(as_results([None])[0], file="=a.png")])["file"] == ["=a.png"]


def test_export_finds_the_demos_blinks_and_replaces_nothing_unasked(tmp_path):
    export("demo", tmp_path, "events")
    table = pd.read_csv(tmp_path / "demo_events.csv")
    assert table.event.tolist() == ["blink", "blink", "wink_left", "blink", "blink"]
    assert ((table.start + table.end) / 2).tolist() == pytest.approx(sorted([*BLINKS, WINK]), abs=0.1)
    with pytest.raises(RaftrackError, match="exists"):
        export("demo", tmp_path, ["events"])
    with pytest.raises(ValueError, match="no format"):
        export("demo", tmp_path, ["gltf"])
