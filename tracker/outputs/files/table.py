"""Our CSV: OpenFace's columns, then ours. The header and the rows come from one list."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from tracker.core.blendshapes import BLENDSHAPES
from tracker.core.results import Face, Result
from tracker.core.scheme import IBUG_POINTS
from tracker.outputs.files.writer import Writer
from tracker.sources.base import Frame


class Columns(NamedTuple):
    names: list[str]
    form: str
    values: Callable[[Result, Face], Iterable[object]]
    faceless: Callable[[Result], Iterable[object]] | None = None  # None leaves the cells empty


def _of_frame(name: str, form: str, value: Callable[[Result], object]) -> Columns:
    return Columns([name], form, lambda result, _: (value(result),), lambda result: (value(result),))


def _of_face(name: str, form: str, value: Callable[[Face], object]) -> Columns:
    return Columns([name], form, lambda _, face: (value(face),), lambda _: (0,))


SCHEMA = [
    _of_frame("frame", "%d", lambda result: result.frame),
    _of_face("face_id", "%d", lambda face: face.id),
    _of_frame("timestamp", "%.6f", lambda result: result.timestamp),
    _of_face("confidence", "%.3f", lambda face: face.confidence),
    _of_face("success", "%d", lambda _: 1),
    Columns(["pose_Tx", "pose_Ty", "pose_Tz"], "%.2f", lambda _, face: face.pose[:3]),
    Columns(["pose_Rx", "pose_Ry", "pose_Rz"], "%.4f", lambda _, face: face.pose[3:]),
    Columns([f"x_{i}" for i in range(IBUG_POINTS)], "%.3f", lambda _, face: face.points[:IBUG_POINTS, 0].tolist()),
    Columns([f"y_{i}" for i in range(IBUG_POINTS)], "%.3f", lambda _, face: face.points[:IBUG_POINTS, 1].tolist()),
    Columns(
        ["pupil_right_x", "pupil_right_y", "pupil_left_x", "pupil_left_y"],
        "%.3f",
        lambda _, face: face.points[IBUG_POINTS:].ravel().tolist(),
    ),
    Columns(
        ["eye_open_right", "eye_open_left", "mouth_open"],
        "%.3f",
        lambda _, face: (face.eye_open_right, face.eye_open_left, face.mouth_open),
    ),
    _of_frame("algorithm", "%s", lambda result: result.algorithm),
    _of_face("keyframe", "%d", lambda face: face.keyframe),
    _of_face("iterations", "%d", lambda face: face.iterations),
    _of_face("fit_ms", "%.4f", lambda face: face.fit_ms),
    _of_frame("track_ms", "%.4f", lambda result: result.track_ms),
    Columns(["box_left", "box_top", "box_width", "box_height"], "%.1f", lambda _, face: face.box),
    Columns(
        [*(f"gaze_{eye}_{axis}" for eye in "01" for axis in "xyz"), "gaze_angle_x", "gaze_angle_y"],
        "%.4f",
        lambda _, face: (*face.gaze.right, *face.gaze.left, *face.gaze.angles),
    ),
    Columns(list(BLENDSHAPES), "%.3f", lambda _, face: face.blendshapes.array.tolist()),
]
HEADER = ",".join(name for columns in SCHEMA for name in columns.names) + "\n"
ROW = ",".join(columns.form for columns in SCHEMA for _ in columns.names) + "\n"
FACELESS_ROW = ",".join(columns.form if columns.faceless else "" for columns in SCHEMA for _ in columns.names) + "\n"


def rows(result: Result) -> str:
    if not result.faces:
        return FACELESS_ROW % tuple(
            value for columns in SCHEMA if columns.faceless for value in columns.faceless(result)
        )
    text = ""
    for face in result.faces:
        values: list[object] = []
        for columns in SCHEMA:
            values += columns.values(result, face)
        text += ROW % tuple(values)
    return text.replace(",nan", ",")  # what cannot be seen has an empty cell


def _as_text(name: str) -> str:
    """A file's name as a cell that stays text: a spreadsheet takes one that starts with a sign for a formula."""
    return '"{}"'.format(("./" * name.startswith(tuple("=+-@\t\r")) + name).replace('"', '""'))


class TableWriter(Writer):
    """Each frame is one unbuffered write, so that a killed process leaves whole rows."""

    name, title, ending = "csv", "CSV, with OpenFace's columns", ".csv"

    def begin(self) -> None:
        self._file, self._size = self.draft.open("wb", buffering=0), 0

    def add(self, frame: Frame, result: Result) -> None:
        text, header = rows(result), HEADER
        if result.file is not None:
            text, header = text.replace("\n", f",{_as_text(result.file)}\n"), HEADER.replace("\n", ",file\n")
        self._append(text if self._size else header + text)

    def _append(self, text: str) -> None:
        data, done = text.encode(errors="backslashreplace"), 0
        try:
            while done < len(data):
                done += self._file.write(data[done:])
        except OSError:
            if done:  # a full disk must not leave half a row
                self._file.truncate(self._size)
            raise
        self._size += done

    def end(self) -> None:
        self._file.close()
