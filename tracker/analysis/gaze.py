"""Where the eyes look."""

import math

import numpy as np

from tracker.core.jit import inner
from tracker.core.results import Vector
from tracker.core.rotations import toward
from tracker.core.scheme import RIGHT_PUPIL
from tracker.core.settings import Camera

WIDEST = 0.95  # the sine of the greatest angle from the line of sight at which a gaze can be told


@inner
def gaze_of(sight: np.ndarray, points: np.ndarray, camera: Camera) -> tuple[Vector, Vector]:
    """`sight` is as in a `Reading`, with NaN for an eye that shows none.

    A close-up sees an eye along its own line of sight, which is the camera's axis only in the frame's middle.
    """
    result = np.full((2, 3), np.nan)
    for eye in range(2):
        x, y, column, row = sight[eye, 0], sight[eye, 1], points[RIGHT_PUPIL + eye, 0], points[RIGHT_PUPIL + eye, 1]
        if math.hypot(x, y) < WIDEST:
            turn = toward((column - camera[2]) / camera[0], (row - camera[3]) / camera[1], 1.0)
            for axis in range(3):
                result[eye, axis] = turn[axis, 0] * x + turn[axis, 1] * y - turn[axis, 2] * math.sqrt(1 - x * x - y * y)
    return (result[0, 0], result[0, 1], result[0, 2]), (result[1, 0], result[1, 1], result[1, 2])
