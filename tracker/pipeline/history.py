"""Each person's last few seconds, for the plots and the resting face."""

import math
from collections import deque
from time import perf_counter

import numpy as np

from tracker.core.blendshapes import Blendshapes
from tracker.core.results import Result

SPAN = 8.0  # seconds
MOST = 2000  # frames in them
RESTING = 0.5  # seconds of which a resting face is the median
FIELDS = (
    "frame", "time", "fit", "whole frame", "keyframe", "confidence", "pitch", "yaw", "roll", "across", "down",
    "right eye", "left eye", "mouth",
)  # fmt: skip


class History:
    """One thread adds, and another reads. It holds only frames that follow each other."""

    def __init__(self) -> None:
        self._people: dict[int, deque[tuple[tuple[float, ...], Blendshapes]]] = {}
        self._arrivals: deque[float] = deque(maxlen=31)
        self.frame, self._time = 0, 0.0  # of the latest

    def add(self, result: Result) -> None:
        """The latest frame may come again, and then replaces itself."""
        if result.frame - self.frame not in (0, 1):
            self._people = {}
        for person, rows in list(self._people.items()):
            if rows[-1][0][0] == result.frame:
                rows.pop()
            while rows and rows[0][0][1] < result.timestamp - SPAN:
                rows.popleft()
            if not rows:
                del self._people[person]
        self.frame, self._time = result.frame, result.timestamp
        for face in result.faces:
            row = (
                result.frame, result.timestamp, face.fit_ms, result.track_ms, face.keyframe, face.confidence,
                *map(math.degrees, (*face.pose[3:], *face.gaze.angles)), face.eye_open_right, face.eye_open_left,
                face.mouth_open,
            )  # fmt: skip
            self._people.setdefault(face.id, deque(maxlen=MOST)).append((row, face.blendshapes))

    def series(self, person: int | None) -> dict[str, np.ndarray]:
        """Oldest first, with `time` in seconds from the latest frame, and a row of NaN for each gap."""
        table = np.array([row for row, _ in self._rows(person)]).reshape(-1, len(FIELDS))
        table[:, 1] -= self._time
        table = np.insert(table, np.flatnonzero(np.diff(table[:, 0]) > 1) + 1, np.nan, axis=0)
        return dict(zip(FIELDS, table.T, strict=True))

    def expressions(self, person: int) -> list[Blendshapes]:
        """Of the last moment."""
        return [shapes for row, shapes in self._rows(person) if row[1] >= self._time - RESTING]

    def _rows(self, person: int | None) -> list[tuple[tuple[float, ...], Blendshapes]]:
        return [] if person is None else list(self._people.get(person, ()))

    def arrive(self) -> None:
        self._arrivals.append(perf_counter())

    def pause(self) -> None:
        self._arrivals.clear()

    def rate(self) -> float | None:
        """Frames a second, as they really arrive."""
        arrivals = self._arrivals.copy()
        return (len(arrivals) - 1) / (arrivals[-1] - arrivals[0]) if len(arrivals) > 5 else None
