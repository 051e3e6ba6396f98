"""Telling when the picture has cut to another shot."""

import numpy as np

from tracker.core.jit import kernel
from tracker.tracking import tuning

GRID = 14  # samples a side in a frame's thumbnail
NOISE = 25.0  # squared grey levels added to each variance, so that noise alone, on a blank picture, is no cut


class CutDetector:
    def __init__(self) -> None:
        self._thumbnail, self._correlation = np.zeros(GRID * GRID), 0.0

    def is_cut(self, frame: np.ndarray) -> bool:
        """Whether the frame is suddenly unlike the last one."""
        usual, self._correlation = self._correlation, _correlate(frame, self._thumbnail)
        return self._correlation < max(min(tuning.CUT, usual - tuning.CUT_DROP), tuning.CUT / 2)


@kernel
def _correlate(frame: np.ndarray, thumbnail: np.ndarray) -> float:
    """The frame's thumbnail with the last one's, which it then replaces."""
    (height, width), count = frame.shape, GRID * GRID
    old = new = olds = news = both = 0.0
    for i in range(count):
        before, now = thumbnail[i], 0.0
        for spot in range(4):  # spread over the cell, so that fine texture on the move does not count
            row, column = 4 * (i // GRID) + 1 + spot // 2 * 2, 4 * (i % GRID) + 1 + spot % 2 * 2
            now += frame[row * height // (4 * GRID), column * width // (4 * GRID)] / 4
        thumbnail[i] = now
        old, new, olds, news, both = (
            old + before,
            new + now,
            olds + before * before,
            news + now * now,
            both + before * now,
        )
    variances = (olds - old * old / count + NOISE * count) * (news - new * new / count + NOISE * count)
    return (both - old * new / count + NOISE * count) / np.sqrt(variances)
