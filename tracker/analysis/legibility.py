"""Which of a face's parts can be told: the right eye, the left eye and the mouth. The others get no values."""

import numpy as np

from tracker.analysis.openness import HALF_OPEN
from tracker.core.jit import kernel
from tracker.core.observation import Reading

HIDDEN, CLEAR = (
    0.5,
    0.9,
)  # chances of being seen: under the first a part is lost at once, and it returns over the second
CLEAR_TIME = 0.09  # seconds for which it must be clear before it returns, so that dark glasses never flicker
MOST_ERRORS = 0.0135, 0.0135, 0.05  # of each gap, in face widths, from which it is too small, dark or blurred to tell
DOUBTFUL = 0.0095  # that error from which an eye counts only while it is clearly open, so that noise is no blink
ERROR_TIME = 0.25  # seconds over which that error is averaged: it is high for a moment in the middle of a blink


class Legibility:
    def __init__(self) -> None:
        self._waits, self._errors = np.zeros(3), np.full(3, np.inf)  # seconds until each may return; mean gap errors

    def update(self, reading: Reading, interval: float) -> np.ndarray:
        """(3,) of bool."""
        return _legible(reading.seen, reading.gaps, reading.gap_errors, interval, self._waits, self._errors)


@kernel
def _legible(
    seen: np.ndarray, gaps: np.ndarray, now: np.ndarray, interval: float, waits: np.ndarray, errors: np.ndarray
) -> np.ndarray:
    legible = np.empty(3, np.bool_)
    for part in range(3):
        if errors[part] < np.inf and now[part] < np.inf:
            errors[part] += (now[part] - errors[part]) * (1 - np.exp(-interval / ERROR_TIME))
        else:
            errors[part] = now[part]
        waits[part] = CLEAR_TIME if seen[part] < (CLEAR if waits[part] > 0 else HIDDEN) else waits[part] - interval
        legible[part] = waits[part] <= 0 and errors[part] < MOST_ERRORS[part]
        if part < 2 and errors[part] > DOUBTFUL:
            legible[part] &= gaps[part] - errors[part] / 2 > HALF_OPEN
    return legible
