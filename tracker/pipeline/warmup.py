"""Loading or compiling every kernel ahead of the first frame, so that none of them stalls it.

numba compiles on one thread, so on the very first run other processes fill its cache with some of the stages.
"""

import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import numpy as np

from tracker.analysis.analyser import Analyser
from tracker.appearance.region import Region
from tracker.appearance.tuning import FACE
from tracker.core.jit import CACHE
from tracker.core.observation import Alignment, Observation, Reading, Step
from tracker.core.scheme import EXPRESSIONS, MIRRORED_AMOUNTS, POINTS
from tracker.core.settings import Settings
from tracker.detection.finder import shipped_finder
from tracker.fitting.fitters import FITTERS
from tracker.model.file import shipped_model
from tracker.model.geometry import mean_distance, similarity, transform
from tracker.networks.closeups import shipped_closeups
from tracker.tracking.aam_source import GROUPS
from tracker.tracking.filter import PointFilter
from tracker.tracking.track import Track
from tracker.tracking.tracker import Tracker

SIDE = 96
DONE = CACHE / "complete"


def is_compiled() -> bool:
    """False on the very first run, when `warm_up` takes many seconds."""
    return DONE.exists()


@cache
def warm_up() -> None:
    """Take a made-up face through every stage."""
    step, face = _made_up()
    helped = 0 if is_compiled() else min((os.cpu_count() or 1) - 1, len(STAGES) - 1)
    with ExitStack() as stack:
        for number in range(helped):
            with suppress(OSError):  # what no other process compiles, this one will
                helper = subprocess.Popen(
                    [sys.executable, "-m", __name__, str(number)], cwd=Path(__file__).parents[2],
                    stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                )  # fmt: skip
                stack.enter_context(helper)
        for stage in STAGES[helped:]:
            stage(step, face)
    for stage in STAGES[:helped]:
        stage(step, face)
    track = Track(shipped_model(), shipped_closeups())
    track.start(step, face)
    track.follow(step, shipped_finder(), lambda *_: True)
    with suppress(OSError):
        DONE.touch()


def _made_up() -> tuple[Step, Alignment]:
    frame, placement = np.random.default_rng(0).integers(0, 255, (SIDE, SIDE), np.uint8), similarity(60, 0, 48, 48)
    points, ones = transform(placement, shipped_model().mesh.reference), np.ones(POINTS)
    amounts = np.zeros(len(MIRRORED_AMOUNTS))
    return Step(frame, Settings()), Alignment(
        points, placement, ones, ones, 0.1, 9, -9, 0.0, 0.0, amounts, frame, placement
    )


def _fit(step: Step, face: Alignment) -> None:
    region = Region(shipped_model(), FACE, True, GROUPS)
    region.place(face.points)
    region.prepare(FITTERS[step.settings.algorithm])
    for _ in range(FACE.exemplars + 1):
        region.correct(step, face.points, 1.0, face.visible, clear=True)
    region.steer(region.fit(step).points)


def _measure(step: Step, face: Alignment) -> None:
    parts = np.ones(3)
    reading = Reading(face.points, face.errors, parts, parts, parts, np.zeros(len(EXPRESSIONS)), np.zeros((3, 2)))
    seen = Observation(face.points, face.placement, face.errors, None, face, reading, "", True, True, 0.0, 0, 0.0)
    Analyser().measure(0, PointFilter(face.points).update(seen, step.interval), step)


def _find_and_read(step: Step, face: Alignment) -> None:
    Tracker().update(step.frame)
    mean_distance(face.points, face.points)
    network = step._replace(settings=Settings(algorithm="network"))
    Track(shipped_model(), shipped_closeups()).start(
        network, shipped_finder().aligner.align(step.frame, face.placement)
    )


STAGES = _fit, _measure, _find_and_read

if __name__ == "__main__":
    STAGES[int(sys.argv[1])](*_made_up())
