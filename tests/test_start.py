"""What a fresh process loads, and when."""

import subprocess
import sys

COUNT_KERNELS = """
import gc, numba

def loaded():
    kernels = [one for one in gc.get_objects() if isinstance(one, numba.core.registry.CPUDispatcher)]
    return {(one.__name__, signature) for one in kernels for signature in one.signatures}
"""


def printed(code):
    return subprocess.check_output([sys.executable, "-c", code], text=True).strip()


def test_importing_runs_no_kernel():
    """One that did would be compiled before any message could say so."""
    assert (
        printed(f"{COUNT_KERNELS}\nimport tracker.api, tracker.gui.window, tracker.pipeline.batch\nprint(loaded())")
        == "set()"
    )


def test_warming_up_leaves_no_kernel_to_stall_a_frame():
    code = """
from tracker.api import ALGORITHMS, Settings, track
from tracker.pipeline.warmup import warm_up
from itertools import islice

warm_up()
before = loaded()
for algorithm in ALGORITHMS:
    assert all(result.faces for result in islice(track("demo", Settings(algorithm=algorithm, max_faces=2)), 70))
print(loaded() - before)
"""
    assert printed(COUNT_KERNELS + code) == "set()"


def test_tracking_a_video_loads_no_library_that_it_does_not_need(tmp_path):
    code = f"""
import atexit, sys
from tracker.cli import main

atexit.register(lambda: print(sys.modules.keys() & {{"scipy.linalg", "PIL", "pydantic", "matplotlib", "PySide6"}}))
sys.argv[1:] = ["track", "demo", "--max-frames", "3", "--out-dir", {str(tmp_path)!r}]
main()
"""
    assert printed(code) == "set()"
