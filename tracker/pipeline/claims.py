"""Which results a job may write: never two jobs at once, and never over or beside a stranger unasked."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tracker.core.errors import OutputError
from tracker.core.files import writing
from tracker.outputs.files.provenance import Provenance, differences, fingerprint, same_source
from tracker.outputs.files.record import Run
from tracker.outputs.files.writer import Writer


@contextmanager
def sole_writer(folder: Path, stem: str) -> Iterator[None]:
    """The system lets go of the lock if the process dies."""
    path = folder / f".{stem}.raftrack.lock"
    lock = FileLock(path, timeout=0)
    with writing(folder / stem):
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
            if not path.exists():  # its holder removed it between our opening and our locking it
                lock.release()
                lock.acquire()
        except Timeout:
            raise OutputError(f"another run is writing the results named {stem} in {folder}") from None
    try:
        yield
    finally:
        # Removed while it is held, so that nobody else holds it; on Windows, where that fails, releasing removes it.
        with suppress(OSError):
            path.unlink()
        lock.release()


def is_done(writer: Writer, runs: Sequence[Run], wanted: Provenance, resume: bool) -> Run | None:
    """The run that already made this very result, or None if there is no result. Raises `OutputError` otherwise."""
    path = writer.path
    with writing(path):
        # A file can be tracked again, but the partial result of a live source is all there is of it.
        if not wanted["source"]["fingerprint"] and writer.draft.exists():
            raise OutputError(f"{writer.draft} is left from an earlier run; move it, or use --overwrite")
        if not path.exists():
            return None
        if not resume:
            raise OutputError(f"{path} exists; use --overwrite to replace it, or --resume to skip it")
        if not (run := next((run for run in runs if path.name in run["results"]), None)):
            reasons = ["nothing records what made it, as for a result of raftrack 0.2.0"]
        else:
            reasons = list(differences(run, wanted))
            reasons += ["it has changed since it was made"] * (fingerprint(writer.files()) != run["results"][path.name])
    if reasons:
        raise OutputError(f"{path} is not this run's result: {'; '.join(reasons)}. Move it, or use --overwrite")
    return run


def check_company(folder: Path, runs: Sequence[Run], wanted: Provenance) -> None:
    """Results that share a stem must share a source."""
    for run in runs:
        if not same_source(run, wanted) and (there := [name for name in run["results"] if (folder / name).exists()]):
            raise OutputError(
                f"{folder / there[0]} was made from another source, {run['source']['name']}; "
                "choose another folder, or use --overwrite"
            )
