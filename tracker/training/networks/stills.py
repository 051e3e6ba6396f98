"""The labelled stills that the networks learn from, held in memory."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from tracker.model.geometry import align_shapes, reduction, transform
from tracker.model.scheme import MIRROR
from tracker.training.pts import read_pts

# Studio sets repeat a few people on plain walls, so their pictures are drawn less often.
STUDIO_WEIGHTS = {"muct": 0.45, "london": 0.6, "canada": 0.6, "congress": 0.7}


@dataclass(frozen=True)
class Still:
    image: np.ndarray  # grey, uint8
    points: np.ndarray  # (70, 2), or (0, 2) for a picture with no face
    studio: bool = False

    @cached_property
    def pyramid(self) -> list[np.ndarray]:
        """The image reduced by 1, 2, 4 and so on."""
        levels = [self.image]
        while min(levels[-1].shape) >= 32:
            height, width = np.array(levels[-1].shape) // 2
            even = levels[-1][: 2 * height, : 2 * width]
            levels.append(cv2.resize(even, (width, height), interpolation=cv2.INTER_AREA))
        return levels


def shrunk(still: Still, width: float) -> Still:
    """With its face at most this many pixels wide."""
    factor = max(1, float(np.ptp(still.points[:, 0])) / width)
    image = cv2.resize(still.image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    return Still(image, transform(reduction(factor), still.points), still.studio)


def _read(file: Path, widest: float) -> Still:
    image = np.asarray(cv2.imread(str(file.with_suffix(".jpg")), cv2.IMREAD_GRAYSCALE))
    return shrunk(Still(image, read_pts(file), file.parent.name in STUDIO_WEIGHTS), widest)


class Stills:
    """Every `.jpg` with a 70-point `.pts` under a folder."""

    def __init__(self, folder: Path, widest: float = math.inf) -> None:
        """Faces are shrunk to `widest` pixels, where more would only cost time."""
        self.files = files = sorted(folder.rglob("*.pts"))
        self.items = [_read(file, widest) for file in files]
        shapes = np.array([still.points for still in self.items])
        self.reference, aligned = align_shapes(np.vstack([shapes, shapes[:, MIRROR] * (-1, 1)]))
        # Turned heads and strong expressions are rare, and are drawn more often.
        rarity = np.linalg.norm(aligned[: len(files)] - self.reference, axis=(1, 2))
        weights = np.sqrt(rarity) * [STUDIO_WEIGHTS.get(f.parent.name, 1.0) for f in files]
        self._cumulative = np.cumsum(weights / weights.sum())

    def draw(self, random: np.random.Generator) -> Still:
        return self.items[min(int(self._cumulative.searchsorted(random.random())), len(self.items) - 1)]
