"""What a fresh process loads, and when."""

import ast
import subprocess
import sys

from helpers import ROOT

from tracker.core.jit import SHARED_PACKAGES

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

atexit.register(lambda: print(sys.modules.keys() & {{"torch", "matplotlib", "PySide6"}}))
sys.argv[1:] = ["track", "demo", "--max-frames", "3", "--out-dir", {str(tmp_path)!r}]
main()
"""
    assert printed(code) == "set()"


def test_a_kernel_uses_nothing_that_the_caches_name_leaves_out():
    """numba itself notices only a change to a kernel's own file."""
    files = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in ROOT.glob("tracker/**/*.py")}
    checked = 0
    for name, path in files.items():
        tree = ast.parse(path.read_text(encoding="utf-8"))
        imports = [node for node in tree.body if isinstance(node, ast.ImportFrom) and "tracker" in node.module]
        foreign = {
            one.name for node in imports if node.module.split(".")[1] not in SHARED_PACKAGES for one in node.names
        }
        for function in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
            if {"kernel", "inner", "inlined"} & {ast.unparse(one) for one in function.decorator_list}:
                used = {node.id for line in function.body for node in ast.walk(line) if isinstance(node, ast.Name)}
                assert not used & foreign, (name, function.name)
                checked += 1
    assert checked > 40
