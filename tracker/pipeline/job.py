"""Tracking one source into its outputs."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from tracker.core.errors import OutputError, RaftrackError
from tracker.core.settings import Settings
from tracker.files import writing
from tracker.model.aam import Model
from tracker.outputs.files.writer import Writer
from tracker.outputs.registry import FORMATS, SENDERS
from tracker.outputs.sink import Background, Fanout, Sink
from tracker.pipeline.loop import step
from tracker.pipeline.warmup import warm_up
from tracker.sources.address import Address
from tracker.tracking.tracker import Tracker

Progress = Callable[[int, int | None], bool]  # given the frames done and expected; returns False to stop


@dataclass(frozen=True)
class Job:
    address: Address
    stem: str
    folder: Path
    settings: Settings = field(default_factory=Settings)
    model: Model | None = None
    formats: tuple[str, ...] = ("csv",)
    max_frames: int | None = None
    overwrite: bool = False
    resume: bool = False  # skip the formats whose results exist
    targets: Mapping[str, str] = field(default_factory=dict)  # the address of each live output that is on

    def writers(self) -> list[Writer]:
        return [FORMATS[name](self.folder, self.stem, self.settings) for name in dict.fromkeys(self.formats)]


@dataclass
class Outcome:
    frames: int = 0
    tracked: int = 0  # frames with a face
    error: str | None = None
    skipped: bool = False
    stopped: bool = False  # before a file's end, on request


def _writers_needed(job: Job) -> list[Writer]:
    """Those whose results are still to be made. Raises `OutputError` rather than replace a result unasked."""
    needed = []
    for writer in job.writers():
        with writing(writer.path):
            if writer.path.exists() and job.resume:
                continue
            if writer.path.exists() and not job.overwrite:
                raise OutputError(f"{writer.path} exists; use --overwrite to replace it, or --resume to skip it")
            # A file can be tracked again, but the partial result of a live source is all there is of it.
            if writer.draft.exists() and not job.address.path and not job.overwrite:
                raise OutputError(f"{writer.draft} is left from an earlier run; move it, or use --overwrite")
        needed.append(writer)
    return needed


def run_job(job: Job, progress: Progress) -> Outcome:
    """A fault is reported in the outcome, and leaves what was tracked so far under its partial name."""
    outcome, writers = Outcome(), list[Writer]()
    try:
        writers = _writers_needed(job)
        outcome.skipped = not writers
        if writers:
            _run(job, writers, outcome, progress)
    except RaftrackError as error:
        kept = [f"; the frames so far are in {writer.draft}" for writer in writers if outcome.frames and writer.begun]
        outcome.error = "".join([str(error), *kept[:1]])
    return outcome


def _run(job: Job, writers: list[Writer], outcome: Outcome, progress: Progress) -> None:
    sinks: list[Sink] = [Background(writer) if writer.saves_pictures else writer for writer in writers]
    try:
        sinks.extend(SENDERS[name](target) for name, target in job.targets.items())
        _track(job, Fanout(sinks), outcome, progress)
    except BaseException:
        with suppress(OutputError):
            Fanout(sinks).close(complete=False)
        raise
    Fanout(sinks).close(complete=not outcome.stopped)


def _track(job: Job, sink: Sink, outcome: Outcome, progress: Progress) -> None:
    with job.address.open() as source:
        warm_up()
        tracker = Tracker(job.settings, job.model)
        expected = min(filter(None, (source.length, job.max_frames)), default=None)
        for frame in islice(source, job.max_frames):
            result = step(tracker, source, frame)
            sink.write(frame, result)
            outcome.frames, outcome.tracked = outcome.frames + 1, outcome.tracked + bool(result.faces)
            if not progress(outcome.frames, expected):
                outcome.stopped = not source.live
                break
