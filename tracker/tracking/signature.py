"""A face's look as a vector, to tell whether two faces are one person's."""

from functools import cache

import cv2
import numpy as np

from tracker.appearance.texture import texture_of
from tracker.core.observation import Alignment
from tracker.model.file import shipped_model
from tracker.model.geometry import compose, invert, transform
from tracker.model.mesh import Canvas
from tracker.networks.crop import TO_CROP

SIGNATURE_WIDTH = 27  # texels a face
DETAIL, SHADING = 0.02, 0.1  # face widths; likeness is judged between these scales


@cache
def _canvas() -> Canvas:
    return Canvas(shipped_model().mesh, SIGNATURE_WIDTH)


def signature(alignment: Alignment) -> np.ndarray:
    """The face's shape-free detail, without its lighting, as a unit vector."""
    points = transform(compose(TO_CROP, invert(alignment.crop_placement)), alignment.points)
    texture = texture_of(alignment.crop, points, _canvas())
    fine, coarse = (cv2.GaussianBlur(texture, (0, 0), scale * SIGNATURE_WIDTH) for scale in (DETAIL, SHADING))
    band = fine - coarse
    values = (band / (cv2.blur(np.abs(band), (SIGNATURE_WIDTH // 3,) * 2) + 0.5))[_canvas().inside]
    return np.asarray(values / (np.linalg.norm(values) + 1e-6))
