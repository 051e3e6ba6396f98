"""Recording a live source as clean video, with a CSV whose rows match its frames. No Qt."""

from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

from tracker.files import writing
from tracker.outputs.formats import Outputs
from tracker.outputs.movie import RecordingWriter
from tracker.outputs.table import TableWriter
from tracker.sources.base import Frame
from tracker.tracking.results import Result


def free_stem(folder: Path, kind: str) -> str:
    """A name, from the time, that no file in the folder has yet."""
    base = f"{kind}-{datetime.now():%Y%m%d-%H%M%S}"
    with writing(folder):
        return next(stem for n in count(1) if not any(folder.glob(f"{(stem := base if n == 1 else f'{base}-{n}')}.*")))


class Recorder:
    def __init__(self, folder: Path) -> None:
        self.outputs = Outputs((RecordingWriter, TableWriter), folder, free_stem(folder, "recording"), several=True)
        self.path = self.outputs.paths[RecordingWriter]
        self.frames, self.seconds, self._origin = 0, 0.0, 0.0

    def add(self, frame: Frame, result: Result) -> None:
        self._origin = self._origin if self.frames else result.timestamp
        self.frames, self.seconds = self.frames + 1, result.timestamp - self._origin
        self.outputs.write(frame, replace(result, frame=self.frames, timestamp=self.seconds))
