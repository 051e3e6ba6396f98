"""Head pose: a sparse 3D morphable model, fitted to the tracked points through a pinhole camera."""

import math
from functools import cache

import numpy as np

from tracker.files import MODELS
from tracker.fitting.algebra import back_substitute, cholesky, dot, gram, weighted_sum
from tracker.jit import inner, kernel
from tracker.model.geometry import scale_of
from tracker.simd import LANES, load, store
from tracker.tracking.results import Pose

POSE, IDENTITY, EXPRESSION = 6, 10, 16  # parameters, in this order
SIZE = POSE + IDENTITY + EXPRESSION
FACE_MM = 140.0  # a typical face's width, for the first guess at its distance
ITERATIONS, SETTLED = 12, 2e-3  # a step under this many radians ends the fit
IDENTITY_MEMORY = 40.0  # frames; a person's proportions are held this firmly once they are known
MAX_STEP = 0.4  # radians
Camera = tuple[float, float, float, float]


def default_camera(height: int, width: int) -> Camera:
    """OpenFace's guess at fx, fy, cx and cy."""
    focal = (500 * width / 640 + 500 * height / 480) / 2
    return focal, focal, width / 2, height / 2


@kernel
def rotation(rx: float, ry: float, rz: float) -> np.ndarray:
    """Rx·Ry·Rz."""
    sx, cx, sy, cy, sz, cz = math.sin(rx), math.cos(rx), math.sin(ry), math.cos(ry), math.sin(rz), math.cos(rz)
    return np.array(
        (
            (cy * cz, -cy * sz, sy),
            (cx * sz + sx * sy * cz, cx * cz - sx * sy * sz, -sx * cy),
            (sx * sz - cx * sy * cz, sx * cz + cx * sy * sz, cx * cy),
        )
    )


def project(pose: Pose, camera: Camera, solid: np.ndarray) -> np.ndarray:
    """The frame pixels of (n, 3) points in the head's axes."""
    seen = solid @ rotation(*pose[3:]).T + pose[:3]
    return np.asarray(seen[:, :2] / np.maximum(seen[:, 2:], 1) * camera[:2] + camera[2:])


@cache
def head_model() -> tuple[np.ndarray, ...]:
    """In mm: the mean (68, 3); modes (68, 3, SIZE); the outline's slide (2, 68, 3); each point's noise (68,)."""
    with np.load(MODELS / "head.npz") as file:
        modes = np.concatenate([np.zeros((POSE, *file["mean"].shape)), file["identity"], file["expression"]])
        return file["mean"], np.ascontiguousarray(modes.transpose(1, 2, 0), np.float32), file["slide"], file["noise"]


@inner
def _linearise(
    points: np.ndarray, camera: Camera, head: tuple[np.ndarray, ...], pose: np.ndarray, amounts: np.ndarray,
    rows: np.ndarray, residuals: np.ndarray,
) -> None:  # fmt: skip
    """Two rows a point, in units of its noise. The pose's columns are a shift, then a turn about the camera's axes."""
    mean, modes, slide, noise = head
    r = rotation(pose[3], pose[4], pose[5])
    # The jaw's points mark the outline, which slides over the cheeks as the head turns from the line of sight.
    turned = (r[0, 0] * pose[0] + r[1, 0] * pose[1] + r[2, 0] * pose[2]) / math.sqrt(
        pose[0] ** 2 + pose[1] ** 2 + pose[2] ** 2
    )
    side, own = int(turned > 0), np.empty(3)
    for i in range(len(mean)):
        for axis in range(3):
            own[axis] = (
                mean[i, axis] + abs(turned) * slide[side, i, axis] + dot(modes, (3 * i + axis) * SIZE, amounts, 0, SIZE)
            )
        x = r[0, 0] * own[0] + r[0, 1] * own[1] + r[0, 2] * own[2]
        y = r[1, 0] * own[0] + r[1, 1] * own[1] + r[1, 2] * own[2]
        z = r[2, 0] * own[0] + r[2, 1] * own[1] + r[2, 2] * own[2]
        depth = max(z + pose[2], 10.0)
        weight = pose[2] / (depth * noise[i])
        for axis in range(2):
            row, seen = 2 * i + axis, ((y if axis else x) + pose[axis]) / depth
            dx, dy, dz = weight * (1 - axis), weight * axis, -weight * seen
            for j in range(0, SIZE, LANES):
                at = 3 * i * SIZE + j
                across = load(modes, at) * (dx * r[0, 0] + dy * r[1, 0] + dz * r[2, 0])
                down = load(modes, at + SIZE) * (dx * r[0, 1] + dy * r[1, 1] + dz * r[2, 1])
                away = load(modes, at + 2 * SIZE) * (dx * r[0, 2] + dy * r[1, 2] + dz * r[2, 2])
                store(rows, row * SIZE + j, across + down + away)
            rows[row, 0], rows[row, 1], rows[row, 2] = dx, dy, dz
            rows[row, 3], rows[row, 4], rows[row, 5] = y * dz - z * dy, z * dx - x * dz, x * dy - y * dx
            residuals[row] = ((points[i, axis] - camera[2 + axis]) / camera[axis] - seen) * depth * weight


@inner
def _turn(pose: np.ndarray, rx: float, ry: float, rz: float) -> None:
    step, old, r = rotation(rx, ry, rz), rotation(pose[3], pose[4], pose[5]), np.zeros((3, 3))
    for i in range(3):
        for j in range(3):
            for k in range(3):
                r[i, j] += step[i, k] * old[k, j]
    pose[3], pose[4], pose[5] = (
        math.atan2(-r[1, 2], r[2, 2]),
        math.asin(min(max(r[0, 2], -1), 1)),
        math.atan2(-r[0, 1], r[0, 0]),
    )


@kernel
def fit_head(
    points: np.ndarray,
    camera: Camera,
    head: tuple[np.ndarray, ...],
    pose: np.ndarray,
    amounts: np.ndarray,
    firmness: float,
) -> None:
    """Improve `pose` and the modes' `amounts` in place. `firmness` holds the identity near where it was."""
    count = 2 * len(head[0])
    rows, residuals = np.empty((count, SIZE), np.float32), np.empty(count, np.float32)
    hessian, step, before = np.empty((SIZE, SIZE), np.float32), np.empty(SIZE, np.float32), amounts.copy()
    for _ in range(ITERATIONS):
        _linearise(points, camera, head, pose, amounts, rows, residuals)
        gram(rows, count, hessian)
        weighted_sum(rows, count, residuals, step)
        for i in range(POSE, SIZE):
            held = firmness if i < POSE + IDENTITY else 0.0
            hessian[i, i] += 1 + held
            step[i] -= amounts[i] + held * (amounts[i] - before[i])
        if not cholesky(hessian):
            return
        back_substitute(hessian, step)
        size = max(abs(step[2]) / pose[2], abs(step[3]), abs(step[4]), abs(step[5]))
        if not size < np.inf:
            return
        share = min(1, MAX_STEP / size)
        for i in range(3):
            pose[i] += share * step[i]
        for i in range(POSE, SIZE):
            amounts[i] += share * step[i]
        _turn(pose, share * step[3], share * step[4], share * step[5])
        if size < SETTLED:
            return


class PoseEstimator:
    """Learns one person's proportions as it goes."""

    def __init__(self) -> None:
        self._pose, self._amounts, self._frames = np.zeros(POSE), np.zeros(SIZE, np.float32), 0

    def restart(self, placement: np.ndarray, camera: Camera) -> None:
        """Guess anew, from where the face is and how large."""
        fx, fy, cx, cy = camera
        z = fx * FACE_MM / scale_of(placement)
        x, y = (placement[0, 2] - cx) / fx, (placement[1, 2] - cy) / fy
        self._pose[:] = x * z, y * z, z, -math.atan(y), math.atan(x), math.atan2(placement[1, 0], placement[0, 0])

    def update(self, points: np.ndarray, camera: Camera) -> Pose:
        fit_head(points, camera, head_model(), self._pose, self._amounts, 10.0 * min(self._frames, IDENTITY_MEMORY))
        self._frames += 1
        return Pose(*self._pose.tolist())
