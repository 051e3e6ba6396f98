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


@kernel
def mean_shift(before: np.ndarray, after: np.ndarray) -> tuple[float, float]:
    x = y = 0.0
    for i in range(len(before)):
        x, y = x + after[i, 0] - before[i, 0], y + after[i, 1] - before[i, 1]
    return x / len(before), y / len(before)


@kernel
def pulled(
    fitted: np.ndarray, aligned: np.ndarray, groups: np.ndarray, usual: float, whole: float, part: float
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The fit, moved a `usual` share of the way to the aligner's points, and further where those are a surprise.

    Also returns each point's surprise, and whether it is total. It runs from 0 to 1, with how far the point's group
    is off, against a distance for the `whole` or for a `part`.
    """
    distances, sizes = np.zeros(groups.max() + 1), np.zeros(groups.max() + 1)
    for i in range(len(fitted)):
        sizes[groups[i]] += 1
        distances[groups[i]] += np.sqrt((fitted[i, 0] - aligned[i, 0]) ** 2 + (fitted[i, 1] - aligned[i, 1]) ** 2)
    points, surprise, overall = np.empty_like(fitted), np.empty(len(fitted)), distances.sum() / len(fitted) / whole
    for i in range(len(fitted)):
        own = distances[groups[i]] / sizes[groups[i]] / part if groups[i] else 0.0
        surprise[i] = min(max(overall, own), 1) ** 2
        for axis in range(2):
            points[i, axis] = fitted[i, axis] + (usual + (1 - usual) * surprise[i]) * (
                aligned[i, axis] - fitted[i, axis]
            )
    return points, surprise, overall >= 1


@kernel
def hide(hidden: np.ndarray, before: np.ndarray, after: np.ndarray, surprise: np.ndarray) -> None:
    """Add a correction to what is `hidden`, but for its share that was a surprise."""
    for i in range(len(hidden)):
        for axis in range(2):
            hidden[i, axis] += (1 - surprise[i]) * (before[i, axis] - after[i, axis])


@kernel
def uncross(points: np.ndarray, pairs: np.ndarray, placement: np.ndarray) -> None:
    """Where an upper lip or lid has passed below the lower one, make the two meet."""
    for upper, lower in pairs:
        down = placement[0, 1] * (points[lower, 0] - points[upper, 0]) + placement[1, 1] * (
            points[lower, 1] - points[upper, 1]
        )
        for axis in range(2):
            shift = min(down, 0) / 2 * placement[axis, 1] / (placement[0, 1] ** 2 + placement[1, 1] ** 2)
            points[upper, axis] += shift
            points[lower, axis] -= shift
