"""Rotations in camera axes (x right, y down, z away), as 3×3 matrices, and their two sets of angles in radians.

Users get OpenFace's angles. The networks use *yaw, tilt and roll*, which stay distinct in full profile.
"""

import math

import numpy as np

from tracker.core.jit import kernel


@kernel
def rotation(rx: float, ry: float, rz: float) -> np.ndarray:
    """Rx·Ry·Rz, as in OpenFace."""
    sx, cx, sy, cy, sz, cz = math.sin(rx), math.cos(rx), math.sin(ry), math.cos(ry), math.sin(rz), math.cos(rz)
    return np.array(
        (
            (cy * cz, -cy * sz, sy),
            (cx * sz + sx * sy * cz, cx * cz - sx * sy * sz, -sx * cy),
            (sx * sz - cx * sy * cz, sx * cz + cx * sy * sz, cx * cy),
        )
    )


@kernel
def openface_angles(r: np.ndarray) -> tuple[float, float, float]:
    """The inverse of `rotation`. A head that turns past profile gets a ry beyond 90°, and not a flipped rx and rz."""
    side = 1.0 if r[2, 2] >= 0 else -1.0
    ry = math.atan2(r[0, 2], side * math.hypot(r[1, 2], r[2, 2]))
    return math.atan2(-side * r[1, 2], side * r[2, 2]), ry, math.atan2(-side * r[0, 1], side * r[0, 0])


@kernel
def product(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """`first @ second`, which numba would hand to SciPy's BLAS."""
    result = np.zeros((3, 3))
    for i in range(3):
        for j in range(3):
            for k in range(3):
                result[i, j] += first[i, k] * second[k, j]
    return result


@kernel
def turned(yaw: float, tilt: float, roll: float) -> np.ndarray:
    """Rz(roll)·Rx(tilt)·Ry(yaw): a turn about the head's axis, which tilts to the camera and rolls in the image."""
    return product(rotation(0.0, 0.0, roll), rotation(tilt, yaw, 0.0))


@kernel
def head_angles(r: np.ndarray) -> tuple[float, float, float]:
    """The inverse of `turned`."""
    return math.atan2(-r[2, 0], r[2, 2]), math.asin(min(max(r[2, 1], -1.0), 1.0)), math.atan2(-r[0, 1], r[1, 1])


@kernel
def toward(x: float, y: float, z: float) -> np.ndarray:
    """The least rotation that takes the camera's axis to the line of sight through (x, y, z)."""
    length = math.sqrt(x * x + y * y + z * z)
    x, y, z = x / length, y / length, z / length
    k = 1 / (1 + z)
    return np.array(((1 - k * x * x, -k * x * y, x), (-k * x * y, 1 - k * y * y, y), (-x, -y, z)))
