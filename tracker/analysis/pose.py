"""Head pose. The 3D head is fitted to the points on every frame, and keyframes take out that fit's bias."""

import math
from functools import cache

import numpy as np

from tracker.analysis.head_fit import POSE, HeadPrior, HeadState, as_columns, fit_head
from tracker.core.head import FACE_MM, shipped_head, slide_at
from tracker.core.jit import inner, kernel
from tracker.core.observation import Observation
from tracker.core.results import Pose
from tracker.core.rotations import head_angles, openface_angles, product, rotation, toward, turned
from tracker.core.scheme import IDENTITY_MODES, JAW, POINTS
from tracker.core.settings import Camera
from tracker.model.geometry import angle_of, scale_of

EXPRESSION_MODES = 26  # principal components of the named expressions, which with the pose fill a row of 32
EXPRESSION_SPREAD = 0.6  # of each named one: loose, so that it and not the pose takes up a grimace
# How much each point tells of the pose. A pull of the mouth drags the chin, the cheeks and the nose's tip with it.
RIGIDITY = np.full(POINTS, 0.15)
RIGIDITY[29:36], RIGIDITY[[2, 14]], RIGIDITY[17:27] = 0.05, 0.4, 0.7
RIGIDITY[[0, 1, 15, 16, 27, 28, 36, 39, 42, 45]] = 2.0
DRAG = 0.2  # radians by which such a grimace may turn the outline, the brows or the nose
IDENTITY_MEMORY = 40  # keyframes over which a person's proportions are averaged
BIAS_GAIN = 0.04  # the share of a keyframe's disagreement with the fit that is believed, if the head has not turned
BIAS_TURN = math.radians(15)  # a turn since the last keyframe after which all of it is: the bias follows the pose
BIAS_SURPRISE = math.radians(10)  # a disagreement that is believed in full
BIAS_TIME = 0.15  # seconds in which all but 1/e of a new bias is let in
SLIDE_TOLERANCE, SLIDE_PASSES = 0.025, 3  # radians of yaw past which the outline is placed anew, and how often at most
RESTART_ANGLE = math.radians(25)  # a disagreement from which the fit starts again at the keyframe's rotation


def project(pose: Pose, camera: Camera, solid: np.ndarray) -> np.ndarray:
    """The frame pixels of (n, 3) points in the head's axes."""
    seen = solid @ pose.matrix.T + pose[:3]
    return np.asarray(seen[:, :2] / np.maximum(seen[:, 2:], 1) * camera[:2] + camera[2:])


@cache
def _expression_columns() -> np.ndarray:
    head = shipped_head()
    modes = EXPRESSION_SPREAD * head.landmarks.modes[IDENTITY_MODES:]
    # A one-sided grimace also drags the nose aside, and the points along the outline and the brows with it.
    (x, y, _), dragged = head.landmarks.mean.T, np.zeros((3, POINTS, 3))
    for mode, part in enumerate((JAW, range(17, 27))):
        dragged[mode, part] = DRAG * np.c_[-y, x, 0 * x][part]
    dragged[2, 27:36, 0] = DRAG * (y[27:36] - y[19])
    modes = np.concatenate([modes, dragged])
    weighted = (modes * _weights(np.ones(POINTS))[:, None]).reshape(len(modes), -1)
    return as_columns(np.tensordot(np.linalg.svd(weighted, full_matrices=False)[0].T[:EXPRESSION_MODES], modes, 1))


def _weights(visible: np.ndarray) -> np.ndarray:
    """Hidden points keep a little weight, so that the fit has an answer when a hand hides most of them."""
    return np.asarray((0.05 + visible) * RIGIDITY / shipped_head().noise)


@kernel
def _fit(
    points: np.ndarray, weights: np.ndarray, camera: Camera, mean: np.ndarray, slide: np.ndarray, columns: np.ndarray,
    prior: tuple, fields: tuple,
) -> None:  # fmt: skip
    state, assumed = HeadState(*fields), math.inf
    for _ in range(SLIDE_PASSES):
        x, y, z = state.shift[0], state.shift[1], state.shift[2]
        yaw = head_angles(product(toward(-x, -y, z), state.turn))[0]
        if abs(yaw - assumed) < SLIDE_TOLERANCE:
            break
        assumed = yaw
        fit_head(points, weights, camera, mean + slide_at(slide, yaw), columns, HeadPrior(*prior), state)


@kernel
def _reported(fields: tuple, bias: np.ndarray, wanted: np.ndarray, gain: float, centre: np.ndarray) -> tuple:
    """The place of `centre` and the angles, once `bias` has been moved toward the one that is `wanted`."""
    state = HeadState(*fields)
    for i in range(3):
        bias[i] += gain * (wanted[i] - bias[i])
    turn, shift = product(state.turn, rotation(bias[0], bias[1], bias[2])), state.shift.copy()
    for i in range(3):
        for j in range(3):
            shift[i] += state.turn[i, j] * centre[j]
    return (shift[0], shift[1], shift[2]), openface_angles(turn)


class PoseEstimator:
    """Learns one person's proportions as it goes."""

    def __init__(self) -> None:
        self._head, self._columns = shipped_head(), _expression_columns()
        size = self._columns.shape[2]
        self._state = HeadState(np.eye(3), np.zeros(3), np.zeros(size, np.float32))
        self._prior = HeadPrior(np.eye(3), np.zeros(size), 1.0 * (np.arange(size) >= POSE))
        self.identity, self._keyframes = np.zeros(IDENTITY_MODES), 0
        self._identity_modes = self._head.landmarks.modes[:IDENTITY_MODES].reshape(IDENTITY_MODES, -1).astype(float)
        self._mean, self._weights = self._head.landmarks.mean, np.ones(POINTS)
        self._bias, self._shown_bias = np.zeros(3), np.zeros(3)  # from the fit to the aligner, about the head's axes
        self._biased_at = np.eye(3)  # the fit's rotation at the last keyframe

    def update(self, observation: Observation, camera: Camera, interval: float) -> Pose:
        aligned = self._take_keyframe(observation, camera) if observation.keyframe else None
        prior, state = self._prior[:], self._state[:]
        _fit(observation.points, self._weights, camera, self._mean, self._head.slide, self._columns, prior, state)
        if aligned is not None:
            self._learn_bias(aligned, observation.restarted)
        gain = 1 - math.exp(-interval / BIAS_TIME)
        place, angles = _reported(state, self._shown_bias, self._bias, gain, self._head.centre)
        return Pose(*place, *angles)

    def _take_keyframe(self, observation: Observation, camera: Camera) -> np.ndarray:
        """Returns the aligner's rotation, in camera axes."""
        alignment, self._keyframes = observation.alignment, self._keyframes + 1
        change = alignment.amounts[:IDENTITY_MODES] - self.identity
        self.identity = self.identity + change / min(self._keyframes, IDENTITY_MEMORY)
        self._mean = self._head.landmarks.mean + (self.identity @ self._identity_modes).reshape(POINTS, 3)
        self._weights = _weights(alignment.visible)
        seen = alignment.placement, alignment.yaw, alignment.tilt
        return _start_if_astray(self._state[:], *seen, camera, observation.restarted)

    def _learn_bias(self, aligned: np.ndarray, restarted: bool) -> None:
        least_gain = max(BIAS_GAIN, self._keyframes**-2, float(restarted))
        _move_bias(self._state.turn, aligned, self._biased_at, least_gain, self._bias)
        self._biased_at[:] = self._state.turn
        if restarted:
            self._shown_bias[:] = self._bias


@kernel
def _start_if_astray(
    fields: tuple, placement: np.ndarray, yaw: float, tilt: float, camera: Camera, anyway: bool
) -> np.ndarray:
    """The aligner sees a head along its line of sight. Returns its rotation in the camera's own axes."""
    state, (fx, fy, cx, cy) = HeadState(*fields), camera
    sight = (placement[0, 2] - cx) / fx, (placement[1, 2] - cy) / fy, 1.0
    turn = product(toward(*sight), turned(yaw, tilt, angle_of(placement)))
    if anyway or _apart(turn, state.turn) > RESTART_ANGLE:
        state.amounts.fill(0)
        for i in range(3):
            state.shift[i] = sight[i] * fx * FACE_MM / scale_of(placement)
            for j in range(3):
                state.turn[i, j] = turn[i, j]
    return turn


@kernel
def _move_bias(fitted: np.ndarray, aligned: np.ndarray, before: np.ndarray, gain: float, bias: np.ndarray) -> None:
    """Toward the turn from `fitted` to `aligned`: further after a surprise, or a turn since `before`."""
    angles, surprise = openface_angles(product(fitted.T.copy(), aligned)), 0.0
    for i in range(3):
        surprise += ((angles[i] - bias[i]) / BIAS_SURPRISE) ** 2
    for i in range(3):
        bias[i] += min(max(gain, _apart(fitted, before) / BIAS_TURN, surprise), 1.0) * (angles[i] - bias[i])


@inner
def _apart(first: np.ndarray, second: np.ndarray) -> float:
    """About the angle between two rotations."""
    most = 0.0
    for n in range(9):
        most = max(most, abs(first[n // 3, n % 3] - second[n // 3, n % 3]))
    return most
