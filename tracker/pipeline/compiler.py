"""Compiling the kernels in a process of its own, as the compiler's memory would otherwise stay with the window."""

import os
import subprocess
import sys
from contextlib import suppress

from tracker.pipeline.warmup import is_compiled, warm_up


class Compiler:
    """It only fills the cache. Whatever it fails to compile is compiled, or reported, on first use."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self.stopped = False
        if not is_compiled():
            paths = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
            with suppress(OSError):
                self._process = subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__], env=os.environ | paths, stderr=subprocess.DEVNULL
                )

    def wait(self) -> None:
        if self._process:
            self._process.wait()

    def stop(self) -> None:
        self.stopped = True
        if self._process:
            self._process.kill()


if __name__ == "__main__":
    warm_up()
