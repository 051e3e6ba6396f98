"""Fitting the 3D head's landmarks to points in a picture, through a pinhole camera, by Gauss-Newton."""

import math
from typing import NamedTuple

import numpy as np

from tracker.core.jit import inner, kernel
from tracker.core.rotations import product, rotation
from tracker.core.settings import Camera
from tracker.core.simd import LANES, load, padded, store
from tracker.fitting.algebra import back_substitute, cholesky, dot, gram, weighted_sum

POSE = 6  # the leading parameters: a shift in mm, then a turn about the camera's axes in radians
ITERATIONS = 12  # at most
SETTLED = 2e-3  # radians, or a share of the distance; a smaller step ends the fit
MAX_STEP = 0.4  # in the same units
NEAREST = 10.0  # mm; no point is taken to be closer to the lens


class HeadState(NamedTuple):
    """Where the head is in camera axes, and its shape."""

    turn: np.ndarray  # (3, 3)
    shift: np.ndarray  # (3,) in mm
    amounts: np.ndarray  # (P,) float32: of each column of the modes


class HeadPrior(NamedTuple):
    """What is expected of a `HeadState`."""

    turn: np.ndarray  # (3, 3)
    amounts: np.ndarray  # (P,)
    precision: np.ndarray  # (P,): of each parameter, the pose's among them


def as_columns(modes: np.ndarray) -> np.ndarray:
    """(k, n, 3) modes as the (n, 3, P) columns that `fit_head` takes, after room for the pose."""
    columns = np.zeros((*modes.shape[1:], padded(POSE + len(modes))), np.float32)
    columns[..., POSE : POSE + len(modes)] = modes.transpose(1, 2, 0)
    return columns


@inner
def _linearise(
    points: np.ndarray, weights: np.ndarray, camera: Camera, mean: np.ndarray, modes: np.ndarray, state: HeadState,
    rows: np.ndarray, residuals: np.ndarray,
) -> None:  # fmt: skip
    """Two rows a point, in mm at the head's distance times its weight."""
    (r, shift, amounts), size, own = state, modes.shape[2], np.empty(3)
    for i in range(len(mean)):
        for axis in range(3):
            own[axis] = mean[i, axis] + dot(modes, (3 * i + axis) * size, amounts, 0, size)
        x = r[0, 0] * own[0] + r[0, 1] * own[1] + r[0, 2] * own[2]
        y = r[1, 0] * own[0] + r[1, 1] * own[1] + r[1, 2] * own[2]
        z = r[2, 0] * own[0] + r[2, 1] * own[1] + r[2, 2] * own[2]
        depth = max(z + shift[2], NEAREST)
        weight = weights[i] * shift[2] / depth
        for axis in range(2):
            row, seen = 2 * i + axis, ((y if axis else x) + shift[axis]) / depth
            dx, dy, dz = weight * (1 - axis), weight * axis, -weight * seen
            for j in range(0, size, LANES):
                at = 3 * i * size + j
                across = load(modes, at) * (dx * r[0, 0] + dy * r[1, 0] + dz * r[2, 0])
                down = load(modes, at + size) * (dx * r[0, 1] + dy * r[1, 1] + dz * r[2, 1])
                away = load(modes, at + 2 * size) * (dx * r[0, 2] + dy * r[1, 2] + dz * r[2, 2])
                store(rows, row * size + j, across + down + away)
            rows[row, 0], rows[row, 1], rows[row, 2] = dx, dy, dz
            rows[row, 3], rows[row, 4], rows[row, 5] = y * dz - z * dy, z * dx - x * dz, x * dy - y * dx
            residuals[row] = ((points[i, axis] - camera[2 + axis]) / camera[axis] - seen) * depth * weight


@inner
def _add_prior(state: HeadState, prior: HeadPrior, hessian: np.ndarray, step: np.ndarray) -> None:
    for axis in range(3):
        a, b = (axis + 1) % 3, (axis + 2) % 3
        for k in range(3):  # the turn that is left to the expected one, to first order
            left = (prior.turn[b, k] * state.turn[a, k] - prior.turn[a, k] * state.turn[b, k]) / 2
            step[3 + axis] += prior.precision[3 + axis] * left
    for i in range(3, len(step)):
        hessian[i, i] += prior.precision[i]
        if i >= POSE:
            step[i] += prior.precision[i] * (prior.amounts[i] - state.amounts[i])


@kernel
def fit_head(
    points: np.ndarray, weights: np.ndarray, camera: Camera, mean: np.ndarray, modes: np.ndarray, prior: HeadPrior,
    state: HeadState,
) -> None:  # fmt: skip
    """Improve `state` in place, so that `mean + modes · amounts` projects onto the (n, 2) `points`.

    `weights` are one over each point's error in mm; 0 leaves it out.
    """
    count, size = 2 * len(mean), modes.shape[2]
    rows, residuals = np.empty((count, size), np.float32), np.empty(count, np.float32)
    hessian, step = np.empty((size, size), np.float32), np.empty(size, np.float32)
    for _ in range(ITERATIONS):
        _linearise(points, weights, camera, mean, modes, state, rows, residuals)
        gram(rows, count, hessian)
        weighted_sum(rows, count, residuals, step)
        _add_prior(state, prior, hessian, step)
        if not cholesky(hessian):
            return
        back_substitute(hessian, step)
        length = max(abs(step[2]) / state.shift[2], abs(step[3]), abs(step[4]), abs(step[5]))
        if not length < math.inf:
            return
        share = min(1, MAX_STEP / length)
        moved = product(rotation(share * step[3], share * step[4], share * step[5]), state.turn)
        for i in range(3):
            state.shift[i] += share * step[i]
            for j in range(3):
                state.turn[i, j] = moved[i, j]
        for i in range(POSE, size):
            state.amounts[i] += share * step[i]
        if length < SETTLED:
            return
