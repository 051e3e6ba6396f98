"""Fitting the head to a labelled photograph, which gives its pose and shape, and the points that the label lacks."""

import math
from dataclasses import dataclass

import numpy as np

from tracker.analysis.head_fit import POSE, HeadPrior, HeadState, as_columns, fit_head
from tracker.core.head import FACE_MM, Solid, slide_at
from tracker.core.rotations import head_angles, turned
from tracker.core.scheme import EXPRESSIONS, JAW, MIRRORED_EXPRESSIONS, POINTS
from tracker.model.geometry import fit_similarity, invert, scale_of, similarity, transform

DISTANCE = 1000.0  # mm from the camera, which no photograph tells
ROUNDS = 4  # of fitting, between which the jaw slides and expressions under 0 are held back
PROFILE_YAW, PROFILE_SPREAD = 1.38, 0.13  # radians; what is known of a photograph that was chosen as a profile
PROFILE_NOISE, PROFILE_JAW_NOISE = 1.8, 7.0  # mm, of a profile's labels; they slide along the jaw
SIDEWAYS = np.isin(EXPRESSIONS, ["jawLeft", "jawRight", "mouthLeft", "mouthRight"])  # a profile cannot show these
EXPRESSION_SPREAD, HINTED_SPREAD, NEGATIVE_SPREAD = 0.2, 0.15, 0.02  # around 0; around a hint; below 0


@dataclass(frozen=True)
class Annotation:
    points: np.ndarray  # (70, 2) in the picture's pixels, with none missing
    placement: np.ndarray  # from face units to those pixels; its angle is the head's roll
    yaw: float  # radians
    tilt: float
    amounts: np.ndarray  # identity, then expressions
    left_over: np.ndarray  # (70, 3): from the fitted head's landmarks to the points, in the head's axes; 0 if unknown


def projected(solid: np.ndarray, yaw: float, tilt: float, distance: float = DISTANCE) -> np.ndarray:
    """(n, 3): x and y in face units, and depth in mm from the head's centre, of a head's vertices."""
    seen = solid @ turned(yaw, tilt, 0.0).T.astype(solid.dtype)
    seen[:, :2] *= distance / FACE_MM / (distance + seen[:, 2:])
    return np.asarray(seen)


class Annotator:
    def __init__(
        self, landmarks: Solid, slide: np.ndarray, noise: np.ndarray, profile_spread: float = PROFILE_SPREAD
    ) -> None:
        self._profile_spread = profile_spread
        self._landmarks, self._slide, self._noise = landmarks, slide, noise
        self._columns = as_columns(landmarks.modes)
        self._used = slice(POSE, POSE + len(landmarks.modes))
        self._expression = slice(self._used.stop - len(EXPRESSIONS), self._used.stop)

    def annotate(self, points: np.ndarray, hint: np.ndarray | None = None) -> Annotation:
        """`points` are all 70, or NaN on the far side of a profile. `hint` is a guess at the expressions."""
        known = ~np.isnan(points[:, 0])
        weights, size = known / self._noise, self._columns.shape[2]
        yaw = 0.0 if known.all() else math.copysign(PROFILE_YAW, known[JAW[-1]] - 0.5)
        flat = projected(self._landmarks.mean, yaw, 0.0)[:, :2]
        rough = fit_similarity(flat[known], points[known])
        state = HeadState(turned(yaw, 0.0, 0.0), np.array([0, 0, DISTANCE]), np.zeros(size, np.float32))
        prior = HeadPrior(state.turn.copy(), np.zeros(size), np.ones(size))
        prior.amounts[self._expression] = 0 if hint is None else hint
        spread = np.full(len(EXPRESSIONS), EXPRESSION_SPREAD if hint is None else HINTED_SPREAD)
        if not known.all():
            weights = known / np.where(np.isin(range(POINTS), JAW), PROFILE_JAW_NOISE, PROFILE_NOISE)
            prior.precision[3:5], spread[SIDEWAYS] = self._profile_spread**-2, NEGATIVE_SPREAD
        for _ in range(ROUNDS):
            negative = state.amounts[self._expression] < 0
            spread[negative], prior.amounts[self._expression][negative] = NEGATIVE_SPREAD, 0
            prior.precision[self._expression] = spread**-2
            camera = DISTANCE / FACE_MM, DISTANCE / FACE_MM, 0.0, 0.0
            upright = transform(invert(rough), np.nan_to_num(points))
            mean = self._landmarks.mean + slide_at(self._slide, yaw)
            fit_head(upright, weights, camera, mean, self._columns, prior, state)
            # Move the camera, so that the head is again upright, on its axis and at DISTANCE.
            (yaw, tilt, roll), (x, y, z) = head_angles(state.turn), state.shift
            (a, _, _), (b, _, _) = rough
            centre = transform(rough, np.array([[x, y]]) * camera[0] / z)[0]
            rough = similarity(scale_of(rough) * DISTANCE / z, math.atan2(b, a) + roll, *centre)
            state.turn[:], state.shift[:] = turned(yaw, tilt, 0.0), (0, 0, DISTANCE)
        amounts = state.amounts[self._used].copy()
        amounts[-len(EXPRESSIONS) :] = amounts[-len(EXPRESSIONS) :].clip(0, 1.2)
        if not known.all():  # the hidden side is taken to do as the other does
            expression = amounts[-len(EXPRESSIONS) :]
            far = np.char.endswith(EXPRESSIONS, "Right" if yaw > 0 else "Left")
            expression[far] = expression[MIRRORED_EXPRESSIONS][far]
        return self._completed(points, rough, yaw, tilt, amounts)

    def _completed(
        self, points: np.ndarray, placement: np.ndarray, yaw: float, tilt: float, amounts: np.ndarray
    ) -> Annotation:
        solid = self._landmarks.shaped(amounts) + slide_at(self._slide, yaw)
        fitted, known = projected(solid, yaw, tilt)[:, :2], ~np.isnan(points[:, 0])
        offsets = np.nan_to_num(transform(invert(placement), points) - fitted)
        if not known.all():
            along = np.gradient(fitted[JAW], axis=0)
            along[len(JAW) // 2] = 0  # the chin is a true point
            along /= np.linalg.norm(along, axis=1, keepdims=True) + 1e-9
            offsets[JAW] -= along * (offsets[JAW] * along).sum(axis=1, keepdims=True)
            # An unknown point follows the known ones that are near it on the head.
            nearness = np.exp(-np.linalg.norm(solid[:, None] - solid[known], axis=2) / 5)
            offsets[~known] = (nearness @ offsets[known] / (nearness.sum(axis=1, keepdims=True) + 0.01))[~known]
        left_over = FACE_MM * np.c_[offsets, np.zeros(POINTS)] @ turned(yaw, tilt, 0.0)
        return Annotation(transform(placement, fitted + offsets), placement, yaw, tilt, amounts, left_over)
