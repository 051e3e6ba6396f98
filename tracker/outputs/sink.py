"""The one protocol of everything that takes results, and two ways to combine such things."""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Protocol

from tracker.core.results import Result
from tracker.sources.base import Frame

BACKLOG = 4  # frames that may wait for a background sink; then tracking waits too, so that none is lost


class Sink(Protocol):
    """Both methods raise `OutputError`."""

    def write(self, frame: Frame, result: Result) -> None: ...

    def close(self, complete: bool) -> None:
        """Called once. `complete` is False if the run failed or was stopped early."""


class Fanout:
    """Several sinks as one."""

    def __init__(self, sinks: Iterable[Sink]) -> None:
        self._sinks = list(sinks)

    def write(self, frame: Frame, result: Result) -> None:
        for sink in self._sinks:
            sink.write(frame, result)

    def close(self, complete: bool) -> None:
        """Every sink is closed, even if one fails."""
        with ExitStack() as stack:
            for sink in self._sinks:
                stack.callback(sink.close, complete)


class Background:
    """A sink that encodes pictures, on a thread of its own. Its fault is raised by a later call."""

    def __init__(self, sink: Sink) -> None:
        self._sink, self._thread = sink, ThreadPoolExecutor(1, "encoder")
        self._pending: deque[Future[None]] = deque()
        self._failed = False

    def write(self, frame: Frame, result: Result) -> None:
        picture = frame.colour()  # here, because a source's converter serves one thread
        self._pending.append(self._thread.submit(self._write, frame._replace(colour=lambda: picture), result))
        while self._pending and (self._pending[0].done() or len(self._pending) > BACKLOG):
            self._pending.popleft().result()

    def _write(self, frame: Frame, result: Result) -> None:
        if not self._failed:  # a file must not go on past a gap
            self._failed = True
            self._sink.write(frame, result)
            self._failed = False

    def close(self, complete: bool) -> None:
        self._thread.shutdown()
        self._sink.close(complete and not self._failed)
        for write in self._pending:
            write.result()
