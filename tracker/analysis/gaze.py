"""Where the eyes look."""

import math

import numpy as np

from tracker.core.results import Gaze, Pose
from tracker.core.rotations import rotation
from tracker.core.scheme import EXPRESSIONS


def gaze(pose: Pose, shapes: np.ndarray) -> Gaze:
    eyes = []
    for side, outward in (("Right", -1), ("Left", 1)):
        down, up, inward, out = (
            shapes[EXPRESSIONS.index(f"eyeLook{way}{side}")] for way in ("Down", "Up", "In", "Out")
        )
        x, y = math.sin(0.55 * outward * (out - inward)), math.sin(0.5 * down - 0.4 * up)
        eyes.append(tuple((rotation(*pose[3:]) @ (x, y, -math.sqrt(1 - x * x - y * y))).tolist()))
    return Gaze(*eyes)
