"""A Gaussian blur for small pictures, on which OpenCV spends several times as long in setting up its own."""

import math

import numpy as np

from tracker.core.jit import inner, kernel

REACH = 2.5  # σ to each side


@kernel
def blurred(picture: np.ndarray, sigma: float) -> np.ndarray:
    """Of a float32 picture, whose edge is repeated."""
    (height, width), reach = picture.shape, math.ceil(REACH * sigma)
    taps, total = np.empty(2 * reach + 1, np.float32), np.float32(0)
    for i in range(len(taps)):
        taps[i] = math.exp(-((i - reach) ** 2) / (2 * sigma**2))
        total += taps[i]
    result, row = np.empty((height, width), np.float32), np.empty(width + 2 * reach, np.float32)
    for y in range(height):
        middle, target = row[reach : reach + width], result[y]
        middle[:], target[:] = 0, 0
        for i in range(len(taps)):
            _add(picture[min(max(y + i - reach, 0), height - 1)], taps[i] / total, middle)
        row[:reach], row[reach + width :] = middle[0], middle[-1]
        for i in range(len(taps)):
            _add(row[i:], taps[i] / total, target)
    return result


@inner
def _add(source: np.ndarray, share: np.float32, target: np.ndarray) -> None:
    for x in range(len(target)):
        target[x] += share * source[x]
