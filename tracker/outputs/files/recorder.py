"""Recording a live source as clean video, with a CSV whose rows match its frames."""

import time
from dataclasses import replace
from datetime import datetime
from itertools import count
from pathlib import Path

from tracker.core.files import writing
from tracker.core.results import Result
from tracker.core.settings import Settings
from tracker.outputs.files.movie import RecordingWriter
from tracker.outputs.files.provenance import Provenance
from tracker.outputs.files.record import Recorded
from tracker.outputs.files.table import TableWriter
from tracker.outputs.sink import Background, Fanout
from tracker.sources.base import Frame, Source


def free_stem(folder: Path, kind: str) -> str:
    """A name, from the time, that no file in the folder has yet."""
    base = f"{kind}-{datetime.now():%Y%m%d-%H%M%S}"
    with writing(folder):
        return next(stem for n in count(1) if not any(folder.glob(f"{(stem := base if n == 1 else f'{base}-{n}')}.*")))


class Recorder:
    """A `Sink` that counts frames and time from its own start. Time goes on while the source is away."""

    def __init__(self, folder: Path, source: Source, made_by: Provenance) -> None:
        stem = free_stem(folder, "recording")
        writers = [kind(folder, stem, Settings(), source) for kind in (RecordingWriter, TableWriter)]
        self._made_by, self.path = made_by, writers[0].path
        self._files = Recorded(Background(Fanout(writers)), writers, made_by)
        self.frames, self.seconds = 0, 0.0
        self._origin = self._written_at = 0.0  # the source's time at the start, and the clock's at the last frame

    def note_change(self, made_by: Provenance) -> None:
        """The settings or the model change from the next frame on."""
        change = {"frame": self.frames + 1, "settings": made_by["settings"], "models": made_by["models"]}
        self._made_by.setdefault("changes", []).append(change)

    def write(self, frame: Frame, result: Result) -> None:
        now = time.monotonic()
        if not self.frames:
            self._origin = result.timestamp
        elif result.frame == 1:  # the source is back, and its time starts anew
            self._origin = result.timestamp - (self.seconds + now - self._written_at)
        self.frames, self.seconds, self._written_at = self.frames + 1, result.timestamp - self._origin, now
        self._files.write(frame, replace(result, frame=self.frames, timestamp=self.seconds))

    def close(self, complete: bool) -> None:
        self._files.close(complete)
