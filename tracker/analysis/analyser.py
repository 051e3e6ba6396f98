"""From an observation to a `Face`. Each measurement is a file of its own, and a line here."""

from tracker.analysis.confidence import confidence
from tracker.analysis.expression import Expression
from tracker.analysis.gaze import gaze
from tracker.analysis.legibility import Legibility
from tracker.analysis.openness import Openness, gaps_of
from tracker.analysis.pose import PoseEstimator
from tracker.core.blendshapes import Blendshapes
from tracker.core.observation import Observation, Step
from tracker.core.results import Face


class Analyser:
    """Of one person: measurements learn their proportions as they go."""

    def __init__(self) -> None:
        self._pose, self._legibility = PoseEstimator(), Legibility()
        self._openness, self._expression = Openness(), Expression()

    def measure(self, number: int, observation: Observation, step: Step) -> Face:
        reading, interval, camera = observation.reading, step.interval, step.settings.camera(*step.frame.shape)
        legible = self._legibility.update(reading, observation.alignment.yaw, interval)
        right, left, mouth = self._openness.update(gaps_of(observation), legible, interval)
        shapes, sight = self._expression.update(reading, (right, left, mouth), interval)
        return Face(
            id=number,
            points=observation.points.copy(),
            confidence=confidence(observation),
            pose=self._pose.update(observation, camera, interval),
            eye_open_right=right,
            eye_open_left=left,
            mouth_open=mouth,
            algorithm=observation.algorithm,
            keyframe=observation.keyframe,
            iterations=observation.iterations,
            fit_ms=1000 * observation.seconds,
            visible=observation.alignment.visible.copy(),
            errors=observation.alignment.errors.copy(),
            blendshapes=Blendshapes(shapes, step.settings.resting_face),
            gaze=gaze(sight, observation.points, camera),
            identity=self._pose.identity,
            camera=camera,
        )
