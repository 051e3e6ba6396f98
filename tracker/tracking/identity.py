"""How one person looks, and whether a face is theirs. When in doubt, it is not: a second id is the lesser fault."""

import math
from typing import NamedTuple

import numpy as np

from tracker.core.observation import Alignment, Observation, Step
from tracker.model.geometry import offset
from tracker.tracking import tuning


class Sighting(NamedTuple):
    alignment: Alignment
    look: np.ndarray  # the embedder's unit vector


class Identity:
    def __init__(self, number: int, looks: np.ndarray) -> None:
        self.number, self.looks = number, looks  # (views, size): varied, and each confirmed some time after it was seen
        self.rank: float = number  # who goes first where there is no room for all: the lowest
        self.placement: np.ndarray | None = None  # where they were last seen in this shot, moved on with the camera
        self.absent = 0.0  # seconds since then
        self.best_odds = -math.inf  # that this is a face at all
        self.replaced = False  # another face was found on their track
        self._changing = False  # since the last check
        self._newest: Sighting | None = None  # of the views that are kept
        self._unconfirmed: Sighting | None = None
        self._since_check = self._since_view = self._doubted = 0.0  # seconds
        self._since_covered = math.inf  # seconds

    def found(self, sighting: Sighting) -> None:
        """Their track starts, or starts again."""
        self._newest, self._unconfirmed, self._doubted, self.replaced = self._newest or sighting, sighting, 0.0, False

    def saw(self, observation: Observation, interval: float) -> None:
        self.placement, self.absent = observation.placement, 0.0
        self._changing |= not 0 < observation.residual < tuning.CALM_RESIDUAL  # 0 is of no fit
        self._since_covered = 0 if observation.alignment.covered > tuning.CLEAR_ODDS else self._since_covered + interval
        self.best_odds = max(self.best_odds, observation.alignment.face)
        self._since_check, self._since_view = self._since_check + interval, self._since_view + interval

    def likeness(self, look: np.ndarray) -> float:
        return float((self.looks @ look).max())

    def nearness(self, face: Alignment) -> float:
        """From 1 where this absent person has just been, to 0 beyond where they could have gone since."""
        if self.placement is None or self.absent > tuning.BRIEF_ABSENCE:
            return 0.0
        reach = tuning.ASSOCIATION_GATE + tuning.WALKING_SPEED * self.absent
        return max(1 - offset(self.placement, face.placement) / reach, 0)

    def claim(self, sighting: Sighting, others: int = 0) -> float:
        """Above 0 if a face that has been found is this absent person's, and the higher the surer.

        The more `others` there are in view, the likelier it is that one of them looks alike, above all on small faces.
        """
        vagueness = min(tuning.DISTINCT_WIDTH / sighting.alignment.width, 1)
        gate = tuning.SAME_PERSON + tuning.CROWD_DOUBT * vagueness * math.log(1 + others)
        if nearness := self.nearness(sighting.alignment):
            leeway = gate - tuning.SAME_PLACE + self._allowance(sighting.alignment)
            gate -= leeway * min(2 * nearness, 1) / (1 + others * self.absent * tuning.CROWD_CHURN)
        return self.likeness(sighting.look) - gate

    def needs_check(self, alignment: Alignment, disturbed: bool) -> bool:
        """`disturbed` says that the face has jumped or changed at once. A covered or smeared face tells nothing."""
        period = tuning.CHECK_PERIOD if self._changing or self._doubted else tuning.VIEW_PERIOD
        telling = alignment.face > tuning.BLURRED_ODDS and alignment.covered < tuning.COVERED_ODDS
        return telling and (disturbed or self._since_check >= period)

    def verify(self, sighting: Sighting, disturbed: bool, step: Step) -> bool:
        """Whether the face on the person's track is still theirs.

        It is compared with views that are some time old, so that a gradual change cannot lead them along.
        """
        likeness = self.likeness(sighting.look)
        if not step.cut:  # after which another pose is more likely another person's
            likeness += self._allowance(sighting.alignment)
        if self._since_covered < tuning.HANDLED_TIME and not disturbed:
            likeness += tuning.HANDLED_ALLOWANCE
        if not disturbed:  # a grimace changes a look as much as a dissolve does, but leaves the shot alone
            likeness += float(np.interp(step.steadiness, tuning.STEADY_SCENE, (0, tuning.SCENE_ALLOWANCE)))
        waited, self._since_check, self._changing = self._since_check, 0.0, False
        if likeness >= tuning.STILL_SAME:
            self._doubted = 0.0
            self._keep(sighting)
            return True
        self.replaced = self._doubted >= tuning.DOUBT_TIME or disturbed or likeness < tuning.ANOTHER_PERSON
        self._doubted += waited
        return not self.replaced

    def _allowance(self, now: Alignment) -> float:
        """The likeness that one person loses by turning, blurring or being partly hidden since their newest view."""
        if not self._newest:
            return 0.0
        then = self._newest.alignment
        turn, clarity = math.hypot(now.yaw - then.yaw, now.tilt - then.tilt), abs(now.error - then.error)
        loss = tuning.TURN_ALLOWANCE * turn + tuning.BLUR_ALLOWANCE * clarity
        return min(max(loss - tuning.USUAL_LOSS, 0), tuning.MAX_ALLOWANCE)

    def _keep(self, sighting: Sighting) -> None:
        """A view is kept once the next one has shown that it was not half-way to somebody else."""
        if self._unconfirmed and self._since_view >= tuning.VIEW_PERIOD:
            looks, new = self.looks, self._unconfirmed.look
            if len(looks) >= tuning.VIEWS:  # the most alike goes, so that those kept stay varied
                looks = np.delete(looks, (looks @ new).argmax(), axis=0)
            self.looks, self._since_view = np.vstack([looks, new]), 0.0
            self._newest, self._unconfirmed = self._unconfirmed, sighting
