"""Looking for new faces: the detector proposes, and the aligner confirms a few of them a frame."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from tracker.tracking import finding
from tracker.tracking.aligner import Alignment
from tracker.tracking.detector import Candidate
from tracker.tracking.sweep import Sweep

LIKELY = 0.0  # the detector's log odds above which candidates are tried largest first
SNUB = 10  # searches for which a refused candidate is passed over, so that others get their turn
SAME_SPOT = 0.5  # face widths between two centres that cannot be two faces


class Effort(NamedTuple):
    pixels: float  # of the detector's pyramid
    refusals: int  # candidates that the aligner may turn down


ROUTINE, THOROUGH, EXHAUSTIVE = Effort(112_000, 2), Effort(330_000, 5), Effort(math.inf, 40)


def same_face(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """For two stacks of placements, which pairs are of one face."""
    first, second = (stack[:, 0] + 1j * stack[:, 1] for stack in (firsts, seconds))  # the width, then the centre last
    return np.abs(first[:, 2:] - second[:, 2]) < SAME_SPOT * np.maximum(np.abs(first[:, :1]), np.abs(second[:, 0]))


def overlaps(placement: np.ndarray, others: Sequence[np.ndarray]) -> bool:
    """Whether a placement is of the same face as any of the others."""
    return bool(others) and bool(same_face(placement[None], np.array(others)).any())


def _in_order(lots: Iterator[list[Candidate]]) -> Iterator[Candidate]:
    """The likely ones, largest first, as they are scanned; then the doubtful ones, best first."""
    doubtful: list[Candidate] = []
    for lot in lots:
        yield from sorted((c for c in lot if c.score > LIKELY), key=lambda c: -c.width)
        doubtful += [c for c in lot if c.score <= LIKELY]
    yield from sorted(doubtful, reverse=True)


class Search:
    def __init__(self) -> None:
        self._sweep, self._count = Sweep(), 0
        self._refused: list[tuple[int, Candidate]] = []

    def faces(self, frame: np.ndarray, held: Sequence[np.ndarray], effort: Effort) -> Iterator[Alignment]:
        """Faces that are not at the `held` placements, the larger ones first."""
        self._count += 1
        self._refused = [(when, candidate) for when, candidate in self._refused if self._count - when < SNUB]
        taken, refusals = list(held), 0
        for candidate in _in_order(self._sweep.step(frame, effort.pixels)):
            if self._was_refused(candidate) or overlaps(candidate.placement, taken):
                continue
            alignment = finding.confirm(frame, candidate, finding.odds_needed(frame, candidate.width))
            if alignment and not overlaps(alignment.placement, taken):
                taken.append(alignment.placement)
                yield alignment
                continue
            self._refused.append((self._count, candidate))
            if (refusals := refusals + 1) >= effort.refusals:
                return

    def _was_refused(self, new: Candidate) -> bool:
        """A candidate that has moved, or has become likelier, gets another try."""
        return any(
            math.hypot(new.x - old.x, new.y - old.y, new.width - old.width) < 0.15 * old.width
            and new.score < old.score + 1
            for _, old in self._refused
        )
