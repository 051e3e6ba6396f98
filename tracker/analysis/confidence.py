"""How far a face's points can be trusted, from 0 to 1."""

import math

import numpy as np

from tracker.core.jit import inner
from tracker.core.observation import Reading
from tracker.networks.parts import PARTS, gap

USELESS_ERROR = 0.06  # face widths of expected error at which confidence has fallen to 1/e
RESIDUAL_ERROR = 0.06  # face widths of error that a unit of the fit's residual suggests
HIDDEN_ERROR = 0.025  # that a part suggests which is hidden, and whose points are a guess
DOUBT_SHARE = 0.6  # of the worst part's expected gap error, and of the drawn gap's distance from the one that is read


@inner
def confidence_of(
    points: np.ndarray, placement: np.ndarray, reading: Reading, odds: float, error: float, residual: float
) -> float:
    """Falls with the aligner's `odds` and expected `error`, with the fit's residual, and with the worst part."""
    seen, errors, worst = reading.seen, reading.gap_errors, 0.0
    for part in range(3):
        if errors[part] < math.inf:  # else it was too small to read, which the aligner's error already tells
            doubt = DOUBT_SHARE * (errors[part] + abs(gap(PARTS[part], points, placement) - reading.gaps[part]))
            worst = max(worst, seen[part] * doubt + (1 - seen[part]) * HIDDEN_ERROR)
    squares = error**2 + (RESIDUAL_ERROR * residual) ** 2 + worst**2
    return math.exp(-squares / USELESS_ERROR**2) / (1 + math.exp(-odds))
