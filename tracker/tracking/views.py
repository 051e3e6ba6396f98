"""The appearance models of a turning head. Each has a mesh over only the points that its view shows."""

import math
from bisect import bisect

from tracker.tracking import tuning

FRONTAL = "face"
VIEWS = ("profile-right", "turned-right", FRONTAL, "turned-left", "profile-left")  # the side of the image that it faces
LIMITS = (-tuning.VIEW_LIMITS[1], -tuning.VIEW_LIMITS[0], *tuning.VIEW_LIMITS)  # yaws between them, in radians


def view_for(yaw: float, current: str | None = None) -> str:
    """The name of the shipped model for a yaw. The `current` one is kept a little past its limits."""
    near = (VIEWS[bisect(LIMITS, yaw + sign * tuning.VIEW_HYSTERESIS)] for sign in (-1, 1))
    return current if current and current in near else VIEWS[bisect(LIMITS, yaw)]


def yaws_of(view: str) -> tuple[float, float]:
    """The range that a view serves."""
    limits, place = (-math.inf, *LIMITS, math.inf), VIEWS.index(view)
    return limits[place] - tuning.VIEW_HYSTERESIS, limits[place + 1] + tuning.VIEW_HYSTERESIS
