"""How far a face's points can be trusted, from 0 to 1."""

import math

from tracker.core.observation import Observation

USELESS_ERROR = 0.06  # face widths of expected error at which confidence has fallen to 1/e
RESIDUAL_ERROR = 0.06  # face widths of error that a unit of the fit's residual suggests


def confidence(observation: Observation) -> float:
    """Falls with the aligner's doubt and expected error, and with the fit's residual."""
    error = math.hypot(observation.alignment.error, RESIDUAL_ERROR * observation.residual)
    return math.exp(-((error / USELESS_ERROR) ** 2)) / (1 + math.exp(-observation.alignment.face))
