"""The 70 points: iBUG's 68, then the pupils. Then the 3D head's parameters. Right and left are the subject's."""

import numpy as np

POINTS = 70
IBUG_POINTS = 68
JAW = list(range(17))
RIGHT_EYE, LEFT_EYE = list(range(36, 42)), list(range(42, 48))
RIGHT_PUPIL, LEFT_PUPIL = 68, 69
EYES = [*RIGHT_EYE, *LEFT_EYE, RIGHT_PUPIL, LEFT_PUPIL]
UPPER_LIDS, LOWER_LIDS = [37, 38, 43, 44], [41, 40, 47, 46]
UPPER_INNER_LIP, LOWER_INNER_LIP = [61, 62, 63], [67, 66, 65]

CONTOURS = {
    "jaw": JAW,
    "right brow": [*range(17, 22)],
    "left brow": [*range(22, 27)],
    "nose bridge": [*range(27, 31)],
    "nose base": [*range(31, 36)],
    "right eye": [*RIGHT_EYE, 36],
    "left eye": [*LEFT_EYE, 42],
    "outer lips": [*range(48, 60), 48],
    "inner lips": [*range(60, 68), 60],
}

# MIRROR[i] is the point that takes the place of point i when the picture is mirrored.
MIRROR = np.array(
    [
        *range(16, -1, -1), *range(26, 16, -1), 27, 28, 29, 30, *range(35, 30, -1),
        45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40,
        *range(54, 47, -1), *range(59, 54, -1), *range(64, 59, -1), 67, 66, 65, 69, 68,
    ]
)  # fmt: skip

IDENTITY_MODES = 20
_PAIRED = (
    "browDown", "browOuterUp", "cheekSquint", "eyeBlink", "eyeLookDown", "eyeLookIn", "eyeLookOut", "eyeLookUp",
    "eyeSquint", "eyeWide", "mouthDimple", "mouthFrown", "mouthLowerDown", "mouthPress", "mouthSmile", "mouthStretch",
    "mouthUpperUp", "noseSneer", "jaw", "mouth",
)  # fmt: skip
_SINGLE = (
    "browInnerUp", "cheekPuff", "jawForward", "jawOpen", "mouthClose", "mouthFunnel", "mouthPucker", "mouthRollLower",
    "mouthRollUpper", "mouthShrugLower", "mouthShrugUpper",
)  # fmt: skip
EXPRESSIONS = sorted([*_SINGLE, *(name + side for name in _PAIRED for side in ("Left", "Right"))])  # Apple's names
MIRRORED_EXPRESSIONS = [
    EXPRESSIONS.index(name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left"))
    for name in EXPRESSIONS
]
# The head's amounts are its identity, whose modes are symmetric, then its expressions.
MIRRORED_AMOUNTS = np.r_[:IDENTITY_MODES, IDENTITY_MODES + np.array(MIRRORED_EXPRESSIONS)]


def unsided(expression: str) -> str:
    return expression.removesuffix("Left").removesuffix("Right")


def eye_distance(points: np.ndarray) -> np.ndarray:
    """The outer eye-corner distance of (..., n, 2) points: the unit of every error figure."""
    return np.asarray(np.linalg.norm(points[..., 36, :] - points[..., 45, :], axis=-1))


def with_pupils(points: np.ndarray) -> np.ndarray:
    """70 points from 68 or 70; missing pupils are put in the middle of the eyes."""
    if len(points) == POINTS:
        return points
    return np.vstack([points, points[RIGHT_EYE].mean(axis=0), points[LEFT_EYE].mean(axis=0)])
