"""Which tiles of the detector's pyramid to scan, for a fixed amount of work a frame.

Each frame scans the coarse levels, which hold the large faces and cost little, and as many of the other
tiles as its budget allows. Those are taken in turn, but tiles in which something has moved get every
other frame to themselves.
"""

import math
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, groupby

import cv2
import numpy as np

from tracker.tracking.detector import Candidate, Tile, pyramid, scan

COARSE_SHARE = 0.3  # of the budget, for the levels that are scanned on every frame
MIDDLE_FRAMES, FINE_FRAMES = 2.5, 5.5  # budgets of middle and of fine levels in turn: a large frame has many fine ones
SMALL_TILE = 3000  # levels that cost less than this are scanned as one lot
SAMPLES = 130_000  # pixels of a frame that are watched for movement
CHANGE = 24  # grey levels by which one of them must change, well above a camera's noise
LOCAL = 0.25  # the share of tiles that may move; with more, it is the camera that moves


def _take(tiles: list[Tile], cost: float) -> tuple[list[Tile], list[Tile]]:
    """The first tiles that fit in `cost`, and the rest."""
    count = bisect_right(list(accumulate(tile.cost for tile in tiles)), cost)
    return tiles[:count], tiles[count:]


@lru_cache(maxsize=16)
def rounds(height: int, width: int, budget: float) -> tuple[list[Tile], list[Tile]]:
    """The tiles for every frame, and the round of the others, in which the middle levels recur."""
    coarse, rest = _take(pyramid(height, width), COARSE_SHARE * budget)
    middle, rest = _take(rest, MIDDLE_FRAMES * budget)
    others = list(middle)
    while rest:
        some, rest = _take(rest, max(FINE_FRAMES * budget, rest[0].cost))
        others += some + (middle if rest else [])
    return coarse, others


def _moved(before: np.ndarray, now: np.ndarray, stride: int, tiles: list[Tile]) -> list[Tile]:
    """Those tiles in which two samplings of a frame differ."""
    changed = cv2.absdiff(before, now) > CHANGE
    if not changed.any():
        return []
    counts = cv2.integral(changed.view(np.uint8))
    factor, left, top, width, height = np.array(tiles).T
    x0, x1 = (np.array([left, left + width]) * factor / stride).astype(int).clip(0, now.shape[1])
    y0, y1 = (np.array([top, top + height]) * factor / stride).astype(int).clip(0, now.shape[0])
    return [tiles[i] for i in np.flatnonzero(counts[y1, x1] - counts[y0, x1] - counts[y1, x0] + counts[y0, x0] > 1)]


class Sweep:
    """Remembers which tile is next. All its frames must have one size."""

    def __init__(self) -> None:
        self._next = 0
        self._hurrying = True  # flips on each step: whether the stirred tiles come first
        self._samples: np.ndarray | None = None
        self._stirred: dict[Tile, None] = {}  # tiles that have moved since they were last scanned, oldest first

    def step(self, frame: np.ndarray, budget: float) -> Iterator[list[Candidate]]:
        """Candidates from about `budget` level pixels, scanned on demand, in lots from the largest faces down."""
        coarse, fine = rounds(*frame.shape, budget)
        self._hurrying = not self._hurrying
        if self._hurrying and sum(tile.cost for tile in fine) > (MIDDLE_FRAMES + FINE_FRAMES) * budget:
            self._watch(frame, fine)
        chosen, spent = list(coarse), sum(tile.cost for tile in coarse)
        for _ in fine:
            urgent = next(iter(self._stirred), None) if self._hurrying else None
            tile = urgent or fine[self._next % len(fine)]
            if spent + tile.cost / 2 > budget and len(chosen) > len(coarse):
                break
            chosen.append(tile)
            self._stirred.pop(tile, None)
            spent, self._next = spent + tile.cost, self._next + (not urgent)
        for _, lot in groupby(chosen, lambda tile: (tile.cost > SMALL_TILE) * tile.factor):
            yield sorted((candidate for tile in lot for candidate in scan(frame, tile)), reverse=True)

    def _watch(self, frame: np.ndarray, tiles: list[Tile]) -> None:
        stride = math.ceil(math.sqrt(frame.size / SAMPLES))
        before, self._samples = self._samples, frame[::stride, ::stride].copy()
        if before is not None:
            tiles = list(dict.fromkeys(tiles))
            if len(moved := _moved(before, self._samples, stride, tiles)) < LOCAL * len(tiles):
                self._stirred |= dict.fromkeys(moved)
