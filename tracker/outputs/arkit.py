"""Apple's 52 shapes, and Live Link Face's 61 values, which its packets and its CSV share."""

import numpy as np

from tracker.core.scheme import EXPRESSIONS
from tracker.outputs.motion import Motion

SIDES = ("Left", "Right")
_EYE = ("Blink", "LookDown", "LookIn", "LookOut", "LookUp", "Squint", "Wide")
_OTHERS = (
    "JawForward Jaw* JawOpen MouthClose MouthFunnel MouthPucker Mouth* MouthSmile* MouthFrown* MouthDimple* "
    "MouthStretch* MouthRollLower MouthRollUpper MouthShrugLower MouthShrugUpper MouthPress* MouthLowerDown* "
    "MouthUpperUp* BrowDown* BrowInnerUp BrowOuterUp* CheekPuff CheekSquint* NoseSneer* TongueOut"
)
SHAPES = [  # in Unreal's order and spelling
    *(f"Eye{shape}{side}" for side in SIDES for shape in _EYE),
    *dict.fromkeys(name.replace("*", side) for name in _OTHERS.split() for side in SIDES),
]
ANGLES = [part + angle for part in ("Head", "LeftEye", "RightEye") for angle in ("Yaw", "Pitch", "Roll")]
LIVE_LINK_RATE = 60  # frames a second of its timecode


def capitalised(name: str) -> str:
    return name[0].upper() + name[1:]


_PLACES = np.array([SHAPES.index(capitalised(name)) for name in EXPRESSIONS])


def live_link_values(motion: Motion) -> np.ndarray:
    """`SHAPES`, then `ANGLES` in radians: yaw to the left, roll to the right, pitch up for a head, down for an eye."""
    values, (yaw, pitch, roll), left, right = np.zeros(61), motion.turn, motion.left_eye, motion.right_eye
    values[_PLACES] = motion.shapes
    values[len(SHAPES) :] = -yaw, -pitch, -roll, -left[0], left[1], 0, -right[0], right[1], 0
    return values
