"""Tracking one source into its outputs."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from tracker.core.errors import OutputError, RaftrackError, SourceError, explained
from tracker.core.settings import Settings
from tracker.model.aam import Model
from tracker.outputs.files.provenance import Provenance, provenance
from tracker.outputs.files.record import ENDING, Recorded, Run, read_runs
from tracker.outputs.files.tally import Tally, damage_report, in_brief
from tracker.outputs.files.writer import Writer
from tracker.outputs.live.group import Live
from tracker.outputs.registry import FORMATS
from tracker.outputs.sink import Background, Fanout, Sink
from tracker.pipeline.claims import check_company, is_done, sole_writer
from tracker.pipeline.loop import step
from tracker.pipeline.warmup import warm_up
from tracker.sources.address import Address
from tracker.sources.base import Frame, Source
from tracker.tracking.identities import Followed
from tracker.tracking.tracker import Tracker

LONGEST_PAUSE = 1.0  # seconds for which a file that is played waits for its next frame, so that it can be stopped
Progress = Callable[[int, int | None], bool]  # given the frames done and expected; returns False to stop


@dataclass(frozen=True)
class Job:
    address: Address
    stem: str
    folder: Path | None  # None writes no file, and plays a file to the live outputs at its own pace
    settings: Settings = field(default_factory=Settings)
    model: Model | None = None
    formats: tuple[str, ...] = ("csv",)
    max_frames: int | None = None
    overwrite: bool = False
    resume: bool = False  # skip the formats whose results are on record as this very job's
    live: Live | None = None  # whoever opened it closes it; it cannot go to another process
    follow: tuple[float, float] | Followed | None = None  # a pixel of the first frame, or a person chosen in the window


@dataclass
class Outcome:
    frames: int = 0
    tracked: int = 0  # frames with a face
    error: str | None = None
    skipped: bool = False
    stopped: bool = False  # before a file's end, on request
    found: str | None = None  # in brief; for a job that was skipped, by the run on record


def run_job(job: Job, progress: Progress) -> Outcome:
    """Any fault is reported in the outcome, and leaves what was tracked so far under its partial name."""
    outcome, writers = Outcome(), list[Writer]()
    try:
        if not job.address.path:
            warm_up()  # first, since a live source's frames would pile up meanwhile
        with ExitStack() as stack:
            source = stack.enter_context(job.address.open())
            if job.folder is None:
                tally = Tally()
                _track(job, source, tally, tally, outcome, progress)
                return outcome
            made_by = provenance(job.address, source, job.settings, job.model, job.max_frames, job.follow)
            stack.enter_context(sole_writer(job.folder, job.stem))
            writers, earlier = _claim(job, job.folder, source, made_by, outcome)
            if writers:
                files = Fanout(Background(writer) if writer.saves_pictures else writer for writer in writers)
                recorded = Recorded(files, writers, made_by, earlier)
                _track(job, source, recorded, recorded.tally, outcome, progress)
    except Exception as error:
        kept = [f"; the frames so far are in {writer.draft}" for writer in writers if outcome.frames and writer.begun]
        cause = str(error) if isinstance(error, RaftrackError) else f"{job.address.name}: {explained(error)}"
        outcome.error = "".join([cause, *kept[:1], *([f"; {outcome.error}"] if outcome.error else [])])
    return outcome


def _claim(
    job: Job, folder: Path, source: Source, made_by: Provenance, outcome: Outcome
) -> tuple[list[Writer], list[Run]]:
    """The writers whose results are still to be made, and the runs on record. Never replaces a result unasked."""
    writers = [FORMATS[name](folder, job.stem, job.settings, source) for name in dict.fromkeys(job.formats)]
    try:
        runs = read_runs(folder / f"{job.stem}{ENDING}")
    except OutputError as error:
        if not job.overwrite:
            raise OutputError(f"{error}; use --overwrite") from error
        runs = []
    if job.overwrite:
        return writers, runs
    done = [is_done(writer, runs, made_by, job.resume) for writer in writers]
    check_company(folder, runs, made_by)
    outcome.skipped = all(done)
    if outcome.skipped and (run := done[0]):
        outcome.found, damaged = in_brief(run), run["frames"]["damaged"]
        outcome.error = damage_report(source.name, damaged) if damaged else None
    return [writer for writer, run in zip(writers, done, strict=True) if not run], runs


def _paced(frames: Iterator[Frame]) -> Iterator[Frame]:
    due, last = time.monotonic(), 0.0
    for frame in frames:
        due, last = due + min(frame.timestamp - last, LONGEST_PAUSE), frame.timestamp
        time.sleep(max(due - time.monotonic(), 0))
        yield frame


def _track(job: Job, source: Source, files: Sink, tally: Tally, outcome: Outcome, progress: Progress) -> None:
    warm_up()
    tracker, frames = Tracker(job.settings, job.model), islice(source, job.max_frames)
    if job.live:
        job.live.recentre()
    if isinstance(job.follow, Followed):
        tracker.followed = job.follow
    elif job.follow:
        tracker.choose(*job.follow)
    expected = min(filter(None, (source.length, job.max_frames)), default=None)
    try:
        for frame in frames if job.folder or source.live else _paced(frames):
            result = step(tracker, source, frame)
            if tracker.missed:
                raise SourceError(f"{source.name}: there is no face to follow at that pixel of the first frame")
            if job.live:
                job.live.write(frame, result)
            files.write(frame, result)
            if not progress(tally.frames, expected):
                outcome.stopped = not source.live and job.folder is not None
                break
    except BaseException:
        with suppress(OutputError):
            files.close(complete=False)
        raise
    finally:
        outcome.frames, outcome.tracked = tally.frames, tally.tracked
        outcome.found = in_brief(tally.summary()) if tally.frames else None
        outcome.error = damage_report(source.name, tally.damaged, source.causes()) if tally.damaged else None
    files.close(complete=not outcome.stopped)
