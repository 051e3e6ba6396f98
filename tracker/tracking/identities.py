"""Who a face is: one seen before in this run, or somebody new."""

from collections import deque
from typing import Generic, TypeVar

import numpy as np

from tracker.core.observation import Alignment, Observation, Step
from tracker.model.geometry import offset
from tracker.tracking import tuning
from tracker.tracking.signature import signature

Kept = TypeVar("Kept")


class Identity:
    """How one person looks, and where and when they were last seen."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.last: Observation
        self.absent = 0.0  # seconds since then
        self.same_shot = True  # no cut since then
        self.best_odds = -np.inf  # that this is a face at all
        self._signatures: list[np.ndarray] = []
        self._since_signature = 0.0
        self._uncovered: Alignment | None = None  # the latest keyframe with nothing in front of the face

    def saw(self, observation: Observation, interval: float) -> None:
        self.last, self.absent, self.same_shot = observation, 0.0, True
        self._since_signature += interval
        if not observation.keyframe:
            return
        alignment, full = observation.alignment, len(self._signatures) >= tuning.SIGNATURES
        self.best_odds = max(self.best_odds, alignment.face)
        if alignment.covered < tuning.COVERED_ODDS:
            self._uncovered = alignment
        due = alignment.covered < 0 and self._since_signature >= tuning.SIGNATURE_PERIOD * (4 if full else 1)
        if due or not self._signatures:
            new, self._since_signature = signature(alignment), 0.0
            if full:  # the most alike goes, so that those kept stay varied
                del self._signatures[int(np.argmax(np.array(self._signatures) @ new))]
            self._signatures.append(new)

    def likeness(self, seen: np.ndarray) -> float:
        """A signature's best correlation with those kept, or with the last keyframe's, which has today's light."""
        recent = [signature(self._uncovered)] if self._uncovered else []
        return float((np.array(self._signatures + recent) @ seen).max())

    def claim(self, alignment: Alignment, seen: np.ndarray) -> float:
        """Above 0 if a face with this signature is the person's, and the higher the surer."""
        needed, gate = tuning.SAME_PERSON, tuning.ASSOCIATION_GATE + tuning.WALKING_SPEED * self.absent
        recent = self.same_shot and self.absent <= tuning.BRIEF_ABSENCE
        if recent and offset(self.last.placement, alignment.placement) < gate:
            clear = all(one.covered < 0 and one.error < tuning.CLEAR_ERROR for one in (alignment, self.last.alignment))
            clear &= self.last.residual < tuning.CLEAR_RESIDUAL
            needed = tuning.SAME_PLACE * (1 if clear else tuning.UNCLEAR_SHARE)
        return self.likeness(seen) - needed

    def verify(self, alignment: Alignment) -> bool:
        """Whether the face on the person's track is still theirs. Another's in its place is as good as a cut."""
        theirs = alignment.covered >= tuning.COVERED_ODDS or self.claim(alignment, signature(alignment)) > 0
        self.same_shot &= theirs
        return theirs


class Identities(Generic[Kept]):
    """Gives out ids, and remembers the absent, each with whatever is `Kept` for their return."""

    def __init__(self) -> None:
        self._absent: deque[tuple[Identity, Kept]] = deque()
        self._count = 0

    def new(self) -> Identity:
        self._count += 1
        return Identity(self._count - 1)

    def advance(self, step: Step) -> None:
        for identity, _ in self._absent:
            identity.absent += step.interval
            identity.same_shot &= not step.cut

    def lose(self, identity: Identity, kept: Kept, faces: int) -> None:
        """`faces` is how many may be held at once."""
        self._absent.append((identity, kept))
        while len(self._absent) > tuning.REMEMBERED + faces:
            self._absent.popleft()

    def just_lost(self, seconds: float) -> list[Identity]:
        """Those who were last seen in this shot, within so many seconds; the latest last."""
        return [identity for identity, _ in self._absent if identity.same_shot and identity.absent < seconds]

    def take_back(self, alignment: Alignment) -> Kept | None:
        """What was kept of the absent person whose face this is, if it is anybody's."""
        if not self._absent:
            return None
        seen = signature(alignment)
        claims = [identity.claim(alignment, seen) for identity, _ in self._absent]
        if max(claims) <= 0:
            return None
        _, kept = self._absent[best := int(np.argmax(claims))]
        del self._absent[best]
        return kept

    def forget(self) -> None:
        self._absent.clear()
