"""Looking for new faces: the detector proposes, and the aligner confirms a few of them a frame."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tracker.core.observation import Alignment
from tracker.detection import tuning
from tracker.detection.detector import Candidate
from tracker.detection.finder import Finder, odds_needed
from tracker.detection.tiles import TileSchedule
from tracker.detection.tuning import Effort


def same_face(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """For two stacks of placements, which pairs are of one face."""
    first, second = (stack[:, 0] + 1j * stack[:, 1] for stack in (firsts, seconds))  # the width, then the centre last
    return np.abs(first[:, 2:] - second[:, 2]) < tuning.SAME_SPOT * np.maximum(
        np.abs(first[:, :1]), np.abs(second[:, 0])
    )


def overlaps(placement: np.ndarray, others: Sequence[np.ndarray]) -> bool:
    """Whether a placement is of the same face as any of the others."""
    return bool(others) and bool(same_face(placement[None], np.array(others)).any())


def _in_order(lots: Iterator[list[Candidate]]) -> Iterator[Candidate]:
    """The likely ones, largest first, as they are scanned; then the doubtful ones, best first."""
    doubtful: list[Candidate] = []
    for lot in lots:
        yield from sorted((c for c in lot if c.score > tuning.LIKELY), key=lambda c: -c.width)
        doubtful += [c for c in lot if c.score <= tuning.LIKELY]
    yield from sorted(doubtful, reverse=True)


class Refusal(NamedTuple):
    candidate: Candidate
    search: int  # in which the aligner turned it down
    wait: int  # searches until its next try


class Search:
    """All its frames must have one size."""

    def __init__(self, finder: Finder) -> None:
        self._finder, self._count = finder, 0
        self._schedules = [TileSchedule() for _ in range(4)]  # by the quarters that a face lies over
        self._refused: list[Refusal] = []

    @property
    def has_movement(self) -> bool:
        return self._schedules[0].has_movement

    def faces(
        self, frame: np.ndarray, held: Sequence[np.ndarray], effort: Effort, least_width: float = 0
    ) -> Iterator[Alignment]:
        """Faces that are not at the `held` placements, the larger ones first.

        While there is no upright one, those on their side or upside down are sought too.
        """
        self._count += 1
        self._refused = [one for one in self._refused if self._count - one.search < 2 * tuning.RETRY_AFTER]
        taken = list(held)
        yield from self._scan(frame, taken, effort, 0, least_width)
        if not taken:
            lesser = Effort(tuning.TURNED_SHARE * effort.pixels, math.ceil(tuning.TURNED_SHARE * effort.refusals))
            for turns in [1 + self._count % 3] if effort == tuning.ROUTINE else (1, 3, 2):
                yield from self._scan(frame, taken, lesser, turns, 0)

    def _scan(
        self, frame: np.ndarray, taken: list[np.ndarray], effort: Effort, turns: int, least_width: float
    ) -> Iterator[Alignment]:
        """Each face is added to `taken`."""
        lots = self._finder.detector.sweep(frame, self._schedules[turns], effort.pixels, turns, least_width)
        refusals = 0
        for candidate in _in_order(lots):
            earlier = self._refusal_of(candidate)
            if (earlier and self._count < earlier.search + earlier.wait) or overlaps(candidate.placement, taken):
                continue
            alignment = self._finder.confirm(frame, candidate, odds_needed(frame, candidate, taken))
            if alignment and not overlaps(alignment.placement, taken):
                taken.append(alignment.placement)
                yield alignment
                continue
            wait = 2 * earlier.wait if earlier else 1 if candidate.score > tuning.PROMISING else tuning.RETRY_AFTER
            self._refused.append(Refusal(candidate, self._count, min(wait, tuning.RETRY_AFTER)))
            if (refusals := refusals + 1) >= effort.refusals:
                return

    def _refusal_of(self, new: Candidate) -> Refusal | None:
        """The latest. A candidate that has moved, or has become likelier, counts as another."""
        for refusal in reversed(self._refused):
            old = refusal.candidate
            unmoved = math.hypot(new.x - old.x, new.y - old.y, new.width - old.width) < 0.15 * old.width
            if unmoved and new.score < old.score + 1 and new.turns == old.turns:
                return refusal
        return None
