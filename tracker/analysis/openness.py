"""How open the eyes and the mouth are, scaled to the person. Gaps are in face widths."""

import math

import numpy as np

from tracker.core.jit import inner
from tracker.core.observation import Reading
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


def memory() -> np.ndarray:
    """Each eye's open gap and the seconds for which it has been open, then the lips' least and greatest gap."""
    return np.array([(EYE_OPEN, 0.0), (EYE_OPEN, 0.0), (MOUTH_SHUT, MOUTH_OPEN)])


@inner
def gaps_of(points: np.ndarray, placement: np.ndarray, reading: Reading) -> tuple[float, float, float]:
    """As they are read; but the lips' as it is drawn, which is steadier, unless the fitter runs bare and is far off."""
    read, doubt, drawn = reading.gaps, 2 * reading.gap_errors[2], parts.gap(parts.MOUTH, points, placement)
    return read[0], read[1], min(max(drawn, read[2] - doubt), read[2] + doubt)


@inner
def openness_of(
    gaps: tuple[float, float, float], legible: np.ndarray, interval: float, memory: np.ndarray
) -> tuple[float, float, float]:
    """Of the right eye, the left eye and the mouth: 0 shut to 1 open, or NaN for one that is not legible."""
    return (
        _eye(gaps[0], memory[0], interval) if legible[0] else math.nan,
        _eye(gaps[1], memory[1], interval) if legible[1] else math.nan,
        _mouth(max(gaps[2], 0.0), memory[2], interval) if legible[2] else math.nan,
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
