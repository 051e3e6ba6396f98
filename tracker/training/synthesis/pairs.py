"""Batches for the embedder: two views each of many people."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from tracker.networks.crop import standard_crop
from tracker.training.labels.photographs import Kind, Photograph
from tracker.training.synthesis.crops import TRACKED, layout
from tracker.training.synthesis.faces import Faces

PEOPLE = 80  # in a batch
WIDTHS, WIDTH_CHANGE = (12.0, 56.0), 0.25  # of a face in pixels, and the spread of its log from one view to the other
REPEATED = 0.3  # the share of people drawn from those who were photographed more than once


class Pairs:
    def __init__(self, faces: Faces, photographs: Sequence[Photograph]) -> None:
        """A person's views are their photographs, and all that was warped or rendered from those."""
        self._faces, views = faces, defaultdict(list)
        for number in np.flatnonzero(~faces.held_out).tolist():
            views[photographs[faces.labels["source"][number]].person].append(number)
        own = faces.labels["kind"] < Kind.VARIED
        self._varied = [numbers for numbers in views.values() if len(numbers) > 1]
        self._repeated = [numbers for numbers in self._varied if own[numbers].sum() > 1] or self._varied

    def batch(self, random: Generator) -> np.ndarray:
        """(2 · PEOPLE, 1, size, size) uint8 crops, each person's two together."""
        crops = []
        for _ in range(PEOPLE):
            group = self._repeated if random.random() < REPEATED else self._varied
            usual, mirrored = WIDTHS[0] * (WIDTHS[1] / WIDTHS[0]) ** random.random(), random.random() < 0.5
            for number in random.choice(group[random.integers(len(group))], 2, replace=False).tolist():
                face, crop, side = layout(max(usual * math.exp(random.normal(0, WIDTH_CHANGE)), 10), TRACKED, random)
                crops.append(
                    standard_crop(
                        self._faces.view(face, side, random, person=(number, mirrored), made_up=0).picture, crop
                    )
                )
        return np.array(crops)[:, None]
