"""Which tiles of the detector's pyramid to scan, for a fixed amount of work a frame.

Each frame scans the coarse levels, which hold the large faces and cost little, and as many of the other
tiles as its budget allows. Those are taken in turn, but tiles in which something has moved get every
other frame to themselves.
"""

import math
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import cv2
import numpy as np

from tracker.detection import tuning
from tracker.detection.contrast import FACE_WIDTH, STRIDE

FACTORS = [1, 1.5, 2, 3, 4, 6, 9, 13, 19, 28, 42, 63, 94, 141, 211, 316, 474, 711]  # of the pyramid's levels
TILE = 160  # level pixels a side
BORDER = 12  # level pixels around a tile, so that a face on its edge is seen whole
LEVEL_REACH = 1.2  # a level finds faces up to this many times its own face width
LARGEST = 0.65  # of the frame's shorter side: the face width of the coarsest level that a glance scans
SAMPLES = 130_000  # pixels of a frame that are watched for movement


class Tile(NamedTuple):
    factor: float
    left: int  # in level pixels; even, so that it is a whole frame pixel on every level
    top: int
    width: int
    height: int

    @property
    def cost(self) -> int:
        return (self.width + 2 * BORDER) * (self.height + 2 * BORDER)


@lru_cache(maxsize=16)
def pyramid(height: int, width: int) -> list[Tile]:
    """Every tile of a frame, coarsest first."""
    tiles = []
    for factor in reversed(FACTORS):
        columns, rows = math.ceil(width / factor), math.ceil(height / factor)
        if min(columns, rows) >= 0.7 * FACE_WIDTH:
            across, down = (STRIDE * math.ceil(n / math.ceil(n / TILE) / STRIDE) for n in (columns, rows))
            tiles += [Tile(factor, x, y, across, down) for y in range(0, rows, down) for x in range(0, columns, across)]
    return tiles


def _take(tiles: list[Tile], cost: float) -> tuple[list[Tile], list[Tile]]:
    """The first tiles that fit in `cost`, and the rest."""
    count = bisect_right(list(accumulate(tile.cost for tile in tiles)), cost)
    return tiles[:count], tiles[count:]


def coarsest(height: int, width: int, budget: float, least_width: float) -> list[Tile]:
    """The tiles of faces from `least_width` to most of the frame's, as far down as the budget goes."""
    sizes = least_width / LEVEL_REACH, LARGEST * min(height, width)
    return _take([tile for tile in pyramid(height, width) if sizes[0] < tile.factor * FACE_WIDTH < sizes[1]], budget)[0]


@lru_cache(maxsize=16)
def rounds(height: int, width: int, budget: float) -> tuple[list[Tile], list[Tile]]:
    """The tiles for every frame, and the round of the others, in which the middle levels recur."""
    coarse, rest = _take(pyramid(height, width), tuning.COARSE_SHARE * budget)
    middle, rest = _take(rest, tuning.MIDDLE_SEARCHES * budget)
    others = list(middle)
    while rest:
        some, rest = _take(rest, max(tuning.FINE_SEARCHES * budget, rest[0].cost))
        others += some + (middle if rest else [])
    return coarse, others


def _moved(before: np.ndarray, now: np.ndarray, stride: int, tiles: list[Tile]) -> list[Tile]:
    """Those tiles in which two samplings of a frame differ."""
    changed = cv2.absdiff(before, now) > tuning.MOVED
    if not changed.any():
        return []
    counts = cv2.integral(changed.view(np.uint8))
    factor, left, top, width, height = np.array(tiles).T
    x0, x1 = (np.array([left, left + width]) * factor / stride).astype(int).clip(0, now.shape[1])
    y0, y1 = (np.array([top, top + height]) * factor / stride).astype(int).clip(0, now.shape[0])
    return [tiles[i] for i in np.flatnonzero(counts[y1, x1] - counts[y0, x1] - counts[y1, x0] + counts[y0, x0] > 1)]


class TileSchedule:
    """Remembers which tile is next. All its frames must have one size."""

    def __init__(self) -> None:
        self._next = 0
        self._movement_first = True  # flips on each step: whether tiles with movement come first
        self._samples: np.ndarray | None = None
        self._with_movement: dict[Tile, None] = {}  # tiles that have moved since they were last scanned, oldest first

    @property
    def has_movement(self) -> bool:
        """Whether tiles in which something has moved are waiting."""
        return bool(self._with_movement)

    def take(self, frame: np.ndarray, budget: float) -> list[Tile]:
        """The next tiles, of about `budget` level pixels in all."""
        coarse, fine = rounds(*frame.shape, budget)
        self._movement_first = not self._movement_first
        if sum(tile.cost for tile in fine) > (tuning.MIDDLE_SEARCHES + tuning.FINE_SEARCHES) * budget:
            self._watch(frame, fine)
        chosen, spent = list(coarse), sum(tile.cost for tile in coarse)
        for _ in fine:
            urgent = next(iter(self._with_movement), None) if self._movement_first else None
            tile = urgent or fine[self._next % len(fine)]
            if spent + tile.cost / 2 > budget and len(chosen) > len(coarse):
                break
            chosen.append(tile)
            self._with_movement.pop(tile, None)
            spent, self._next = spent + tile.cost, self._next + (not urgent)
        return chosen

    def _watch(self, frame: np.ndarray, tiles: list[Tile]) -> None:
        stride = math.ceil(math.sqrt(frame.size / SAMPLES))
        before, self._samples = self._samples, frame[::stride, ::stride].copy()
        if before is not None:
            tiles = list(dict.fromkeys(tiles))
            if len(moved := _moved(before, self._samples, stride, tiles)) < tuning.CAMERA_MOVES * len(tiles):
                self._with_movement |= dict.fromkeys(moved)
