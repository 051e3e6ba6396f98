"""The square that an aligner sees. Training and tracking cut it with this same code."""

import math

import numpy as np

from tracker.core.jit import kernel
from tracker.fitting.reduce import reduce_region
from tracker.model.geometry import compose, reduction, scale_of, similarity
from tracker.model.warp import warped

SIZE, SPAN = 96, 1.44  # the aligners' crop: pixels and face widths a side
REDUCE_EARLY = 0.4  # reduce by 2 from 1.6 frame pixels a crop pixel: the warp alone would alias
CONTRAST_FLOOR = 2.0  # grey levels
MIDDLE, STEP = 128, 6 / 127  # in a standardised crop: the face's mean, and one level in units of its contrast
TO_CROP = similarity(SIZE / SPAN, 0, (SIZE - 1) / 2, (SIZE - 1) / 2)  # from face units


@kernel
def cut(frame: np.ndarray, placement: np.ndarray, size: int, span: float) -> np.ndarray:
    """The upright (size, size) float32 picture, `span` face widths a side, of the face at `placement`."""
    step, centre = span / size, (size - 1) / 2
    factor = max(1, int(scale_of(placement) * step + REDUCE_EARLY))
    reach = (abs(placement[0, 0]) + abs(placement[1, 0])) * span / 2 + 2 * factor
    left, top = math.floor(placement[0, 2] - reach), math.floor(placement[1, 2] - reach)
    side = math.ceil(2 * reach / factor) + 1
    to_face = np.array(((step, 0.0, -step * centre), (0.0, step, -step * centre)))
    to_region = compose(reduction(factor, left, top), compose(placement, to_face))
    return warped(reduce_region(frame, left, top, side, side, factor), to_region, size)


def standard_crop(frame: np.ndarray, placement: np.ndarray) -> np.ndarray:
    """The aligners' uint8 crop, with the face's brightness and contrast taken out."""
    return _standardised(cut(frame, placement, SIZE, SPAN))


@kernel
def as_maps(crop: np.ndarray, mirrored: bool) -> np.ndarray:
    """A standard crop as a network's input."""
    maps = np.empty((SIZE, SIZE, 1), np.float32)
    for y in range(SIZE):
        row, result = crop[y], maps[y].ravel()
        for x in range(SIZE):
            result[x] = (row[SIZE - 1 - x if mirrored else x] - np.float32(MIDDLE)) * np.float32(STEP)
    return maps


@kernel
def _standardised(crop: np.ndarray) -> np.ndarray:
    mean = spread = np.float32(0)
    share = np.float32(4 / SIZE**2)
    for y in range(SIZE // 4, SIZE - SIZE // 4):
        for x in range(SIZE // 4, SIZE - SIZE // 4):
            mean += share * crop[y, x]
    for y in range(SIZE // 4, SIZE - SIZE // 4):
        for x in range(SIZE // 4, SIZE - SIZE // 4):
            spread += share * abs(crop[y, x] - mean)
    gain, levels = np.float32(1 / ((spread + CONTRAST_FLOOR) * STEP)), np.empty((SIZE, SIZE), np.uint8)
    for y in range(SIZE):
        for x in range(SIZE):
            levels[y, x] = min(max(int((crop[y, x] - mean) * gain + np.float32(MIDDLE + 0.5)), 1), 255)
    return levels
