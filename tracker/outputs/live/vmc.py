"""The Virtual Motion Capture protocol: one OSC bundle a frame, with bones and blendshapes."""

import math
from functools import cache

import numpy as np

from tracker.core.jit import inner, kernel
from tracker.core.scheme import EXPRESSIONS
from tracker.outputs.arkit import capitalised
from tracker.outputs.live.sender import Sender
from tracker.outputs.motion import Motion, Style

# Each bone's place on its parent, in metres, as in a typical avatar: zeros deform one in receivers that apply them.
BONES = {"Head": (0.0, 0.075, 0.01), "RightEye": (0.017, 0.06, 0.02), "LeftEye": (-0.017, 0.06, 0.02)}
PERFECT_SYNC = [capitalised(name) for name in EXPRESSIONS]
PRESETS = ["A", "I", "U", "E", "O", "Blink_L", "Blink_R", "LookUp", "LookDown", "LookLeft", "LookRight"]  # VRM 0's
NAMES = {"all": PERFECT_SYNC + PRESETS, "perfect-sync": PERFECT_SYNC, "presets": PRESETS}
SPOKEN = 0.5  # the amount of a mouth's shape that makes a full vowel
POUT = 0.15  # a pucker that shut lips often show, and that must not open a plain avatar's
FULL_LOOK = 0.6  # radians of an eye's turn that make a full look
JAW_OPEN, CLOSE, FUNNEL, PUCKER = map(EXPRESSIONS.index, ("jawOpen", "mouthClose", "mouthFunnel", "mouthPucker"))
BLINK, LOWER_DOWN, SMILE, STRETCH = (  # the left one of each; the right comes next
    EXPRESSIONS.index(f"{name}Left") for name in ("eyeBlink", "mouthLowerDown", "mouthSmile", "mouthStretch")
)
FIRST_SHAPE = 1 + 4 * len(BONES)  # among a bundle's values, after the time and the quaternions
FIRST_PRESET = FIRST_SHAPE + len(PERFECT_SYNC)
VALUES = FIRST_PRESET + len(PRESETS)


@inner
def _unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)


@inner
def _presets(shapes: np.ndarray, yaw: float, pitch: float) -> tuple[float, ...]:
    """The vowels share one mouth, so they add up to 1 at most."""
    jaw = _unit((shapes[JAW_OPEN] - shapes[CLOSE]) / SPOKEN)
    parted = _unit((shapes[LOWER_DOWN] + shapes[LOWER_DOWN + 1]) / 2 / SPOKEN)
    rounded = _unit((max(shapes[FUNNEL], shapes[PUCKER]) - POUT) / (1 - POUT))
    wide = (1 - rounded) * max(shapes[SMILE] + shapes[SMILE + 1], shapes[STRETCH] + shapes[STRETCH + 1]) / 2
    right, down = yaw / FULL_LOOK, pitch / FULL_LOOK
    return (
        jaw * (1 - rounded - wide), (1 - jaw) * (1 - rounded) * parted, (1 - jaw) * rounded, jaw * wide, jaw * rounded,
        shapes[BLINK], shapes[BLINK + 1], _unit(-down), _unit(down), _unit(-right), _unit(right),
    )  # fmt: skip


@kernel
def _values(time: float, angles: tuple[float, ...], shapes: np.ndarray) -> np.ndarray:
    """The time, each bone's quaternion, `PERFECT_SYNC` and `PRESETS`, for each bone's yaw, pitch and roll.

    Unity's axes are ours with all three reversed, which leaves a rotation as it is.
    """
    values = np.empty(VALUES)
    values[0] = time
    for bone in range(len(angles) // 3):
        y, x, z = angles[3 * bone] / 2, angles[3 * bone + 1] / 2, angles[3 * bone + 2] / 2
        sx, cx, sy, cy, sz, cz = math.sin(x), math.cos(x), math.sin(y), math.cos(y), math.sin(z), math.cos(z)
        values[1 + 4 * bone], values[2 + 4 * bone] = cy * sx * cz + sy * cx * sz, sy * cx * cz - cy * sx * sz
        values[3 + 4 * bone], values[4 + 4 * bone] = cy * cx * sz - sy * sx * cz, cy * cx * cz + sy * sx * sz
    for i in range(len(shapes)):
        values[FIRST_SHAPE + i] = shapes[i]
    for i, value in enumerate(_presets(shapes, (angles[3] + angles[6]) / 2, (angles[4] + angles[7]) / 2)):
        values[FIRST_PRESET + i] = _unit(value)
    return values


@cache
def _bundle(shapes: str, tracked: bool) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A bundle's 32-bit words, those that change, and the values that go there. Building one is slow."""
    from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
    from pythonosc.osc_message_builder import build_msg

    messages: list[tuple[str, list, range]] = [("OK", [1, 3, 0, int(tracked)], range(0)), ("T", [], range(1))]
    messages += [("Bone/Pos", [bone, *BONES[bone]], range(1 + 4 * n, 5 + 4 * n)) for n, bone in enumerate(BONES)]
    places = {name: FIRST_SHAPE + n for n, name in enumerate(NAMES["all"])}
    messages += [("Blend/Val", [name], range(places[name], places[name] + 1)) for name in NAMES[shapes]]
    bundle, words, taken = OscBundleBuilder(IMMEDIATELY), list[int](), list[int]()
    end = bundle.build().size // 4
    for address, fixed, changing in [*messages, ("Blend/Apply", [], range(0))]:
        message = build_msg(f"/VMC/Ext/{address}", [*fixed, *[0.0] * len(changing)])
        bundle.add_content(message)
        end += 1 + message.size // 4
        words, taken = [*words, *range(end - len(changing), end)], [*taken, *changing]
    return np.frombuffer(bundle.build().dgram, ">f4"), np.array(words), np.array(taken)


class Vmc(Sender):
    name, title, sends, port = "vmc", "VMC", "face and head", 39539
    listeners = "VSeeFace, Warudo or VNyan"

    def packet(self, motion: Motion, style: Style) -> bytes:
        blank, words, taken = _bundle(style.vmc_shapes, motion.seen is not None)
        angles, bundle = (*motion.turn, *motion.right_eye, 0.0, *motion.left_eye, 0.0), blank.copy()
        bundle[words] = _values(motion.time, angles, motion.shapes)[taken]
        return bundle.tobytes()
