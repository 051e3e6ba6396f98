"""How far a face's points can be trusted, from 0 to 1."""

import math

import numpy as np

from tracker.core.jit import kernel
from tracker.core.observation import Observation
from tracker.networks.parts import PARTS, gap

USELESS_ERROR = 0.06  # face widths of expected error at which confidence has fallen to 1/e
RESIDUAL_ERROR = 0.06  # face widths of error that a unit of the fit's residual suggests
HIDDEN_ERROR = 0.025  # that a part suggests which is hidden, and whose points are a guess
DOUBT_SHARE = 0.6  # of the worst part's expected gap error, and of the drawn gap's distance from the one that is read


def confidence(observation: Observation) -> float:
    """Falls with the aligner's doubt and expected error, with the fit's residual, and with the worst part."""
    reading, alignment = observation.reading, observation.alignment
    part = _worst_part(observation.points, observation.placement, reading.seen, reading.gaps, reading.gap_errors)
    error = math.hypot(alignment.error, RESIDUAL_ERROR * observation.residual, part)
    return math.exp(-((error / USELESS_ERROR) ** 2)) / (1 + math.exp(-alignment.face))


@kernel
def _worst_part(
    points: np.ndarray, placement: np.ndarray, seen: np.ndarray, gaps: np.ndarray, gap_errors: np.ndarray
) -> float:
    worst = 0.0
    for part in range(3):
        if gap_errors[part] < math.inf:  # else it was too small to read, which the aligner's error already tells
            doubt = DOUBT_SHARE * (gap_errors[part] + abs(gap(PARTS[part], points, placement) - gaps[part]))
            worst = max(worst, seen[part] * doubt + (1 - seen[part]) * HIDDEN_ERROR)
    return worst
