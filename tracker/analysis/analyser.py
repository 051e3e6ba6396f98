"""From an observation to a `Face`. Each measurement is a file of its own, and a line here."""

import numpy as np

from tracker.analysis import expression, legibility, openness
from tracker.analysis.confidence import confidence_of
from tracker.analysis.gaze import gaze_of
from tracker.analysis.pose import PoseEstimator
from tracker.core.blendshapes import Blendshapes
from tracker.core.jit import kernel
from tracker.core.observation import Observation, Reading, Step
from tracker.core.results import Face, Gaze
from tracker.core.scheme import EXPRESSIONS
from tracker.core.settings import Camera
from tracker.model.geometry import scale_of
from tracker.networks.regressor import shipped_regressor


class Analyser:
    """Of one person: measurements learn their proportions as they go."""

    def __init__(self) -> None:
        self._pose, self._memories = PoseEstimator(), (legibility.memory(), openness.memory(), expression.memory())

    def measure(self, number: int, observation: Observation, step: Step) -> Face:
        aligned, camera = observation.alignment, step.settings.camera(*step.frame.shape)
        shapes = np.empty(len(EXPRESSIONS))
        (right, left, mouth), gaze, confidence = _measure_parts(
            observation.points, observation.placement, observation.reading[:], aligned.yaw, aligned.face, aligned.error,
            observation.residual, camera, step.interval, shipped_regressor(), self._memories, shapes,
        )  # fmt: skip
        return Face(
            id=number,
            points=observation.points.copy(),
            confidence=confidence,
            pose=self._pose.update(observation, camera, step.interval),
            eye_open_right=right,
            eye_open_left=left,
            mouth_open=mouth,
            algorithm=observation.algorithm,
            keyframe=observation.keyframe,
            iterations=observation.iterations,
            fit_ms=1000 * observation.seconds,
            visible=aligned.visible.copy(),
            errors=aligned.errors.copy(),
            blendshapes=Blendshapes(shapes, step.settings.resting_face),
            gaze=Gaze(*gaze),
            identity=self._pose.identity,
            camera=camera,
        )


@kernel
def _measure_parts(
    points: np.ndarray, placement: np.ndarray, read: tuple, yaw: float, odds: float, error: float, residual: float,
    camera: Camera, interval: float, regressor: tuple, memories: tuple, shapes: np.ndarray,
) -> tuple:  # fmt: skip
    """All that rests on the close-ups, in one call: the openness, the gaze and the confidence, and the `shapes`."""
    reading = Reading(*read)
    legible = legibility.legible_parts(reading, yaw, interval, memories[0])
    opened = openness.openness_of(openness.gaps_of(points, placement, reading), legible, interval, memories[1])
    shape_odds, shares = expression.from_points(points, scale_of(placement), reading, yaw, regressor)
    sight = expression.expression_of(reading, shape_odds, shares, opened, interval, memories[2], shapes)
    return opened, gaze_of(sight, points, camera), confidence_of(points, placement, reading, odds, error, residual)
