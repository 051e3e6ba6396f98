"""The `raftrack` command."""

import os
import sys

from tracker.core.errors import RaftrackError


def main() -> None:
    # Before numpy loads: its idle threads would spin, and every matrix here is small.
    for name in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
    try:
        from tracker.cli.app import run

        run(sys.argv[1:])
    except RaftrackError as error:
        sys.exit(f"raftrack: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
