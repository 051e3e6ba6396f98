"""Still points on a still head, with no lag on a moving one."""

import math

import numpy as np

from tracker.core import scheme
from tracker.core.jit import kernel
from tracker.core.observation import Observation
from tracker.tracking import tuning

# Sets of points that are judged apart, so that speech or a blink passes while the rest stays still.
OUTLINE, BROWS, EYE_CORNERS, UPPER_LIDS, MOUTH, PUPILS = range(6)
GROUPS = np.repeat([OUTLINE, BROWS, OUTLINE, EYE_CORNERS, MOUTH, PUPILS], [17, 10, 9, 12, 20, 2])
GROUPS[scheme.UPPER_LIDS] = UPPER_LIDS
PLAIN_MOVE = 20.0  # noises, beyond which a move is followed more and more at once
FACING = np.column_stack([scheme.UPPER_LIDS + scheme.UPPER_INNER_LIP, scheme.LOWER_LIDS + scheme.LOWER_INNER_LIP])


class PointFilter:
    def __init__(self, points: np.ndarray) -> None:
        self._points, self._withheld = points.copy(), np.zeros_like(points)  # the part of corrections not yet let in

    def update(self, observation: Observation, interval: float) -> Observation:
        """The observation, with the points to report."""
        if observation.correction is not None:
            self._withheld += observation.correction
        kept = math.exp(-interval / tuning.CORRECTION_TIME)
        gains = 1 - math.exp(-interval / tuning.SETTLING_TIME), 1 - math.exp(-interval / tuning.FOLLOWING_TIME)
        _steady(self._points, observation.points, self._withheld, kept, observation.noise, gains)
        return Observation(uncrossed(self._points, observation.placement), *observation[1:])


@kernel
def _steady(
    shown: np.ndarray, observed: np.ndarray, withheld: np.ndarray, kept: float, noise: np.ndarray,
    gains: tuple[float, float],
) -> None:  # fmt: skip
    """Each group that is `shown` follows the observed points as far as its move, or the face's, stands out from noise.

    `gains` are those for a move under the noise, and for one over it.
    What is `withheld` first shrinks to the share that is `kept`.
    """
    squares, sizes, gaps = np.zeros(PUPILS + 1), np.zeros(PUPILS + 1), np.empty_like(shown)
    for i in range(len(shown)):
        sizes[GROUPS[i]] += 1
        for axis in range(2):
            withheld[i, axis] *= kept
            gaps[i, axis] = observed[i, axis] - withheld[i, axis] - shown[i, axis]
            squares[GROUPS[i]] += (gaps[i, axis] / noise[i]) ** 2
    whole = squares.sum() / len(shown)
    for i in range(len(shown)):
        square = max(whole, squares[GROUPS[i]] / sizes[GROUPS[i]])
        gain = square**2 / (1 + square**2) * (1 - (1 - gains[1]) / (1 + square / PLAIN_MOVE**2))
        for axis in range(2):
            shown[i, axis] += max(gain, gains[0]) * gaps[i, axis]


@kernel
def uncrossed(points: np.ndarray, placement: np.ndarray) -> np.ndarray:
    """With each upper lip or lid that has passed below the lower one made to meet it."""
    points, (x, y) = points.copy(), (placement[0, 1], placement[1, 1])
    for pair in range(len(FACING)):
        upper, lower = FACING[pair, 0], FACING[pair, 1]
        gap = (x * (points[lower, 0] - points[upper, 0]) + y * (points[lower, 1] - points[upper, 1])) / (x * x + y * y)
        for axis in range(2):
            points[upper, axis] += min(gap, 0) / 2 * placement[axis, 1]
            points[lower, axis] -= min(gap, 0) / 2 * placement[axis, 1]
    return points
