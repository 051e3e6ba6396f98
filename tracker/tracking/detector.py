"""Finding faces of any size: a small network looks for those about 14 pixels wide in the tiles of a pyramid."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracker.fitting.reduce import reduce_region
from tracker.model.geometry import similarity
from tracker.tracking.contrast import FACE_WIDTH, STRIDE, WINDOW, local_contrast
from tracker.tracking.runtime import network

FACTORS = [1, 1.5, 2, 3, 4, 6, 9, 13, 19, 28, 42, 63, 94, 141, 211, 316, 474, 711]  # of the pyramid's levels
TILE = 160  # level pixels a side
BORDER = 12  # level pixels around a tile, so that a face on its edge is seen whole
THRESHOLD = -1.0  # log odds, on a level the size of VGA; low, since the aligner has the last word
LENIENCE, VGA = 0.25, 640 * 480  # a smaller level has fewer places to be wrong in


class Tile(NamedTuple):
    factor: float
    left: int  # in level pixels; even, so that it is a whole frame pixel on every level
    top: int
    width: int
    height: int

    @property
    def cost(self) -> int:
        return (self.width + 2 * BORDER) * (self.height + 2 * BORDER)


class Candidate(NamedTuple):
    score: float
    x: float
    y: float
    width: float

    @property
    def placement(self) -> np.ndarray:
        return similarity(self.width, 0, self.x, self.y)


def pyramid(height: int, width: int) -> list[Tile]:
    """Every tile of a frame, coarsest first."""
    tiles = []
    for factor in reversed(FACTORS):
        columns, rows = math.ceil(width / factor), math.ceil(height / factor)
        if min(columns, rows) >= 0.7 * FACE_WIDTH:
            across, down = (STRIDE * math.ceil(n / math.ceil(n / TILE) / STRIDE) for n in (columns, rows))
            tiles += [Tile(factor, x, y, across, down) for y in range(0, rows, down) for x in range(0, columns, across)]
    return tiles


def scan(frame: np.ndarray, tile: Tile) -> list[Candidate]:
    left, top = int((tile.left - BORDER) * tile.factor), int((tile.top - BORDER) * tile.factor)
    width, height = tile.width + 2 * BORDER, tile.height + 2 * BORDER
    if tile.factor % 1:
        whole = reduce_region(frame, left, top, int(width * tile.factor), int(height * tile.factor), 1)
        level = cv2.resize(whole, (width, height), interpolation=cv2.INTER_LINEAR)
    else:
        level = reduce_region(frame, left, top, width, height, int(tile.factor))
    maps = network("detector").run(None, {"picture": local_contrast(level)[None, None]})[0][0]
    threshold = THRESHOLD - LENIENCE * math.log(max(VGA * tile.factor**2 / frame.size, 1))
    if maps[0].max() <= threshold:
        return []
    found = []
    for row, column in np.argwhere((maps[0] > threshold) & (maps[0] == cv2.dilate(maps[0], np.ones((3, 3))))).tolist():
        score, dx, dy, size = maps[:, row, column].tolist()
        x, y = (((cell + shift) * STRIDE + WINDOW / 2) * tile.factor - 0.5 for cell, shift in ((column, dx), (row, dy)))
        found.append(Candidate(score, left + x, top + y, FACE_WIDTH * math.exp(min(size, 2) / 4) * tile.factor))
    return found


def scan_near(frame: np.ndarray, x: float, y: float, width: float) -> list[Candidate]:
    """Faces of about this width within two widths of (x, y), best first."""
    found = []
    for factor in sorted(FACTORS, key=lambda f: abs(math.log(f * FACE_WIDTH / width)))[:2]:
        reach = STRIDE * math.ceil(2 * width / factor / STRIDE)
        left, top = (2 * round((centre / factor - reach) / 2) for centre in (x, y))
        found += scan(frame, Tile(factor, left, top, 2 * reach, 2 * reach))
    return sorted(found, reverse=True)
