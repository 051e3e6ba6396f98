"""The recent past, for the plots, and where the face was lost, for the timeline."""

import math
from collections import deque
from time import perf_counter

import numpy as np

from tracker.core.results import Result

LENGTH = 240  # frames
FIELDS = ("fit_ms", "keyframe", "confidence", "pitch", "yaw", "roll", "right eye", "left eye", "mouth")
UNSEEN, HELD, LOST = range(3)


class History:
    """One thread adds, and another reads."""

    def __init__(self) -> None:
        self._rows, self._count = np.full((LENGTH, len(FIELDS)), np.nan), 0
        self._arrivals: deque[float] = deque(maxlen=31)
        self.marks = bytearray()  # one of UNSEEN, HELD and LOST for each frame of a file

    def add(self, result: Result, mark: bool) -> None:
        row = self._rows[self._count % LENGTH]
        row[:] = np.nan
        for face in result.faces[:1]:
            angles = map(math.degrees, face.pose[3:])
            row[:] = (
                face.fit_ms,
                face.keyframe,
                face.confidence,
                *angles,
                face.eye_open_right,
                face.eye_open_left,
                face.mouth_open,
            )
        self._count += 1
        self._arrivals.append(perf_counter())
        if mark:
            self.marks.extend(bytes(max(result.frame - len(self.marks), 0)))
            self.marks[result.frame - 1] = HELD if result.faces else LOST

    def series(self) -> dict[str, np.ndarray]:
        """Oldest first; NaN where there was no face."""
        return dict(zip(FIELDS, np.roll(self._rows, -self._count, axis=0).T, strict=True))

    def pause(self) -> None:
        self._arrivals.clear()

    def rate(self) -> float | None:
        """Frames a second, as they really arrive."""
        arrivals = self._arrivals.copy()
        return (len(arrivals) - 1) / (arrivals[-1] - arrivals[0]) if len(arrivals) > 5 else None
