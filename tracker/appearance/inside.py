"""What the fitter saw on the last frame, and what its model made of it, as pictures."""

from typing import NamedTuple

import numpy as np

from tracker.appearance.region_fitter import RegionFitter
from tracker.fitting.fitters import Fit
from tracker.fitting.rows import appearance_of
from tracker.model.geometry import compose, reduction, transform
from tracker.model.warp import warp_image

GREYS = 45  # grey levels a unit of contrast
RESIDUAL_GAIN = 3


class Inside(NamedTuple):
    """uint8 pictures of the downscaled region."""

    seen: np.ndarray
    drawn: np.ndarray | None
    residual: np.ndarray | None  # mid-grey is none
    factor: int
    face_width: float  # in downscaled pixels
    learned: int  # keyframes in the personal model
    capacity: int


def as_picture(values: np.ndarray) -> np.ndarray:
    """Grey levels from units of the face's contrast."""
    return (128 + GREYS * values).clip(0, 255).astype(np.uint8)


def look_inside(fitter: RegionFitter, fit: Fit, render: bool) -> Inside | None:
    """None if the fit failed. The model is only drawn if `render` is set."""
    if not np.isfinite(fit.residual):
        return None
    personal, (pixels, left, top, factor) = fitter.personal, fit.region
    drawn = residual = None
    if render:
        basis = personal.basis
        vertices = transform(compose(reduction(factor, left, top), fit.placement), fit.shape)
        texture = appearance_of(basis.textures, fit.parameters[basis.modes.shape[2] :])
        model, covered = warp_image(texture, basis.reference, vertices, basis.triangles, pixels.shape)
        drawn, residual = (
            as_picture(np.where(covered, model, 0)),
            as_picture(RESIDUAL_GAIN * covered * (pixels - model)),
        )
    learned, capacity = len(personal.exemplars), personal.tuning.exemplars
    return Inside(as_picture(pixels), drawn, residual, factor, fitter.width / factor, learned, capacity)
