"""A rough guess at how far each of the 70 points stands out from the face."""

import numpy as np

from tracker.model.scheme import MIRROR, POINTS

# Face widths toward the camera, from the plane of the eyes; the subject's right side and the midline.
_RELIEF = {
    0: -0.42, 1: -0.41, 2: -0.40, 3: -0.37, 4: -0.30, 5: -0.21, 6: -0.12, 7: -0.03, 8: 0.0,
    17: -0.05, 18: 0.01, 19: 0.05, 20: 0.08, 21: 0.09, 27: 0.09, 28: 0.14, 29: 0.19, 30: 0.23,
    31: 0.09, 32: 0.12, 33: 0.13, 36: -0.03, 37: 0.01, 38: 0.01, 39: 0.0, 40: 0.01, 41: 0.0,
    48: 0.01, 49: 0.08, 50: 0.12, 51: 0.13, 57: 0.11, 58: 0.10, 59: 0.07,
    60: 0.02, 61: 0.10, 62: 0.11, 66: 0.10, 67: 0.09, 68: 0.01,
}  # fmt: skip


def rough_depth() -> np.ndarray:
    """(70,) depths in face widths, growing away from the camera."""
    return -np.array([_RELIEF[i] if i in _RELIEF else _RELIEF[MIRROR[i]] for i in range(POINTS)])
