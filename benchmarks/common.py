"""What the benchmarks share. Import it before numpy, so that every figure is for one thread."""

import json
import os
import subprocess
from itertools import islice
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import cv2

from tracker.pipeline.warmup import warm_up
from tracker.sources.address import Address

RIVALS_PYTHON = "3.12"  # the last for which MediaPipe has its FaceMesh
PACKAGES = {"landmarker": "mediapipe==1.5.0", "facemesh": "mediapipe==0.10.21", "dlib": "dlib-bin==20.0.1.post1"}


def prepare():
    cv2.setNumThreads(1)
    warm_up()


def run_rival(name, videos, model, frames):
    """For each video, the CPU time and the answer of each frame."""
    command = [
        "uv",
        "run",
        "-q",
        "--no-project",
        "--isolated",
        "--python",
        RIVALS_PYTHON,
        "--with",
        f"{PACKAGES[name.removesuffix('-images')]},av,numpy",
    ]
    command += [Path(__file__).with_name("rival.py"), name, *videos, f"--model={model}", f"--frames={frames}"]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{name} failed: {done.stderr[-800:]}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def grey_frames(video, count=None):
    with Address.parse(video).open() as source:
        for frame in islice(source, count):
            yield frame.grey


def resident_mb(process="self"):
    """Linux only."""
    return int(Path(f"/proc/{process}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20
