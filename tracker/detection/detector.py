"""Proposing faces of any size: a small network looks for those about 14 pixels wide in the tiles of a pyramid."""

import math
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from tracker.core.files import MODELS
from tracker.detection import tuning
from tracker.detection.contrast import FACE_WIDTH, STRIDE, WINDOW, local_contrast
from tracker.detection.tiles import BORDER, FACTORS, Tile, TileSchedule, coarsest
from tracker.fitting.reduce import reduce_region
from tracker.model.geometry import similarity
from tracker.networks.convolution import forward
from tracker.networks.file import Network, load_network

VGA = 640 * 480
SMALL_TILE = 3000  # level pixels; the levels that cost less are scanned as one lot


class Candidate(NamedTuple):
    score: float  # log odds
    x: float
    y: float
    width: float
    turns: int  # quarters, clockwise, by which the face lies over

    @property
    def placement(self) -> np.ndarray:
        return similarity(self.width, self.turns * math.pi / 2, self.x, self.y)


class Detector(Protocol):
    def sweep(
        self, frame: np.ndarray, schedule: TileSchedule, pixels: float, turns: int, least_width: float
    ) -> Iterator[list[Candidate]]:
        """Candidates that lie over by `turns` quarters, for about `pixels` of work, in lots from the largest down."""

    def scan_near(self, frame: np.ndarray, x: float, y: float, width: float, turns: int = 0) -> list[Candidate]:
        """Faces of about this width within two widths of (x, y), best first."""


class NetworkDetector:
    def __init__(self, network: Network) -> None:
        self._layers = network.stacks[0][:]

    def sweep(
        self, frame: np.ndarray, schedule: TileSchedule, pixels: float, turns: int, least_width: float
    ) -> Iterator[list[Candidate]]:
        """Tiles are scanned only as their candidates are needed."""
        tiles = (
            coarsest(len(frame), frame.shape[1], pixels, least_width) if least_width else schedule.take(frame, pixels)
        )
        for _, lot in groupby(tiles, lambda tile: (tile.cost > SMALL_TILE) * tile.factor):
            yield [candidate for tile in lot for candidate in self.scan(frame, tile, turns)]

    def scan(
        self, frame: np.ndarray, tile: Tile, turns: int = 0, threshold: float = tuning.THRESHOLD
    ) -> list[Candidate]:
        """The faces in a tile that lie over by about `turns` quarters."""
        left, top = int((tile.left - BORDER) * tile.factor), int((tile.top - BORDER) * tile.factor)
        width, height = tile.width + 2 * BORDER, tile.height + 2 * BORDER
        if tile.factor % 1:
            whole = reduce_region(frame, left, top, int(width * tile.factor), int(height * tile.factor), 1)
            level = cv2.resize(whole, (width, height), interpolation=cv2.INTER_LINEAR)
        else:
            level = reduce_region(frame, left, top, width, height, int(tile.factor))
        upright = np.ascontiguousarray(np.rot90(level, turns)) if turns else level
        maps = forward(self._layers, local_contrast(upright)[..., None])
        threshold -= tuning.LENIENCE * math.log(max(VGA * tile.factor**2 / frame.size, 1))
        if (odds := maps[..., 0].copy()).max() <= threshold:
            return []
        found, peaks = [], (odds > threshold) & (odds == cv2.dilate(odds, np.ones((3, 3))))
        for row, column in np.argwhere(peaks).tolist():
            score, dx, dy, size = maps[row, column, :4].tolist()
            from_middle = (
                complex(column + dx, row + dy) * STRIDE + complex(WINDOW - upright.shape[1], WINDOW - len(upright)) / 2
            )
            centre = (from_middle * 1j**turns + complex(width, height) / 2) * tile.factor
            face_width = FACE_WIDTH * math.exp(min(size, 2) / 4) * tile.factor
            found.append(Candidate(score, left + centre.real - 0.5, top + centre.imag - 0.5, face_width, turns))
        return found

    def scan_near(self, frame: np.ndarray, x: float, y: float, width: float, turns: int = 0) -> list[Candidate]:
        found = []
        for factor in sorted(FACTORS, key=lambda f: abs(math.log(f * FACE_WIDTH / width)))[:2]:
            reach = STRIDE * math.ceil(2 * width / factor / STRIDE)
            left, top = (2 * round((centre / factor - reach) / 2) for centre in (x, y))
            found += self.scan(frame, Tile(factor, left, top, 2 * reach, 2 * reach), turns)
        return sorted(found, reverse=True)


@cache
def shipped_detector() -> NetworkDetector:
    return NetworkDetector(load_network(MODELS / "detector.npz"))
