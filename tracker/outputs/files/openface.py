"""OpenFace's own CSV, as it writes it with gaze, pose, and 2D and 3D points. As there, what is unknown is 0."""

from tracker.core.results import Result
from tracker.core.scheme import IBUG_POINTS
from tracker.outputs.files.columns import cells
from tracker.outputs.files.table import SCHEMA, Columns, TableWriter
from tracker.sources.base import Frame

_OURS = {columns.names[0]: columns for columns in SCHEMA}
MEASUREMENTS = [
    *(_OURS[first] for first in ("gaze_0_x", "pose_Tx", "pose_Rx", "x_0", "y_0")),
    Columns(
        [f"{axis}_{i}" for axis in "XYZ" for i in range(IBUG_POINTS)],
        "%.1f",
        lambda _, face: face.points_3d[:IBUG_POINTS].T.ravel().tolist(),
    ),
]
OF_VIDEO = [*(_OURS[name] for name in ("frame", "face_id", "timestamp", "confidence", "success")), *MEASUREMENTS]
OF_PHOTOGRAPH = [_OURS["face_id"]._replace(names=["face"]), _OURS["confidence"], *MEASUREMENTS]


class OpenFaceWriter(TableWriter):
    name, title, ending = "openface", "OpenFace's own CSV, with gaze and 3D points", "_openface.csv"

    def begin(self) -> None:
        super().begin()
        self._schema = OF_PHOTOGRAPH if self.source.still else OF_VIDEO
        self._row = ", ".join(columns.form for columns in self._schema for _ in columns.names) + "\n"
        self._append(", ".join(name for columns in self._schema for name in columns.names) + "\n")

    def add(self, frame: Frame, result: Result) -> None:
        for face in result.faces or [None] * (not self.source.still):
            row = self._row % tuple(value for columns in self._schema for value in cells(columns, result, face, 0))
            self._append(row.replace("nan", "0"))
