"""Still points on a still head, with no lag on a moving one."""

import numpy as np

from tracker.jit import kernel

LEAST_GAIN = 0.06  # so that the points always settle on the fit


@kernel
def steady(
    shown: np.ndarray, fitted: np.ndarray, hidden: np.ndarray, groups: np.ndarray, noise: float, glide: float
) -> np.ndarray:
    """The next points to show. Each group follows `fitted` as far as its movement stands out from `noise`.

    `hidden` is the part of keyframe corrections not yet shown, and shrinks by `glide`.
    """
    count = groups.max() + 1
    squares, sizes = np.zeros(count), np.zeros(count)
    for i in range(len(shown)):
        sizes[groups[i]] += 1
        for axis in range(2):
            hidden[i, axis] *= glide
            squares[groups[i]] += (fitted[i, axis] + hidden[i, axis] - shown[i, axis]) ** 2
    whole = squares.sum() / len(shown)
    result = np.empty_like(shown)
    for i in range(len(shown)):
        ratio = (max(whole, squares[groups[i]] / sizes[groups[i]]) / noise**2) ** 2
        gain = max(ratio / (1 + ratio), LEAST_GAIN)
        for axis in range(2):
            result[i, axis] = shown[i, axis] + gain * (fitted[i, axis] + hidden[i, axis] - shown[i, axis])
    return result


@kernel
def mean_distance(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for i in range(len(first)):
        total += np.sqrt((first[i, 0] - second[i, 0]) ** 2 + (first[i, 1] - second[i, 1]) ** 2)
    return total / len(first)
