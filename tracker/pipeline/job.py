"""Tracking one source into its outputs."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from tracker.core.errors import OutputError, RaftrackError, SourceError, explained
from tracker.core.settings import Settings
from tracker.model.aam import Model
from tracker.outputs.files.provenance import Provenance, provenance
from tracker.outputs.files.record import ENDING, Recorded, Run, read_runs
from tracker.outputs.files.tally import damage_report
from tracker.outputs.files.writer import Writer
from tracker.outputs.registry import FORMATS, SENDERS
from tracker.outputs.sink import Background, Fanout, Sink
from tracker.pipeline.claims import check_company, is_done, sole_writer
from tracker.pipeline.loop import step
from tracker.pipeline.warmup import warm_up
from tracker.sources.address import Address
from tracker.sources.base import Source
from tracker.tracking.identities import Followed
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
    resume: bool = False  # skip the formats whose results are on record as this very job's
    targets: Mapping[str, str] = field(default_factory=dict)  # the address of each live output that is on
    follow: tuple[float, float] | Followed | None = None  # a pixel of the first frame, or a person chosen in the window


@dataclass
class Outcome:
    frames: int = 0
    tracked: int = 0  # frames with a face
    error: str | None = None
    skipped: bool = False
    stopped: bool = False  # before a file's end, on request


def run_job(job: Job, progress: Progress) -> Outcome:
    """Any fault is reported in the outcome, and leaves what was tracked so far under its partial name."""
    outcome, writers = Outcome(), list[Writer]()
    try:
        if not job.address.path:
            warm_up()  # first, since a live source's frames would pile up meanwhile
        with ExitStack() as stack:
            senders = [stack.enter_context(_sending(name, target)) for name, target in job.targets.items()]
            source = stack.enter_context(job.address.open())
            made_by = provenance(job.address, source, job.settings, job.model, job.max_frames, job.follow)
            stack.enter_context(sole_writer(job.folder, job.stem))
            writers, earlier = _claim(job, source, made_by, outcome)
            if writers:
                files = Fanout(Background(writer) if writer.saves_pictures else writer for writer in writers)
                _track(job, source, Recorded(files, writers, made_by, earlier), Fanout(senders), outcome, progress)
    except Exception as error:
        kept = [f"; the frames so far are in {writer.draft}" for writer in writers if outcome.frames and writer.begun]
        cause = str(error) if isinstance(error, RaftrackError) else f"{job.address.name}: {explained(error)}"
        outcome.error = "".join([cause, *kept[:1], *([f"; {outcome.error}"] if outcome.error else [])])
    return outcome


@contextmanager
def _sending(name: str, target: str) -> Iterator[Sink]:
    sender = SENDERS[name](target)
    try:
        yield sender
    finally:
        sender.close(complete=True)


def _claim(job: Job, source: Source, made_by: Provenance, outcome: Outcome) -> tuple[list[Writer], list[Run]]:
    """The writers whose results are still to be made, and the runs on record. Never replaces a result unasked."""
    writers = [FORMATS[name](job.folder, job.stem, job.settings, source) for name in dict.fromkeys(job.formats)]
    try:
        runs = read_runs(job.folder / f"{job.stem}{ENDING}")
    except OutputError as error:
        if not job.overwrite:
            raise OutputError(f"{error}; use --overwrite") from error
        runs = []
    if job.overwrite:
        return writers, runs
    done = [is_done(writer, runs, made_by, job.resume) for writer in writers]
    check_company(job.folder, runs, made_by)
    outcome.skipped = all(done)
    if outcome.skipped and done[0] and (damaged := done[0]["frames"]["damaged"]):
        outcome.error = damage_report(source.name, damaged)
    return [writer for writer, run in zip(writers, done, strict=True) if not run], runs


def _track(job: Job, source: Source, files: Recorded, senders: Sink, outcome: Outcome, progress: Progress) -> None:
    warm_up()
    tracker, tally = Tracker(job.settings, job.model), files.tally
    if isinstance(job.follow, Followed):
        tracker.followed = job.follow
    elif job.follow:
        tracker.choose(*job.follow)
    expected = min(filter(None, (source.length, job.max_frames)), default=None)
    try:
        for frame in islice(source, job.max_frames):
            result = step(tracker, source, frame)
            if tracker.missed:
                raise SourceError(f"{source.name}: there is no face to follow at that pixel of the first frame")
            files.write(frame, result)
            senders.write(frame, result)
            if not progress(tally.frames, expected):
                outcome.stopped = not source.live
                break
    except BaseException:
        with suppress(OutputError):
            files.close(complete=False)
        raise
    finally:
        outcome.frames, outcome.tracked = tally.frames, tally.tracked
        outcome.error = damage_report(source.name, tally.damaged, source.causes()) if tally.damaged else None
    files.close(complete=not outcome.stopped)
