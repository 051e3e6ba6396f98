"""Other skin and other light on a labelled face.

The photographs are mostly of light skin, lit from the front. Dark skin is not a dimmer copy of that:
eyes and teeth stay bright, brows hardly show, the lower lip may be the lighter one, and highlights stand out.
"""

import cv2
import numpy as np
from numpy.random import Generator

from tracker.model import scheme
from tracker.model.geometry import scale_of, transform
from tracker.training.networks.painting import soft_hull, stencil

CROWN = np.array([(0.5, -0.7), (0, -0.95), (-0.5, -0.7)])
NECK = np.array([(0.33, 0.95), (-0.33, 0.95)])
# Round spots on a face, by name: the landmarks whose mean is each one's centre.
SPOTS = {
    "head": [[0, 16, 27, 28]], "forehead": [[21, 22]], "brows": [[18], [19], [20], [21], [22], [23], [24], [25]],
    "sockets": [[36, 39, 39, 21], [42, 42, 45, 22]], "eyes": [[36, 39], [42, 45]],
    "lids": [[37, 37, 19], [38, 38, 20], [43, 43, 23], [44, 44, 24]],
    "bags": [[40, 41, 40, 41, 31], [46, 47, 46, 47, 35]], "cheeks": [[41, 2, 31], [46, 14, 35]],
    "ridge": [[28], [29], [29, 30], [30]], "tip": [[30, 30, 33]], "wings": [[31], [35]],
    "upper lip": [[50, 61], [51, 62], [52, 63]], "lower lip": [[56, 65], [57, 66], [58, 67]], "chin": [[8, 8, 57]],
    "hollow": [[56, 56, 56, 9], [57, 57, 57, 8], [58, 58, 58, 7]],
}  # fmt: skip
# Each spot's radius and height in face widths, and the spread of its log albedo.
RADII, HEIGHTS, TINTS = np.repeat(
    [
        (0.4, 0.5, 0), (0.25, 0.06, 0.15), (0.05, 0.008, 0.06), (0.085, -0.06, 0.14), (0.04, 0.02, 0.2),
        (0.035, 0.004, 0.16), (0.055, -0.004, 0.16), (0.11, 0.04, 0.12), (0.05, 0.03, 0.05), (0.05, 0.035, 0.1),
        (0.04, 0.025, 0.08), (0.035, 0.008, 0), (0.035, 0.014, 0), (0.08, 0.035, 0.12), (0.04, -0.01, 0.13),
    ],
    [len(centres) for centres in SPOTS.values()], axis=0,
).T  # fmt: skip
KINDS = np.repeat(range(len(SPOTS)), [len(centres) for centres in SPOTS.values()])
CENTRES = np.array([np.bincount(c, minlength=scheme.POINTS) / len(c) for centres in SPOTS.values() for c in centres])
FOREHEAD_SPOT, BROW_SPOTS = 1, KINDS == 2
UPPER_LIP, LOWER_LIP = (
    [48, 49, 50, 51, 52, 53, 54, 64, 63, 62, 61, 60],
    [54, 55, 56, 57, 58, 59, 48, 60, 67, 66, 65, 64],
)
DARK, RELIT, TINTED, PALE_BROWS = 0.22, 0.45, 0.55, 0.15  # shares of faces


class Spots:
    """The spots of one face, as Gaussians over its picture."""

    def __init__(self, points: np.ndarray, placement: np.ndarray, size: tuple[int, ...]) -> None:
        centres, radii = CENTRES @ points, RADII * scale_of(placement)
        centres[FOREHEAD_SPOT] -= 0.2 * placement[:, 1]
        self._offsets = [
            ((np.arange(size[1 - i]) - centres[:, i, None]) / radii[:, None]).astype(np.float32) for i in (0, 1)
        ]
        self._across, self._down = (np.exp(-0.5 * np.minimum(offset**2, 40)) for offset in self._offsets)

    def field(self, amounts: np.ndarray) -> np.ndarray:
        return np.asarray((self._down.T * amounts.astype(np.float32)) @ self._across)

    def slopes(self, heights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Along x and y, of the surface that they raise."""
        steepness = (-heights / RADII).astype(np.float32)
        across, down = self._across * self._offsets[0], self._down * self._offsets[1]
        return (self._down.T * steepness) @ across, (down.T * steepness) @ self._across


def recolour(image: np.ndarray, points: np.ndarray, placement: np.ndarray, random: Generator) -> np.ndarray:
    spots, picture, width = Spots(points, placement, image.shape), image.astype(np.float32), scale_of(placement)
    face = soft_hull(np.vstack([points[:17], transform(placement, CROWN)]), image.shape)
    whites = stencil(image.shape, points[scheme.RIGHT_EYE], points[scheme.LEFT_EYE], points[60:68])
    black, skin = np.percentile(image[::3, ::3][face[::3, ::3] > 0.5], (2, 60)).tolist()
    dark = random.random() < DARK and skin > 70
    if random.random() < PALE_BROWS:
        plucked = cv2.morphologyEx(picture, cv2.MORPH_CLOSE, np.ones((2 * int(0.05 * width) + 1, 3)))
        picture += (plucked - picture) * spots.field(BROW_SPOTS * random.uniform(0.3, 1)).clip(0, 0.9) * (1 - whites)
    if dark:
        body = np.maximum(face, soft_hull(np.vstack([points[3:14], transform(placement, NECK)]), image.shape))
        darkening = body * (1 - whites * random.uniform(0.4, 1)) * random.uniform(0.3, 0.72)
        picture -= np.maximum(picture - black * random.uniform(0.3, 1), 0) * darkening
    gain = np.zeros_like(picture)
    if dark or random.random() < TINTED:
        upper = random.normal(-0.05, 0.2)
        gain += spots.field(TINTS * random.standard_normal(len(SPOTS))[KINDS]) * (1 - whites)
        gain += upper * stencil(image.shape, points[UPPER_LIP])
        gain += (0.5 * upper + random.normal(0.15 if dark else 0.05, 0.2)) * stencil(image.shape, points[LOWER_LIP])
        if random.random() < (0.7 if dark else 0.2):  # a lip that is paler toward the inside, and no row of teeth
            pale = points[LOWER_LIP]
            pale[1:6] += (points[[65, 65, 66, 67, 67]] - pale[1:6]) * random.uniform(0, 0.55)
            gain += random.uniform(0.1, 0.5) * cv2.blur(stencil(image.shape, pale), (3, 3)) * (1 - whites)
    if dark or random.random() < RELIT:
        across, down = spots.slopes(HEIGHTS * random.uniform(0.5, 1.4, len(SPOTS))[KINDS])
        x, y = random.normal((0, 0.12), 0.3).tolist()  # the surface is brightest where it slopes this way
        gain += np.log(np.maximum(1 + x * across + y * down, 0.2)) * (0.4 + 0.6 * face)
        gloss = np.exp(-((across - x / 2) ** 2 + (down - y / 2) ** 2) / random.uniform(0.04, 0.3))
        picture += gloss * face * (1 - whites) * (skin * random.random() ** 2 * 0.25)
    picture *= np.exp(gain)
    brightest = float(np.percentile(picture[::3, ::3][face[::3, ::3] > 0.5], 97))
    return cv2.convertScaleAbs(picture, alpha=250 / max(brightest, 250))
