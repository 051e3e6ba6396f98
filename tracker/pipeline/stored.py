"""Reading our CSV back as results, of this release or an earlier one. Only where each frame lies is kept in memory."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from tracker.core.blendshapes import Blendshapes
from tracker.core.errors import OutputError
from tracker.core.results import Face, Gaze, Pose, Result
from tracker.core.scheme import EXPRESSIONS, IBUG_POINTS, IDENTITY_MODES, POINTS
from tracker.core.settings import ALGORITHMS, Camera

LONGEST_LINE = 2**16  # bytes
COORDINATES = [f"{axis}_{i}" for i in range(IBUG_POINTS) for axis in "xy"]
COORDINATES += [f"pupil_{side}_{axis}" for side in ("right", "left") for axis in "xy"]
POSE = [f"pose_{kind}{axis}" for kind in "TR" for axis in "xyz"]
COUNTS = ["frame", "timestamp", "track_ms", "success", "face_id", "confidence", "keyframe", "iterations", "fit_ms"]
OPENNESS = ["eye_open_right", "eye_open_left", "mouth_open"]
LATER = [*(f"gaze_{eye}_{axis}" for eye in "01" for axis in "xyz"), *EXPRESSIONS]  # which an older table lacks
NUMBERS = [*COUNTS, *POSE, *COORDINATES, *OPENNESS, *LATER]
ENDS = np.cumsum([len(part) for part in (COUNTS, POSE, COORDINATES, OPENNESS)]).tolist()
LARGEST = 1e9  # of any number in a table
ALL_SEEN, NO_ERRORS, MEAN_HEAD = np.ones(POINTS), np.full(POINTS, np.nan), np.zeros(IDENTITY_MODES)


class ForeignTableError(OutputError):
    """A file is not one of our tables at all."""


class Stored:
    """A table has no visibility and no identity, so its faces have every point seen, and the mean head."""

    def __init__(self, path: Path) -> None:
        """Raises `OSError` and `ForeignTableError`."""
        self.path, self._stamp = path, _stamp(path)
        with path.open("rb") as file:
            names = file.readline(LONGEST_LINE).decode("utf-8-sig", "replace").rstrip().split(",")
            self._starts = array("q", [file.tell()])  # of each frame's rows, and the end of the last one's
        if missing := [name for name in (*NUMBERS[: ENDS[-1]], "algorithm") if name not in names]:
            raise ForeignTableError(f"{path} is not a result of raftrack: it has no column {missing[0]}")
        self._width, self._algorithm = len(names), names.index("algorithm")
        self._columns = [names.index(name) if name in names else -1 for name in NUMBERS]

    def __len__(self) -> int:
        return len(self._starts) - 1

    @property
    def changed(self) -> bool:
        return _stamp(self.path) != self._stamp

    def scan(self, camera: Camera) -> Iterator[Result]:
        """Every frame, once, after which `result` finds any. Raises `OutputError` at a row that is damaged."""
        with self.path.open("rb") as file:
            file.seek(self._starts[0])
            lines = iter(lambda: file.readline(LONGEST_LINE), b"")
            for _, group in groupby(lines, lambda line: line.partition(b",")[0].strip()):
                rows = list(group)
                if not rows[0].strip():
                    self._starts[-1] += sum(map(len, rows))
                    continue
                try:
                    result = self._parsed(rows, camera)
                    if result.frame != len(self) + 1:
                        raise ValueError("out of order")
                except ValueError as error:
                    raise OutputError(f"{self.path} is damaged at frame {len(self) + 1}") from error
                self._starts.append(self._starts[-1] + sum(map(len, rows)))
                yield result

    def result(self, number: int, camera: Camera, person: int | None = None) -> Result:
        """A frame from 1 to the table's length; with only one `person`, if that is given."""
        with self.path.open("rb") as file:
            file.seek(self._starts[number - 1])
            rows = file.read(self._starts[number] - self._starts[number - 1]).strip().split(b"\n")
        if person is None:
            return self._parsed(rows, camera)
        place = self._columns[COUNTS.index("face_id")]
        own = [row for row in rows if float(row.split(b",", place + 1)[place] or 0) == person]
        return self._parsed(own, camera) if own else replace(self._parsed(rows[:1], camera), faces=())

    def _parsed(self, rows: Iterable[bytes], camera: Camera) -> Result:
        faces = []
        for row in rows:
            cells = [*row.rstrip().split(b",", self._width - 1), b""]
            if len(cells) <= self._width or (algorithm := cells[self._algorithm].decode()) not in ALGORITHMS:
                raise ValueError("not a whole row")
            values = np.array([float(cells[column] or "nan") for column in self._columns])
            frame, timestamp, track_ms, success, *counts = values[: ENDS[0]].tolist()
            if not np.abs(values[: ENDS[2] if success else 3]).max() < LARGEST or np.isinf(values).any():
                raise ValueError("a number is missing")
            faces += [_face(values, counts, algorithm, camera)] if success else []
        return Result(int(frame), timestamp, tuple(faces), algorithm, track_ms)


def _face(values: np.ndarray, counts: list[float], algorithm: str, camera: Camera) -> Face:
    person, confidence, keyframe, iterations, fit_ms = counts
    right, left, mouth, *gaze = values[ENDS[2] : ENDS[3] + 6].tolist()
    if (pose := Pose(*values[ENDS[0] : ENDS[1]].tolist())).tz <= 0:
        raise ValueError("behind the camera")
    return Face(
        id=int(person), points=values[ENDS[1] : ENDS[2]].reshape(POINTS, 2), confidence=confidence, pose=pose,
        eye_open_right=right, eye_open_left=left, mouth_open=mouth, algorithm=algorithm, keyframe=bool(keyframe),
        iterations=int(iterations), fit_ms=fit_ms, visible=ALL_SEEN, errors=NO_ERRORS,
        blendshapes=Blendshapes(values[ENDS[3] + 6 :]), gaze=Gaze(tuple(gaze[:3]), tuple(gaze[3:])), identity=MEAN_HEAD,
        camera=camera,
    )  # fmt: skip


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        return (status := path.stat()).st_size, status.st_mtime_ns
    except OSError:
        return None
