"""How open the eyes and the mouth are, scaled to the person. Gaps are in face widths."""

import math

import numpy as np

from tracker.core.jit import inner, kernel
from tracker.core.observation import Observation
from tracker.networks import parts

EYE_OPEN = 0.05  # the gap between open lids, until the person shows otherwise
HALF_OPEN, HALF_SHARE = 0.03, 0.72  # the gap that reads 0.5 on anybody, or this share of a narrow eye's open gap
SHUT_SHARE = 0.6  # of that gap, which reads 0: the lids' points never quite meet
LEAST_EYE_OPEN = 0.026  # the least gap that can be a person's open one, so that a sleeper's eyes never come to be
EYE_QUANTILE = 0.6  # the person's open gap is the one that this share of the time stays under
EYE_PACE = 0.006  # face widths a second at which that is sought: it settles in seconds, and a blink does not move it
FIRST_EYE_PACE = 0.03  # face widths, divided by the seconds seen and added to that pace, so that it starts fast
HEAD_START = 0.17  # seconds added to those seen, so that the first frames do not decide alone
MOUTH_SHUT, MOUTH_OPEN = 0.02, 0.16  # gaps between the lips, until the person shows less or more
LIP_MARGIN = 0.008  # above the person's least gap, which still counts as shut
MOUTH_TIME = 0.15  # seconds in which all but 1/e of a new least or greatest gap is taken up


def gaps_of(observation: Observation) -> np.ndarray:
    """As they are read; but the lips' as it is drawn, which is steadier, unless the fitter runs bare and is far off."""
    reading = observation.reading
    return _gaps(observation.points, observation.placement, reading.gaps, reading.gap_errors)


@kernel
def _gaps(points: np.ndarray, placement: np.ndarray, read: np.ndarray, errors: np.ndarray) -> np.ndarray:
    gaps, drawn = read.copy(), parts.gap(parts.MOUTH, points, placement)
    gaps[2] = min(max(drawn, read[2] - 2 * errors[2]), read[2] + 2 * errors[2])
    return gaps


class Openness:
    def __init__(self) -> None:
        self._eyes = np.array([(EYE_OPEN, 0.0)] * 2)  # each one's open gap, and the seconds for which it has been open
        self._mouth = np.array([MOUTH_SHUT, MOUTH_OPEN])

    def update(self, gaps: np.ndarray, legible: np.ndarray, interval: float) -> tuple[float, float, float]:
        """Of the right eye, the left eye and the mouth: 0 shut to 1 open, or NaN for one that is not legible."""
        return _openness(gaps, legible, interval, self._eyes, self._mouth)


@kernel
def _openness(
    gaps: np.ndarray, legible: np.ndarray, interval: float, eyes: np.ndarray, mouth: np.ndarray
) -> tuple[float, float, float]:
    return (
        _eye(gaps[0], eyes[0], interval) if legible[0] else math.nan,
        _eye(gaps[1], eyes[1], interval) if legible[1] else math.nan,
        _mouth(max(gaps[2], 0.0), mouth, interval) if legible[2] else math.nan,
    )


@inner
def _eye(gap: float, learned: np.ndarray, interval: float) -> float:
    """What is shut is much the same on everybody. Only the upper half of the scale is the person's own."""
    usual, seconds = learned[0], learned[1]
    if gap > LEAST_EYE_OPEN:
        pace = interval * (EYE_PACE + FIRST_EYE_PACE / (seconds + max(HEAD_START, interval)))
        learned[0], learned[1] = max(usual + pace * (EYE_QUANTILE - (gap < usual)), LEAST_EYE_OPEN), seconds + interval
    half = min(HALF_OPEN, HALF_SHARE * usual)
    return min(max(0.5 + 0.5 * (gap - half) / (usual - half if gap > half else (1 - SHUT_SHARE) * half), 0.0), 1.0)


@inner
def _mouth(gap: float, learned: np.ndarray, interval: float) -> float:
    shut, wide, gain = learned[0], learned[1], 1 - math.exp(-interval / MOUTH_TIME)
    learned[0], learned[1] = shut + gain * min(gap + LIP_MARGIN - shut, 0), wide + gain * max(gap - wide, 0)
    return min(max((gap - shut) / (wide - shut), 0.0), 1.0)
