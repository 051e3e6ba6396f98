"""The aligner: a small network that places the 70 points and the 3D head from one crop, and judges itself."""

import math
from functools import cache
from typing import Any

import numpy as np

from tracker.core.files import MODELS
from tracker.core.jit import kernel
from tracker.core.observation import Alignment
from tracker.core.scheme import MIRROR, MIRRORED_AMOUNTS, POINTS, RIGHT_PUPIL
from tracker.model.geometry import compose, scale_of, similarity, transform
from tracker.networks.crop import as_maps, standard_crop
from tracker.networks.detail import Detail
from tracker.networks.file import Network, load_network
from tracker.networks.voting import outputs_of

LARGE_FROM = 22.0  # face width in pixels from which the network for large faces is the better one
HALF_FROM = 16.0  # pixels; below it, that network's share falls from a half to none at half this width
# Slightly different crops, whose errors partly cancel: scale, angle, x and y. Every other one is mirrored.
VIEWS = [
    similarity(*view)
    for view in [
        (1, 0, 0, 0), (1, 0, 0, 0), (0.97, 0.04, 0.015, 0.015), (1.03, -0.04, 0.015, -0.015),
        (1.03, 0.04, -0.015, 0.015), (0.97, -0.04, -0.015, -0.015), (0.97, -0.04, 0.015, -0.015),
        (1.03, 0.04, -0.015, 0.015),
    ]
]  # fmt: skip
# Where each part of a network's output starts, after the points. The scalars are named in `Aligner.align`.
ERRORS, VISIBLE, SCALARS, AMOUNTS = 2 * POINTS, 3 * POINTS, 4 * POINTS, 4 * POINTS + 8
UNMIRRORED = np.r_[
    np.c_[2 * MIRROR, 2 * MIRROR + 1].ravel(), ERRORS + MIRROR, VISIBLE + MIRROR, SCALARS:AMOUNTS,
    AMOUNTS + MIRRORED_AMOUNTS
]  # fmt: skip
SIGNS = np.r_[[-1, 1] * POINTS, [1] * 2 * POINTS, 1, 1, -1, 1, -1, 1, -1, 1, [1] * len(MIRRORED_AMOUNTS)]


class Aligner:
    """It may be used from several threads at once."""

    def __init__(self, large: Network, small: Network) -> None:
        self._large, self._small = (tuple(stack[:] for stack in network.stacks) for network in (large, small))
        # The scheme's labellers put points slightly to one side, which must not be mirrored with the picture.
        self.lean = large.arrays["lean"].astype(float)
        self.lean[RIGHT_PUPIL:] = 0  # they placed no pupils

    def align(
        self, frame: np.ndarray, placement: np.ndarray, view: int = 0, quick: bool = False, detail: Detail | None = None
    ) -> Alignment:
        """One pass over the face near `placement`.

        A small face gets a blend of both networks, whose errors differ, unless the pass is to be `quick`. The one
        for large faces then looks at the `detail`, if there is any.
        """
        view %= len(VIEWS)
        placement = compose(placement, VIEWS[view]) if view else placement
        crop, width, mirrored = standard_crop(frame, placement), scale_of(placement), view % 2 == 1
        values = _run(self._large if width >= LARGE_FROM else self._small, crop, mirrored)
        if width < LARGE_FROM and not quick:
            share = 0.5 if detail else min(max(width / HALF_FROM - 0.5, 0), 0.5)
            values += share * (_run(self._large, detail.crop(placement) if detail else crop, mirrored) - values)
        face, covered, yaw, tilt, roll, log_scale, x, y = values[SCALARS:AMOUNTS].tolist()
        points, errors, error = _in_frame(values, placement, self.lean)
        return Alignment(
            points, compose(placement, similarity(math.exp(log_scale), roll, x, y)), errors, values[VISIBLE:SCALARS],
            error, face, covered, yaw, tilt, values[AMOUNTS:], crop,
        )  # fmt: skip

    def averaged(self, frame: np.ndarray, placement: np.ndarray, views: int) -> Alignment:
        """The mean of several views."""
        passes = [self.align(frame, placement, view) for view in range(views)]
        names = [name for name in Alignment._fields if name != "crop"]
        means: dict[str, Any] = {name: sum(getattr(one, name) for one in passes) / views for name in names}
        return passes[0]._replace(**means)


@kernel
def _run(stacks: tuple, crop: np.ndarray, mirrored: bool) -> np.ndarray:
    """The outputs for the crop as it is, though the network may have seen it in a mirror."""
    outputs, values = outputs_of(stacks, as_maps(crop, mirrored)), np.empty(len(SIGNS))
    for i in range(len(values)):
        value = SIGNS[i] * outputs[UNMIRRORED[i]] if mirrored else outputs[i]
        values[i] = (
            value if not ERRORS <= i < SCALARS else math.exp(value) if i < VISIBLE else 1 / (1 + math.exp(-value))
        )
    return values


@kernel
def _in_frame(values: np.ndarray, placement: np.ndarray, lean: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The points and their errors in frame pixels, and the visible ones' mean error in face widths."""
    points, errors, total, seen = np.empty((POINTS, 2)), np.empty(POINTS), 0.0, 0.0
    for i in range(POINTS):
        points[i, 0], points[i, 1] = values[2 * i] + lean[i, 0], values[2 * i + 1] + lean[i, 1]
        errors[i] = scale_of(placement) * values[ERRORS + i]
        total, seen = total + values[ERRORS + i] * values[VISIBLE + i], seen + values[VISIBLE + i]
    return transform(placement, points), errors, total / seen


@cache
def shipped_aligner() -> Aligner:
    return Aligner(load_network(MODELS / "aligner-large.npz"), load_network(MODELS / "aligner-small.npz"))
