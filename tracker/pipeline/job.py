"""Tracking one source into files."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from tracker.errors import OutputError, RaftrackError
from tracker.files import writing
from tracker.model.aam import Model
from tracker.outputs.formats import FORMATS, Outputs
from tracker.outputs.opentrack import Opentrack
from tracker.outputs.writer import partial_name
from tracker.pipeline.loop import step
from tracker.pipeline.warmup import warm_up
from tracker.sources.address import Address
from tracker.tracking.settings import Settings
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
    opentrack: str | None = None


@dataclass
class Outcome:
    frames: int = 0
    tracked: int = 0  # frames with a face
    error: str | None = None
    skipped: bool = False
    stopped: bool = False  # before a file's end, on request


def outputs_of(job: Job) -> Outputs:
    """The job's outputs that are still to be made. Raises `OutputError` rather than replace a result unasked."""
    outputs = Outputs((FORMATS[name] for name in job.formats), job.folder, job.stem, job.settings.max_faces > 1)
    for kind, path in list(outputs.paths.items()):
        with writing(path):
            if path.exists() and job.resume:
                del outputs.paths[kind]
            elif path.exists() and not job.overwrite:
                raise OutputError(f"{path} exists; use --overwrite to replace it, or --resume to skip it")
            # A file can be tracked again, but the partial result of a live source is all there is of it.
            elif (draft := partial_name(path, kind.folder)).exists() and not job.address.path and not job.overwrite:
                raise OutputError(f"{draft} is left from an earlier run; move it, or use --overwrite")
    return outputs


def run_job(job: Job, progress: Progress) -> Outcome:
    """A fault is reported in the outcome, and leaves what was tracked so far under its partial name."""
    outcome, outputs = Outcome(), None
    try:
        outputs = outputs_of(job)
        outcome.skipped = not outputs.paths
        if not outcome.skipped:
            _track(job, outputs, outcome, progress)
    except RaftrackError as error:
        kept = f"; the frames so far are in {outputs.writers[0].draft}" if outputs and outcome.frames else ""
        outcome.error = f"{error}{kept}"
    finally:
        if outputs:
            with suppress(OutputError):
                outputs.close()
    return outcome


def _track(job: Job, outputs: Outputs, outcome: Outcome, progress: Progress) -> None:
    with ExitStack() as stack:
        sender = stack.enter_context(closing(Opentrack(job.opentrack))) if job.opentrack is not None else None
        source = stack.enter_context(job.address.open())
        warm_up()
        tracker = Tracker(job.settings, job.model)
        expected = min(filter(None, (source.length, job.max_frames)), default=None)
        for frame in islice(source, job.max_frames):
            result = step(tracker, source, frame)
            outputs.write(frame, result)
            if sender:
                sender.send(result)
            outcome.frames, outcome.tracked = outcome.frames + 1, outcome.tracked + bool(result.faces)
            if not progress(outcome.frames, expected):
                outcome.stopped = not source.live
                break
    if not outcome.stopped:
        outputs.finish()
