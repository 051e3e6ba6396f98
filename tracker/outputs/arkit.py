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
    """`SHAPES`, then `ANGLES` in radians: a head's to the left, up and right, but an eye's to the right and down."""
    values, (yaw, pitch, roll) = np.zeros(len(SHAPES) + len(ANGLES)), motion.turn
    values[_PLACES] = motion.shapes
    values[len(SHAPES) :] = -yaw, -pitch, -roll, *motion.left_eye, 0, *motion.right_eye, 0
    return values
