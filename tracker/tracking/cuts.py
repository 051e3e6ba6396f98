"""Telling when the picture has cut to another shot, and how far it has drifted within one."""

import math

import numpy as np

from tracker.core.jit import inner, kernel
from tracker.tracking import tuning

GRID = 14  # samples a side in a frame's thumbnail
NOISE = 25.0  # squared grey levels added to each variance, so that noise alone, on a blank picture, is no cut


class CutDetector:
    def __init__(self) -> None:
        self._last, self._past, self._correlation = np.zeros(GRID * GRID), np.zeros(GRID * GRID), 0.0

    def update(self, frame: np.ndarray, interval: float) -> tuple[bool, float]:
        """Whether the frame is suddenly unlike the last one, and its correlation with the recent ones' mean."""
        usual, gain = self._correlation, 1 - math.exp(-interval / tuning.SCENE_TIME)
        self._correlation, steadiness = _compare(frame, self._last, self._past, gain)
        if cut := self._correlation < max(min(tuning.CUT, usual - tuning.CUT_DROP), tuning.CUT / 2):
            self._past[:] = self._last
        return cut, steadiness


@kernel
def _compare(frame: np.ndarray, last: np.ndarray, past: np.ndarray, gain: float) -> tuple[float, float]:
    """The frame's thumbnail with the `last` one, which it then replaces, and with the `past`, which it then joins."""
    (height, width), now = frame.shape, np.zeros(GRID * GRID)
    for i in range(len(now)):
        for spot in range(4):  # spread over the cell, so that fine texture on the move does not count
            row, column = 4 * (i // GRID) + 1 + spot // 2 * 2, 4 * (i % GRID) + 1 + spot % 2 * 2
            now[i] += frame[row * height // (4 * GRID), column * width // (4 * GRID)] / 4
    correlations = _correlation(now, last), _correlation(now, past)
    for i in range(len(now)):
        last[i], past[i] = now[i], past[i] + gain * (now[i] - past[i])
    return correlations


@inner
def _correlation(now: np.ndarray, before: np.ndarray) -> float:
    count, old, new, olds, news, both = len(now), 0.0, 0.0, 0.0, 0.0, 0.0
    for i in range(count):
        old, new, both = old + before[i], new + now[i], both + before[i] * now[i]
        olds, news = olds + before[i] ** 2, news + now[i] ** 2
    variances = (olds - old * old / count + NOISE * count) * (news - new * new / count + NOISE * count)
    return (both - old * new / count + NOISE * count) / math.sqrt(variances)
