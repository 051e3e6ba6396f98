"""A track with an id, and what is measured on it."""

import numpy as np

from tracker.model import scheme
from tracker.tracking import identity
from tracker.tracking.aligner import Alignment
from tracker.tracking.finding import offset
from tracker.tracking.openness import new_scales, openness
from tracker.tracking.pose import Camera, PoseEstimator
from tracker.tracking.results import Face
from tracker.tracking.settings import Settings
from tracker.tracking.track import COVERED, Track

BRIEF = 45  # frames of absence within which a face in the same place is presumed the same
NEAR, WALK = 1.5, 0.1  # face widths that count as the same place, and more for each frame of absence
CLEAR = 0.025  # face widths; a face that the aligner cannot place this well is blurred or turned away
UNCLEAR_SHARE = 0.15  # of the likeness that such a face needs, or one that was moving fast
LOOK_BEAT = 15  # frames between signatures


class Person:
    def __init__(self, number: int, track: Track) -> None:
        self.id, self.track = number, track
        self.absent = 0  # frames since the face was last held
        self.same_shot = True  # no cut since then
        self.looks, self._unremembered = identity.Looks(), 0
        self._pose, self._scales = PoseEstimator(), new_scales()

    def claim(self, signature: np.ndarray, alignment: Alignment) -> float:
        """Above 0 if this face is the person's, and the higher the surer."""
        needed = identity.SAME_PERSON
        if (
            self.same_shot
            and self.absent <= BRIEF
            and offset(self.track.placement, alignment.placement) < NEAR + WALK * self.absent
        ):
            clear = all(seen.covered < 0 and seen.error < CLEAR for seen in (alignment, self.track.alignment))
            needed = identity.SAME_PLACE * (1 if clear and self.track.calm else UNCLEAR_SHARE)
        return self.likeness(signature) - needed

    def likeness(self, signature: np.ndarray) -> float:
        """To the kept signatures, or to the last keyframe: those may be of another light or pose."""
        personal, best = self.track.face.follower.personal, self.looks.likeness(signature)
        if not (seen := personal.latest):
            return best
        points = scheme.with_pupils(seen.vertices[: personal.model.points])
        return max(best, float(identity.signature(seen.pixels.round().astype(np.uint8), points) @ signature))

    def follow(self, frame: np.ndarray, settings: Settings, cut: bool) -> bool:
        """False if the face is lost. Another person in its place is as good as a cut."""

        def is_theirs(alignment: Alignment) -> bool:
            if alignment.covered >= COVERED:
                return True
            theirs = self.claim(identity.signature(frame, alignment.points), alignment) > 0
            self.same_shot &= theirs
            return theirs

        self.same_shot = not cut
        return self.track.follow(frame, settings, is_theirs, cut)

    def remember(self, frame: np.ndarray) -> None:
        """Call on each frame in which the face is held."""
        self._unremembered += 1
        beat = LOOK_BEAT * (1 if len(self.looks) < identity.LOOKS else 4)
        if not self.looks or (self._unremembered >= beat and self.track.keyframe and self.track.alignment.covered < 0):
            self.looks.add(identity.signature(frame, self.track.points))
            self._unremembered = 0

    def measure(self, camera: Camera, algorithm: str) -> Face:
        track = self.track
        if track.jumped:
            self._pose.restart(track.placement, camera)
        return Face(
            self.id, track.points, track.confidence, self._pose.update(track.points, camera),
            *openness(track.points, track.placement, self._scales), algorithm, track.keyframe,
            track.fit.iterations if track.fit else 0, 1000 * track.fit_seconds,
        )  # fmt: skip
