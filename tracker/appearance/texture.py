"""Lifting a face's texture off a picture, for training and for learning while tracking."""

from typing import NamedTuple

import numpy as np

from tracker.core.jit import kernel
from tracker.fitting.reduce import reduce_region
from tracker.model.geometry import bounds, fit_similarity, invert, reduction, scale_of, transform
from tracker.model.mesh import Canvas

BORDER = 3  # reduced pixels around the mesh, for cubic interpolation
CUBIC_FROM = 1.2  # texels a pixel, from which bilinear interpolation would blur noticeably


class Cutting(NamedTuple):
    """The pixels around a face, reduced by a whole factor."""

    pixels: np.ndarray
    vertices: np.ndarray  # of the mesh, in those pixels
    width: float  # of the face, in those pixels
    factor: int

    def on(self, canvas: Canvas) -> np.ndarray:
        """Its float32 texture."""
        return canvas.sample(self.pixels, self.vertices, self.factor == 1 and canvas.width > CUBIC_FROM * self.width)


def cutting(picture: np.ndarray, placement: np.ndarray, shape: np.ndarray, texels: float) -> Cutting:
    """Of the face with these vertices in face units, reduced toward `texels` pixels wide."""
    width = scale_of(placement)
    factor = max(1, int(width / texels + 0.3))
    pixels, vertices = _around(picture, transform(placement, shape), factor)
    return Cutting(pixels, vertices, width / factor, factor)


@kernel
def _around(picture: np.ndarray, vertices: np.ndarray, factor: int) -> tuple[np.ndarray, np.ndarray]:
    (low_x, right), (low_y, bottom) = bounds(vertices, 0), bounds(vertices, 1)
    left, top = int(low_x) - BORDER * factor, int(low_y) - BORDER * factor
    width, height = int((right - left) / factor) + BORDER, int((bottom - top) / factor) + BORDER
    return reduce_region(picture, left, top, width, height, factor), transform(reduction(factor, left, top), vertices)


def texture_of(picture: np.ndarray, points: np.ndarray, canvas: Canvas) -> np.ndarray:
    """The float32 texture of the face at `points` in a grey picture, without aliasing."""
    placement = fit_similarity(canvas.mesh.reference, points)
    shape = canvas.mesh.vertices(transform(invert(placement), points))
    return cutting(picture, placement, shape, canvas.width).on(canvas)
