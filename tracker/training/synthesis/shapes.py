"""Batches for the regressor: the bank's points, as far off as a tracker's, with their blendshapes."""

import numpy as np
from numpy.random import Generator

from tracker.core.scheme import MIRROR, MIRRORED_EXPRESSIONS
from tracker.networks.regressor import deviations
from tracker.training.labels.photographs import Kind
from tracker.training.synthesis.faces import Faces, drawing_weights
from tracker.training.synthesis.targets import Targets

BATCH = 256
SHARES = {Kind.FAIRFACE: 0.7, Kind.GRIMACING: 0.22, Kind.RENDERED: 0.08}
NOISE = 0.001, 0.005  # face widths between which the spread of a face's errors is drawn


class Shapes:
    def __init__(self, faces: Faces, targets: Targets) -> None:
        shapes = faces.labels["shape"].astype(float)
        self._points = np.stack([shapes, shapes[:, MIRROR] * (-1, 1)])
        self._values, self._weights = (
            np.stack([table, table[:, MIRRORED_EXPRESSIONS]]) for table in (targets.shapes, targets.shape_weights)
        )
        self.mean = self._points[:, faces.labels["kind"] == Kind.FAIRFACE].mean(axis=(0, 1))
        self._cumulative = drawing_weights(faces, SHARES, 1.0 * targets.shape_weights.any(axis=1)).cumsum()[:-1]

    def batch(self, random: Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(count, 140, 1, 1) inputs, the blendshapes, and their weights."""
        chosen = random.integers(2, size=BATCH), self._cumulative.searchsorted(random.random(BATCH))
        points = random.normal(self._points[chosen], random.uniform(*NOISE, (BATCH, 1, 1)))
        inputs = np.array([deviations(one, self.mean) for one in points])
        return inputs.reshape(BATCH, -1, 1, 1), self._values[chosen], self._weights[chosen]
