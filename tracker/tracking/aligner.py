"""The aligner: a small network that places the 70 points from one crop, and judges itself."""

import json
from functools import cache
from typing import NamedTuple

import numpy as np

from tracker.model.geometry import compose, fit_similarity, scale_of, similarity, transform
from tracker.model.scheme import MIRROR
from tracker.tracking.crop import patches, standard_crop
from tracker.tracking.runtime import network

LARGE_FROM = 22.0  # face width in pixels from which the large network is the better one
HALF_FROM = 16.0  # below it, the large network's share falls from a half here to none at half this width
# Slightly different crops, whose errors partly cancel. Every other one is mirrored.
VIEWS = [
    similarity(scale, angle, x, y) * ((-1) ** i, 1, 1)
    for i, (scale, angle, x, y) in enumerate(
        [
            (1, 0, 0, 0), (1, 0, 0, 0), (0.97, 0.04, 0.015, 0.015), (1.03, -0.04, 0.015, -0.015),
            (1.03, 0.04, -0.015, 0.015), (0.97, -0.04, -0.015, -0.015), (0.97, -0.04, 0.015, -0.015),
            (1.03, 0.04, -0.015, 0.015),
        ]
    )
]  # fmt: skip


class Alignment(NamedTuple):
    points: np.ndarray  # (70, 2) in frame pixels
    placement: np.ndarray  # of those points
    face: float  # the log odds that the crop shows a face
    covered: float  # the log odds that something hides a part of it
    error: float  # the mean error that the network expects, in face widths

    @property
    def width(self) -> float:
        return scale_of(self.placement)


@cache
def _stored(name: str) -> np.ndarray:
    return np.array(json.loads(network("aligner-small").get_modelmeta().custom_metadata_map[name]))


def reference() -> np.ndarray:
    """The mean shape that defines face units for the networks."""
    return _stored("reference")


def placement_of(points: np.ndarray) -> np.ndarray:
    return fit_similarity(reference(), points)


def align(frame: np.ndarray, placement: np.ndarray, view: int = 0, quick: bool = False) -> Alignment:
    """One pass over the face near `placement`.

    A small face gets a blend of both networks' points, whose errors differ, unless the pass is to be `quick`.
    """
    width = scale_of(placement)
    sizes = ("large",) if width >= LARGE_FROM else ("small",) if quick else ("small", "large")
    view %= len(VIEWS)
    placement = compose(placement, VIEWS[view]) if view else placement
    crop = {"picture": patches(standard_crop(frame, placement))}
    (shape, verdict), *others = (network(f"aligner-{size}").run(None, crop) for size in sizes)
    if others:
        shape = shape + min(max(width / HALF_FROM - 0.5, 0), 0.5) * (others[0][0] - shape)
    # The scheme's labellers lean to one side, which networks that also learn from mirrored faces cannot know.
    lean = _stored("lean")
    points = transform(placement, (shape[0] - lean).take(MIRROR, axis=0) if view % 2 else shape[0] + lean)
    return Alignment(points, placement_of(points), *verdict.tolist())


def align_well(frame: np.ndarray, placement: np.ndarray, views: int) -> Alignment:
    """The mean of several views."""
    passes = [align(frame, placement, view) for view in range(views)]
    points = np.mean([one.points for one in passes], axis=0)
    return Alignment(points, placement_of(points), *np.mean([one[2:] for one in passes], axis=0).tolist())
