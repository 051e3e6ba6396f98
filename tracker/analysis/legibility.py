"""Which of a face's parts can be told: the right eye, the left eye and the mouth. The others get no values.

Errors are those that the close-ups expect of a part's gap, in face widths.
"""

import math

import numpy as np

from tracker.analysis.openness import HALF_OPEN
from tracker.core.jit import inner
from tracker.core.observation import Reading
from tracker.networks.parts import HIDDEN

CLEAR = 0.9  # the chance of being seen from which a part that was hidden returns
CLEAR_TIME = 0.09  # seconds for which it must be clear before it returns, so that dark glasses never flicker
MOST_ERRORS = 0.0135, 0.0135, 0.05  # from which each part is too small, dark or blurred to tell
ERROR_TIME = 0.25  # seconds over which an error is averaged: it is high for a moment in the middle of a blink
PROFILE_ERROR = 0.009  # that is forgiven in full profile, where it is mostly that of the labels
DOUBTFUL = 0.009  # the error from which an eye counts only while it is surely open, so that noise is no blink
SURELY_SEEN = 0.98  # the chance that it then needs: dark glasses on a small face leave some doubt
UNDECIDED = 0.0078  # the error from which a half-open eye may as well be shut or open, as behind glare


def memory() -> np.ndarray:
    """For each part, the seconds until it may return, and its mean error."""
    return np.array([np.zeros(3), np.full(3, np.inf)])


@inner
def legible_parts(reading: Reading, yaw: float, interval: float, memory: np.ndarray) -> np.ndarray:
    """(3,) of bool."""
    seen, now, waits, errors = reading.seen, reading.gap_errors, memory[0], memory[1]
    legible, gain = np.empty(3, np.bool_), 1 - math.exp(-interval / ERROR_TIME)
    for part in range(3):
        errors[part] = errors[part] + gain * (now[part] - errors[part]) if errors[part] < np.inf else now[part]
        waits[part] = CLEAR_TIME if seen[part] < (CLEAR if waits[part] > 0 else HIDDEN) else waits[part] - interval
        error = errors[part] - PROFILE_ERROR * math.sin(yaw) ** 4
        legible[part] = waits[part] <= 0 and error < MOST_ERRORS[part]
        if part < 2 and error > DOUBTFUL:
            legible[part] &= seen[part] > SURELY_SEEN and reading.gaps[part] > HALF_OPEN + error
        if part < 2 and error > UNDECIDED:
            legible[part] &= abs(reading.gaps[part] - HALF_OPEN) > error / 2
    return legible
