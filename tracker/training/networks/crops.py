"""Batches of crops for the aligners."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from tracker.model.geometry import compose, invert, similarity, transform
from tracker.model.scheme import POINTS
from tracker.tracking.crop import SPAN, standard_crop
from tracker.training.networks.scenes import Scenes, Spot

FACE_WIDTHS = {"small": (9.5, 24.0), "large": (20.0, 96.0)}  # pixels, drawn evenly on a log scale
NEGATIVES = {"small": 0.16, "large": 0.1}  # clutter passes for a tiny face far more easily
# Spread of (log scale, angle, x, y): a crop placed by the tracker, and one placed by the detector.
TRACKED, DETECTED = np.array([0.04, 0.05, 0.03, 0.033]), np.array([0.12, 0.25, 0.09, 0.09])
DETECTED_SHARE = 0.22


@dataclass(frozen=True)
class Batch:
    """Faces come first, then one crop for each of `spots`."""

    crops: np.ndarray  # (batch, 1, size, size) uint8
    points: np.ndarray  # (faces, 70, 2) in face units of the crop
    covered: np.ndarray  # (faces,)
    spots: list[Spot]


class Crops:
    def __init__(self, scenes: Scenes, name: str, lures: list[Spot]) -> None:
        """`lures` are spots that fool the detector: the clutter that an aligner will really meet."""
        self.scenes, self.name, self.lures = scenes, name, lures
        self.fooled: deque[Spot] = deque(maxlen=3000)  # spots that lately fooled the aligner itself

    def batch(self, size: int) -> Batch:
        spots = [self._spot() for _ in range(round(size * NEGATIVES[self.name]))]
        crops, points, covered = zip(*(self._face() for _ in range(size - len(spots))), strict=True)
        pictures = np.array([*crops, *map(self._no_face, spots)])[:, None]
        return Batch(
            pictures, np.array(points, np.float32).reshape(-1, POINTS, 2), np.array(covered, np.float32), spots
        )

    def _layout(self, error: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
        """Where the face is, where the crop is, and the side of a view that holds the crop."""
        random = self.scenes.random
        low, high = FACE_WIDTHS[self.name]
        width, roll = low * (high / low) ** random.random(), random.normal(0, 0.12)
        scale, angle, x, y = random.standard_normal(4).clip(-2.5, 2.5) * error
        side = int(width * math.exp(scale) * SPAN * (math.cos(roll) + abs(math.sin(roll)))) + 4
        crop = similarity(width * math.exp(scale), roll, *(side / 2 - random.random(2)))
        return compose(crop, similarity(math.exp(-scale), angle, x, y)), crop, side

    def _face(self) -> tuple[np.ndarray, np.ndarray, float]:
        random = self.scenes.random
        face, crop, side = self._layout(DETECTED if random.random() < DETECTED_SHARE else TRACKED)
        view, points, covered = self.scenes.face(face, side)
        if random.random() < 0.14:  # the frame ends here
            turned, edge = np.rot90(view, int(random.integers(4))), int(side * random.uniform(0.05, 0.33))
            turned[:edge] = turned[edge] if random.random() < 0.7 else 0
        return standard_crop(view, crop), transform(invert(crop), points), covered

    def _spot(self) -> Spot:
        random = self.scenes.random
        luck = random.random()
        if luck < 0.3 and len(self.fooled) > 100:
            return self.fooled[random.integers(len(self.fooled))]
        if luck < 0.72 and self.lures:
            return self.lures[random.integers(len(self.lures))]
        return self.scenes.part_of_face() if luck > 0.85 else self.scenes.spot()

    def _no_face(self, spot: Spot) -> np.ndarray:
        place, crop, side = self._layout(TRACKED * 1.5)
        return standard_crop(self.scenes.no_face(spot, place, side), crop)
