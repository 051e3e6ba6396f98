"""Lifting a face's texture off a picture, for training and for learning while tracking."""

import numpy as np

from tracker.fitting.reduce import reduce_region
from tracker.model.geometry import compose, fit_similarity, invert, reduction, scale_of, transform
from tracker.model.mesh import Canvas

BORDER = 3  # reduced pixels around the mesh, for cubic interpolation


def texture_of(picture: np.ndarray, points: np.ndarray, canvas: Canvas) -> np.ndarray:
    """The float32 texture of the face at `points` in a grey picture, without aliasing."""
    placement = fit_similarity(canvas.mesh.reference, points)
    return texture_at(picture, placement, canvas.mesh.vertices(transform(invert(placement), points)), canvas)


def texture_at(picture: np.ndarray, placement: np.ndarray, shape: np.ndarray, canvas: Canvas) -> np.ndarray:
    """The same, from every vertex in face units."""
    factor = max(1, int(scale_of(placement) / canvas.width + 0.3))
    vertices = transform(placement, shape)
    left, top = (int(low) - BORDER * factor for low in vertices.min(axis=0))
    right, bottom = vertices.max(axis=0)
    width, height = int((right - left) / factor) + BORDER, int((bottom - top) / factor) + BORDER
    region = reduce_region(picture, left, top, width, height, factor)
    return canvas.sample(region, transform(compose(reduction(factor, left, top), placement), shape), factor == 1)
