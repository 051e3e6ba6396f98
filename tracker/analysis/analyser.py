"""From an observation to a `Face`. Each measurement is a file of its own, and a line here."""

from tracker.analysis.confidence import confidence
from tracker.analysis.gaze import gaze
from tracker.analysis.openness import Openness
from tracker.analysis.pose import PoseEstimator
from tracker.core.blendshapes import Blendshapes
from tracker.core.observation import Observation, Step
from tracker.core.results import Face


class Analyser:
    """Of one person: measurements learn their proportions as they go."""

    def __init__(self) -> None:
        self._pose, self._openness = PoseEstimator(), Openness()

    def measure(self, number: int, observation: Observation, step: Step) -> Face:
        right, left, mouth = self._openness.update(observation, step.interval)
        camera = step.settings.camera(*step.frame.shape)
        pose, shapes = (
            self._pose.update(observation, camera, step.interval),
            observation.alignment.amounts[20:].clip(0, 1),
        )
        return Face(
            id=number,
            points=observation.points.copy(),
            confidence=confidence(observation),
            pose=pose,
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
            gaze=gaze(pose, shapes),
            identity=self._pose.identity,
            camera=camera,
        )
