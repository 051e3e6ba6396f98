"""How open the eyes and the mouth are, scaled to the person. Gaps are in face widths."""

import math

import numpy as np

from tracker.core.jit import kernel
from tracker.core.observation import Observation
from tracker.core.scheme import LOWER_INNER_LIP, LOWER_LIDS, UPPER_INNER_LIP, UPPER_LIDS

EYE_OPEN = 0.058  # the gap between open lids, until the person shows otherwise
SHUT_SHARE = 0.33  # of the person's open gap, which counts as shut: the lids' points never quite meet
LEAST_EYE_OPEN = 0.03  # the least gap that counts as open, so that eyes kept shut do not come to
EYE_QUANTILE = 0.7  # the person's open gap is the one that this share of the time stays under
EYE_PACE = 0.006  # face widths a second at which that is sought: it settles in seconds, and a blink does not move it
FIRST_EYE_PACE = 0.03  # face widths, divided by the seconds seen and added to that pace, so that it starts fast
HEAD_START = 0.17  # seconds added to those seen, so that the first frames do not decide alone
MOUTH_SHUT, MOUTH_OPEN = 0.025, 0.16  # gaps between the lips, until the person shows less or more
LIP_MARGIN = 0.008  # above the person's least gap, which still counts as shut
MOUTH_TIME = 0.15  # seconds in which all but 1/e of a new least or greatest gap is taken up
SEEN = 0.4  # the least mean visibility of a part's points; below it the part has no value
UPPER = np.array([UPPER_LIDS[:2] * 3, UPPER_LIDS[2:] * 3, UPPER_INNER_LIP * 2])  # right eye, left eye, mouth
LOWER = np.array([LOWER_LIDS[:2] * 3, LOWER_LIDS[2:] * 3, LOWER_INNER_LIP * 2])


@kernel
def _gaps(points: np.ndarray, placement: np.ndarray, visible: np.ndarray) -> tuple[float, float, float]:
    """The mean downward distance from each part's upper points to its lower ones; NaN if it is hidden."""
    a, b, gaps = placement[0, 0], placement[1, 0], np.zeros(3)
    for part in range(3):
        seen, count = 0.0, UPPER.shape[1]
        for i in range(count):
            upper, lower = UPPER[part, i], LOWER[part, i]
            gaps[part] += a * (points[lower, 1] - points[upper, 1]) - b * (points[lower, 0] - points[upper, 0])
            seen += (visible[upper] + visible[lower]) / (2 * count)
        gaps[part] = gaps[part] / (count * (a * a + b * b)) if seen > SEEN else np.nan
    return gaps[0], gaps[1], gaps[2]


class Openness:
    def __init__(self) -> None:
        self._eyes_open, self._mouth_shut, self._mouth_open = [EYE_OPEN, EYE_OPEN], MOUTH_SHUT, MOUTH_OPEN
        self._seconds = 0.0

    def update(self, observation: Observation, interval: float) -> tuple[float, float, float]:
        """Of the right eye, the left eye and the mouth: 0 shut to 1 open, or NaN for one that cannot be seen."""
        right, left, lips = _gaps(observation.points, observation.placement, observation.alignment.visible)
        pace = interval * (EYE_PACE + FIRST_EYE_PACE / (self._seconds + max(HEAD_START, interval)))
        self._seconds += interval
        return self._eye(0, right, pace), self._eye(1, left, pace), self._mouth(lips, interval)

    def _eye(self, side: int, gap: float, pace: float) -> float:
        if math.isnan(gap):
            return gap
        usual = self._eyes_open[side]
        self._eyes_open[side] = max(usual + pace * (EYE_QUANTILE - (gap < usual)), LEAST_EYE_OPEN)
        return min(max((gap / usual - SHUT_SHARE) / (1 - SHUT_SHARE), 0.0), 1.0)

    def _mouth(self, gap: float, interval: float) -> float:
        if math.isnan(gap):
            return gap
        gap, gain = max(gap, 0), 1 - math.exp(-interval / MOUTH_TIME)
        share = (gap - self._mouth_shut) / (self._mouth_open - self._mouth_shut)
        self._mouth_shut += gain * min(gap + LIP_MARGIN - self._mouth_shut, 0)
        self._mouth_open += gain * max(gap - self._mouth_open, 0)
        return min(max(share, 0.0), 1.0)
