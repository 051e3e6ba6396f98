"""Showing a stored result on its source, in place of tracking it again."""

import math
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from tracker.core.errors import OutputError, explained
from tracker.core.results import Result
from tracker.core.settings import Settings
from tracker.outputs.bust import unhidden
from tracker.outputs.files.provenance import fingerprint
from tracker.outputs.files.record import ENDING, read_runs
from tracker.outputs.files.table import TableWriter
from tracker.pipeline.attendance import Attendance
from tracker.pipeline.events import Event, Notice, Reviewed
from tracker.pipeline.history import MOST, SPAN, History
from tracker.pipeline.lanes import LaneView
from tracker.pipeline.stored import ForeignTableError, Stored
from tracker.sources.address import Address
from tracker.sources.base import Frame, Source


def result_in(folder: Path, stem: str) -> Path:
    return folder / f"{stem}{TableWriter.ending}"


def result_beside(address: Address) -> Path | None:
    path = address.path and result_in(address.path.parent, address.stem)
    return path if path and path.is_file() else None


class Review:
    def __init__(self, path: Path, source: Source, frame: Frame, wanted: Callable[[], bool]) -> None:
        """Read a table for a source and one of its frames, while it is `wanted`. Raises `OutputError`."""
        self.attendance, self._person, self.views = Attendance(), -1, tuple[LaneView, ...]()
        try:
            self._table = Stored(path)
            settings, doubt = _made_by(path, source.files)
            self._camera = (settings or Settings()).camera(*frame.grey.shape)
            for result in self._table.scan(self._camera):
                self.attendance.add(result, related=not source.unrelated)
                if not wanted():
                    break
        except OSError as error:
            raise OutputError(f"cannot read {path}: {error.strerror}") from error
        if not len(self._table):
            raise OutputError(f"{path} holds no frames")
        self.described = Reviewed(path, len(self._table), settings, doubt)

    @property
    def changed(self) -> bool:
        return self._table.changed

    def show(self, frame: Frame, history: History) -> Result:
        """The frame's result, with the chosen person first. After a jump, `history` gets what led up to it."""
        if frame.number > len(self._table):
            result = Result(frame.number, frame.timestamp, (), "", math.nan)
        else:
            result = self._table.result(frame.number, self._camera)
        faces = [replace(face, visible=unhidden(face)) for face in result.faces]
        result = replace(result, faces=tuple(sorted(faces, key=lambda face: face.id != self._person)))
        if result.faces and frame.number - history.frame not in (0, 1):
            self._lead_up(result, history)
        self.views = (LaneView(result, None, 0, None),)
        return result

    def _lead_up(self, result: Result, history: History) -> None:
        earlier = []
        for number in range(result.frame - 1, max(result.frame - MOST, 0), -1):
            earlier.append(self._table.result(number, self._camera, result.faces[0].id))
            if earlier[-1].timestamp < result.timestamp - SPAN:
                break
        for one in reversed(earlier):
            history.add(one)

    def choose(self, x: float, y: float) -> None:
        for face in self.views[0].result.faces if self.views else ():
            left, top, width, height = face.box
            if 0 <= x - left <= width and -0.3 * height <= y - top <= height:
                self._person = face.id


class Reviewer:
    """Of a session: which result is to be shown. It is read on a thread of its own, while the file waits."""

    def __init__(
        self, tell: Callable[[Event], None], queue: Callable[[Callable[[], None]], None], changed: Callable[[], None]
    ) -> None:
        """`queue` runs work on the session's thread. `changed` is called there whenever `review` has changed."""
        self._tell, self._queue, self._changed = tell, queue, changed
        self.stored: Path | None = None
        self.review: Review | None = None
        self._due = self._asked = False
        self._thread: threading.Thread | None = None

    @property
    def reading(self) -> bool:
        return self._due or self._thread is not None

    def offer(self, path: Path | None, asked: bool) -> None:
        """Unless it was `asked` for, a file that is no result at all is passed over in silence."""
        self.stored, self._due, self._asked, self._thread, self.review = path, bool(path), asked, None, None
        self._changed()

    def leave(self) -> None:
        if self.review or self.reading:
            self._due, self._thread, self.review = False, None, None
            self._changed()

    def attend(self, source: Source, frame: Frame) -> bool:
        """Start to read the result if it is new or has changed. True while it is being read."""
        if self.review and self.review.changed:
            self.offer(self.stored, asked=True)
        if self._due and self.stored:
            self._thread = threading.Thread(target=self._read, args=(self.stored, source, frame), name="review")
            self._due = False
            self._thread.start()
        return self.reading

    def _read(self, path: Path, source: Source, frame: Frame) -> None:
        own = threading.current_thread()
        outcome: Review | Exception
        try:
            outcome = Review(path, source, frame, lambda: self._thread is own)
        except Exception as error:
            outcome = error
        self._queue(lambda: self._take(outcome) if self._thread is own else None)

    def _take(self, outcome: Review | Exception) -> None:
        self._thread = None
        if isinstance(outcome, Review):
            self.review = outcome
        else:
            self.stored = None
            if self._asked or not isinstance(outcome, ForeignTableError):
                self._tell(Notice(explained(outcome), error=True))
        self._changed()


def _made_by(path: Path, files: Sequence[Path]) -> tuple[Settings | None, str]:
    """The settings on record, and any reason to doubt them. A result of another source is refused."""
    try:
        run = next(run for run in read_runs(path.with_name(path.stem + ENDING)) if path.name in run["results"])
        marks, name = {run["source"]["fingerprint"], *run["results"].values()}, run["source"]["name"]  # or a recording
        settings = Settings(**{key: value for key, value in run["settings"].items() if hasattr(Settings, key)})
    except StopIteration, OutputError, KeyError, TypeError, ValueError, AttributeError:
        return None, "nothing records what made it"
    if fingerprint(files) not in marks:
        raise OutputError(f"{path} is not shown: it was made from another source, {name}")
    return settings, "" if fingerprint([path]) == run["results"][path.name] else "it has changed since it was made"
