"""A track with an id, and what is measured on it."""

import numpy as np

from tracker.tracking import identity
from tracker.tracking.aligner import Alignment
from tracker.tracking.finding import offset
from tracker.tracking.openness import new_scales, openness
from tracker.tracking.pose import Camera, PoseEstimator
from tracker.tracking.results import Face
from tracker.tracking.track import Track

BRIEF = 45  # frames of absence within which a face in the same place is presumed the same
NEAR = 1.5  # face widths


class Person:
    def __init__(self, number: int, track: Track) -> None:
        self.id, self.track = number, track
        self.absent = 0  # frames since the face was last held
        self.same_shot = True  # no cut since then
        self._pose, self._scales = PoseEstimator(), new_scales()

    def claim(self, frame: np.ndarray, alignment: Alignment) -> float:
        """Above 0 if this face is the person's, and the higher the surer."""
        continuous = self.same_shot and self.absent <= BRIEF and offset(self.track.placement, alignment.placement) < NEAR
        follower = self.track.face.follower
        if not follower.personal.exemplars:
            return 0.01 if continuous else -1
        return identity.likeness(follower, frame, alignment.points) - (identity.SAME_PLACE if continuous else identity.SAME_PERSON)

    def measure(self, camera: Camera, algorithm: str) -> Face:
        track = self.track
        if track.jumped:
            self._pose.restart(track.placement, camera)
        return Face(
            self.id, track.points, track.confidence, self._pose.update(track.points, camera),
            *openness(track.points, track.placement, self._scales), algorithm, track.keyframe,
            track.fit.iterations if track.fit else 0, 1000 * track.fit_seconds,
        )  # fmt: skip
