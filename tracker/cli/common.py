"""Options, progress bars and Ctrl-C, as the commands share them."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

from tracker.core.errors import OutputError, RaftrackError
from tracker.core.files import writing
from tracker.core.settings import ALGORITHMS, Settings
from tracker.model.aam import Model
from tracker.model.file import load_model
from tracker.pipeline.warmup import is_compiled
from tracker.tracking.tracker import check_trackable

SOURCE_HELP = "A video, an image, a folder, camera:N, a stream URL, or demo."
Algorithm = Annotated[
    str | None, typer.Option(metavar="NAME", help=f"{', '.join(ALGORITHMS)}; the first is the default.")
]
ModelFile = Annotated[Path | None, typer.Option("--model", metavar="FILE", help="A model from `train` or `calibrate`.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace results that exist.")]
MaxFrames = Annotated[int | None, typer.Option(min=1, metavar="N", help="Stop after this many frames.")]


def say(message: str) -> None:
    print(message, file=sys.stderr)


def progress_bars() -> Progress:
    """Shown only on a terminal. File names are shown as they are, never as markup."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    return Progress(
        *columns, console=Console(stderr=True), transient=True, refresh_per_second=4, disable=not sys.stderr.isatty()
    )


@contextmanager
def stop_on_interrupt() -> Iterator[threading.Event]:
    """The first Ctrl-C or SIGTERM sets the event, so that work can end in good order; a second interrupts."""
    stop = threading.Event()

    def request(*_: object) -> None:
        if stop.is_set():
            raise KeyboardInterrupt
        stop.set()

    before = {number: signal.signal(number, request) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield stop
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def as_mistake() -> Iterator[None]:
    """A value that is refused is the user's to mend."""
    try:
        yield
    except ValueError as error:
        raise RaftrackError(str(error)) from error


def settings_from(**options: Any) -> Settings:
    with as_mistake():
        return Settings(**{name: value for name, value in options.items() if value is not None})


def model_from(path: Path | None) -> Model | None:
    return check_trackable(load_model(path)) if path else None


def check_free(path: Path, overwrite: bool) -> None:
    """Fail before the work, not after it."""
    with writing(path):
        if path.is_dir():
            raise OutputError(f"{path} is a folder; name a file")
        if path.exists() and not overwrite:
            raise OutputError(f"{path} exists; use --overwrite to replace it")
        path.parent.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=path.parent).close()


def announce_compiling() -> None:
    if not is_compiled() and sys.stderr.isatty():
        say("Compiling the fitters for this computer. This happens once.")
