"""Many sources, one after another or in several processes."""

import hashlib
import multiprocessing
import os
import re
import signal
import sys
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
    wait,
)
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2

from tracker.core.errors import SourceError, explained
from tracker.outputs.registry import FORMATS
from tracker.pipeline.job import Job, Outcome, run_job
from tracker.pipeline.warmup import Compiler
from tracker.sources.address import Address
from tracker.sources.folders import contents_of

POLL = 0.2  # seconds between looks at the workers' progress
# What one source's results add to its stem, and another's stem may end in: a.mp4's events are a_events.mp4's CSV.
TABLES = [one.ending.removesuffix(".csv") for one in FORMATS.values() if one.ending.endswith(".csv")]
ADDED = re.compile(rf"({'|'.join(TABLES)})(\.partial)?$")
BatchProgress = Callable[[int, int, int | None], None]  # a job's place in the list, its frames done and expected
_shared: Any = None  # in a worker: a stop flag, then each job's frames done and expected


def expanded(address: Address) -> tuple[list[Address], list[Path]]:
    """The sources that an address stands for, and the files that are left out. A folder's videos are a batch."""
    if not (address.path and address.path.is_dir()):
        return [address], []
    try:
        videos, images, left_out = contents_of(address.path)
    except SourceError:
        return [address], []  # its job reports why
    batch = [Address.parse(Path(address.name, video.name)) for video in videos]
    return batch + [address] * bool(images or not videos), left_out


def distinct_stems(addresses: Sequence[Address]) -> list[str]:
    """Stems that differ on any file system. They do not depend on the order, so a batch can be resumed."""

    def key(stem: str) -> str:
        return ADDED.sub("", unicodedata.normalize("NFC", stem).casefold())

    def choices(address: Address) -> list[str]:
        path, stem = address.path, address.stem
        digest = hashlib.sha256(os.fsencode(path or address.url or address.name)).hexdigest()[:8]
        readable = [f"{path.parent.name}_{stem}", f"{stem}_{path.suffix[1:]}"] if path else []
        return [stem, *readable, f"{stem}_{digest}"]

    options = [choices(address) for address in addresses]
    counts = Counter(key(stem) for stems in options for stem in set(stems))
    return [next((stem for stem in stems if counts[key(stem)] == 1), stems[-1]) for stems in options]


def run_batch(
    jobs: Sequence[Job], processes: int, progress: BatchProgress, stop: threading.Event
) -> Iterator[tuple[int, Outcome]]:
    """Each job's place and outcome, as it ends. Once `stop` is set, jobs that have not begun are left out."""
    if min(processes, len(jobs)) > 1:
        yield from _in_processes(jobs, min(processes, len(jobs)), progress, stop)
        return
    for place, job in enumerate(jobs):

        def report(done: int, expected: int | None, place: int = place) -> bool:
            progress(place, done, expected)
            return not stop.is_set()

        if not stop.is_set():
            yield place, run_job(job, report)


def _in_processes(
    jobs: Sequence[Job], processes: int, progress: BatchProgress, stop: threading.Event
) -> Iterator[tuple[int, Outcome]]:
    """This process works through jobs too, on a thread, while the others are still starting."""
    Compiler().wait()  # once, and not in each of them
    context = multiprocessing.get_context("spawn")
    shared = context.RawArray("q", 1 + 2 * len(jobs))
    # Long files first, so that no process is left alone with one at the end.
    waiting = sorted(range(len(jobs)), key=lambda place: _size(jobs[place]))
    _share(shared)
    idle: list[Executor] = [_process(context, shared) for _ in range(processes - 1)] + [ThreadPoolExecutor(1)]
    running: dict[Future[Outcome], tuple[int, Executor]] = {}
    try:
        while running or (waiting and not stop.is_set()):
            while idle and waiting and not stop.is_set():
                place, executor = waiting.pop(), idle.pop()
                with _interrupts_held():
                    running[executor.submit(_work, jobs[place], place)] = place, executor
            finished, _ = wait(running, POLL, FIRST_COMPLETED)
            shared[0] = stop.is_set()
            for place, _ in running.values():
                progress(place, shared[1 + 2 * place], shared[2 + 2 * place] or None)
            for future in finished:
                place, executor = running.pop(future)
                crashed = isinstance(future.exception(), BrokenExecutor)
                idle.append(_process(context, shared) if crashed else executor)
                yield place, _outcome(future, jobs[place], stop.is_set())
    finally:
        shared[0] = True
        for executor in idle + [executor for _, executor in running.values()]:
            executor.shutdown()


def _outcome(future: Future[Outcome], job: Job, stopping: bool) -> Outcome:
    if not (error := future.exception()):
        return future.result()
    if not isinstance(error, BrokenExecutor):
        return Outcome(error=f"{job.address.name}: {explained(error)}")
    return Outcome(stopped=True) if stopping else Outcome(error=f"{job.address.name}: its process died")


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A process that starts meanwhile inherits the mask, so Ctrl-C cannot strike it while it still imports."""
    if sys.platform == "win32":
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _size(job: Job) -> int:
    try:
        return job.address.path.stat().st_size if job.address.path else 2**62
    except OSError:
        return 0


def _process(context: Any, shared: Any) -> ProcessPoolExecutor:
    """A pool of one, so that a crash costs one file."""
    return ProcessPoolExecutor(1, context, _start_worker, (shared,))


def _share(shared: Any) -> None:
    global _shared
    _shared = shared


def _start_worker(shared: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent passes it on, through the stop flag
    cv2.setNumThreads(1)
    _share(shared)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(job: Job, place: int) -> Outcome:
    def report(done: int, expected: int | None) -> bool:
        _shared[1 + 2 * place], _shared[2 + 2 * place] = done, expected or 0
        return not _shared[0]

    return run_job(job, report)
