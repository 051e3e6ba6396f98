"""Giving out ids, and remembering the absent, so that they get theirs back. All of it lasts for one run."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tracker.core.observation import Step
from tracker.tracking import tuning
from tracker.tracking.identity import Identity, Sighting

CHOSEN = -math.inf  # the rank of the person whom the user has chosen


class Followed(NamedTuple):
    """The chosen person, for another tracker to follow through the same source under the same id."""

    number: int
    looks: np.ndarray


class Identities:
    def __init__(self) -> None:
        self.absent: list[Identity] = []  # the latest last
        self.chosen: Identity | None = None
        self._next = self._last_rank = 0

    def new_number(self) -> int:
        self._next += 1 + bool(self.chosen and self.chosen.number == self._next)
        return self._next - 1

    def new(self, look: np.ndarray) -> Identity:
        identity = Identity(self.new_number(), look[None])
        self.demote(identity)
        return identity

    def demote(self, identity: Identity) -> None:
        """Put them after everybody so far."""
        identity.rank = self._last_rank = self._last_rank + 1

    def choose(self, identity: Identity) -> None:
        if self.chosen:
            self.demote(self.chosen)
        self.chosen, identity.rank = identity, CHOSEN

    def expect(self, followed: Followed) -> None:
        self.absent.append(Identity(*followed))
        self.choose(self.absent[-1])

    def advance(self, step: Step, camera_shift: np.ndarray | None) -> None:
        for identity in self.absent:
            identity.absent += step.interval
            if step.cut or identity.absent > tuning.BRIEF_ABSENCE:
                identity.placement = None
            elif identity.placement is not None and camera_shift is not None:
                identity.placement = np.c_[identity.placement[:, :2], identity.placement[:, 2] + camera_shift]

    def lose(self, identity: Identity, faces: int) -> None:
        """`faces` is how many may be held at once. The chosen person is never forgotten."""
        self.absent.append(identity)
        while len(self.absent) > tuning.REMEMBERED + faces:
            del self.absent[self.absent[0] is self.chosen]

    def just_lost(self, seconds: float) -> list[Identity]:
        """Those who were last seen in this shot, within so many seconds, and in whose place nobody else was found."""
        return [
            identity
            for identity in self.absent
            if identity.placement is not None and identity.absent < seconds and not identity.replaced
        ]

    def match(self, sightings: Sequence[Sighting], held: int = 0) -> list[Identity | None]:
        """For each face, the absent person whose it is. They are assigned together, so that none takes another's."""
        claims = np.array([[identity.claim(one, held) for identity in self.absent] for one in sightings]).clip(0)
        pairs = np.argwhere(claims > 0).T
        if claims.any() and any(len(set(side)) < len(side) for side in pairs):
            from scipy.optimize import linear_sum_assignment  # slow to import, and most runs have no rivals

            pairs = np.array(linear_sum_assignment(claims, maximize=True))
        owners = {face: self.absent[person] for face, person in pairs.T.tolist() if claims[face, person] > 0}
        return [owners.get(face) for face in range(len(sightings))]

    def forget(self) -> None:
        self.absent, self.chosen = [], None
