"""Recording a live source as clean video, with a CSV whose rows match its frames."""

from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

from tracker.core.results import Result
from tracker.core.settings import Settings
from tracker.files import writing
from tracker.outputs.files.movie import RecordingWriter
from tracker.outputs.files.table import TableWriter
from tracker.outputs.sink import Background, Fanout
from tracker.sources.base import Frame


def free_stem(folder: Path, kind: str) -> str:
    """A name, from the time, that no file in the folder has yet."""
    base = f"{kind}-{datetime.now():%Y%m%d-%H%M%S}"
    with writing(folder):
        return next(stem for n in count(1) if not any(folder.glob(f"{(stem := base if n == 1 else f'{base}-{n}')}.*")))


class Recorder:
    """A `Sink` that counts frames and time from its own start."""

    def __init__(self, folder: Path) -> None:
        stem = free_stem(folder, "recording")
        movie, table = (kind(folder, stem, Settings()) for kind in (RecordingWriter, TableWriter))
        self._files, self.path = Background(Fanout([movie, table])), movie.path
        self.frames, self.seconds, self._origin = 0, 0.0, 0.0

    def write(self, frame: Frame, result: Result) -> None:
        self._origin = self._origin if self.frames else result.timestamp
        self.frames, self.seconds = self.frames + 1, result.timestamp - self._origin
        self._files.write(frame, replace(result, frame=self.frames, timestamp=self.seconds))

    def close(self, complete: bool) -> None:
        self._files.close(complete)
