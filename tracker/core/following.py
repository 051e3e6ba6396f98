"""Steadying one noisy number."""

import math

from tracker.core.jit import inner


@inner
def followed(shown: float, read: float, noise: float, least_gain: float) -> float:
    """A value follows its reading as far as their difference stands out from the noise."""
    ratio = ((read - shown) / noise) ** 2
    return read if math.isnan(ratio) else shown + max(ratio / (1 + ratio), least_gain) * (read - shown)
