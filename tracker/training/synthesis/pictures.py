"""The one layout in which faces are kept for training: grey, upright, centred, and of one size."""

import cv2
import numpy as np
from numpy.random import Generator

from tracker.model.geometry import compose, invert, scale_of, similarity, transform

SIDE, UNIT = 176, 96.0  # pixels a side, and a face width
TO_PICTURE = similarity(UNIT, 0, (SIDE - 1) / 2, (SIDE - 1) / 2)
SHOULDERS = np.array([(-0.3, 1.0), (0.3, 1.0)])


def upright(image: np.ndarray, placement: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The face at `placement` in this layout, with the image's edge repeated, and a mask of where the image is."""
    matrix, factor = compose(TO_PICTURE, invert(placement)), scale_of(placement) / UNIT
    if factor > 1.2:
        image = cv2.GaussianBlur(image, (0, 0), 0.4 * (factor**2 - 1) ** 0.5)
    picture = cv2.warpAffine(image, matrix, (SIDE, SIDE), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return picture, cv2.warpAffine(np.ones_like(image), matrix, (SIDE, SIDE), flags=cv2.INTER_NEAREST)


def surrounded(
    picture: np.ndarray, known: np.ndarray, shape: np.ndarray, scene: np.ndarray, random: Generator
) -> np.ndarray:
    """With `scene` beyond a ragged margin around the face, lest a network learn the jaw from where a picture ends."""
    reach = np.abs(random.normal(0, random.uniform(0.03, 0.25), (len(shape), 1)))
    swollen = shape * (1.06 + reach / (np.linalg.norm(shape, axis=1, keepdims=True) + 0.2))
    crown = shape[17:27] * (1.2, 1) - (0, random.uniform(0.2, 0.6))
    outline = transform(TO_PICTURE, np.vstack([swollen, crown, SHOULDERS[: 2 * (random.random() < 0.6)]]))
    mask = np.zeros_like(known)
    cv2.fillConvexPoly(mask, cv2.convexHull(outline.round().astype(np.int32)), (1,))
    if random.random() < 0.5:
        mask &= cv2.dilate(known, np.ones((3, 3)))
    return blended(picture, scene, cv2.blur(mask.astype(np.float32), (2 * int(random.integers(1, 6)) + 1,) * 2))


def blended(front: np.ndarray, back: np.ndarray, share: np.ndarray) -> np.ndarray:
    """uint8: `front` where the float32 `share` is 1."""
    return cv2.blendLinear(front.clip(0, 255).astype(np.uint8), back, share, 1 - share)
