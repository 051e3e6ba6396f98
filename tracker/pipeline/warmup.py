"""Loading every kernel ahead of the first frame, so that none stalls it, and compiling them on the first run."""

import os
import subprocess
import sys
from contextlib import suppress
from functools import cache

from tracker.core.jit import CACHE
from tracker.pipeline import stages

DONE = CACHE / "complete"


def is_compiled() -> bool:
    """False on the very first run, when `warm_up` takes many seconds."""
    return DONE.exists()


class Compiler:
    """Fills numba's cache from other processes: it compiles on one thread, and keeps the memory that it took.

    Whatever they fail to compile is compiled, or reported, on first use.
    """

    def __init__(self) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        self.stopped = False
        count = 0 if is_compiled() else min(os.cpu_count() or 1, len(stages.STAGES))
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        for first in range(count):
            command = [sys.executable, "-P", "-m", stages.__name__, *map(str, range(first, len(stages.STAGES), count))]
            with suppress(OSError):
                self._processes.append(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL))

    def wait(self) -> None:
        try:
            if {process.wait() for process in self._processes} == {0}:
                with suppress(OSError):
                    DONE.touch()
        except KeyboardInterrupt:
            self.stop()
            raise

    def stop(self) -> None:
        self.stopped = True
        for process in self._processes:
            process.kill()


@cache
def warm_up() -> None:
    Compiler().wait()
    stages.run_stages(range(len(stages.STAGES)))
    stages.run_track()
