"""A made-up face's way through tracking, in stages that share few kernels and so can be compiled side by side."""

import gc
import sys
from collections.abc import Iterable

import numpy as np

from tracker.analysis.analyser import Analyser
from tracker.analysis.pose import PoseEstimator
from tracker.appearance.region import pull
from tracker.appearance.region_fitter import RegionFitter
from tracker.appearance.texture import cutting
from tracker.appearance.tuning import FACE
from tracker.core.observation import Alignment, Observation, Reading, Step
from tracker.core.scheme import EXPRESSIONS, MIRRORED_AMOUNTS, POINTS
from tracker.core.settings import Settings
from tracker.detection.finder import shipped_finder
from tracker.fitting.fitters import FITTERS
from tracker.model.file import shipped_model
from tracker.model.geometry import mean_distance, similarity, transform
from tracker.networks.closeups import shipped_closeups
from tracker.networks.detail import Detail
from tracker.networks.embedder import shipped_embedder
from tracker.tracking.aam_source import GROUPS
from tracker.tracking.filter import PointFilter
from tracker.tracking.point_source import NetworkSource
from tracker.tracking.track import Track
from tracker.tracking.tracker import Tracker

SIDE = 96


def run_stages(numbers: Iterable[int]) -> None:
    step, face = _made_up()
    for number in numbers:
        STAGES[number](step, face)


def run_track() -> None:
    """For the few kernels that join the stages."""
    (step, face), track = _made_up(), Track(shipped_model(), shipped_closeups())
    track.start(step, face)
    track.follow(step, shipped_finder(), lambda *_: True)


def _made_up() -> tuple[Step, Alignment]:
    frame, placement = np.random.default_rng(0).integers(0, 255, (SIDE, SIDE), np.uint8), similarity(60, 0, 48, 48)
    points, ones = transform(placement, shipped_model().mesh.reference), np.ones(POINTS)
    amounts = np.zeros(len(MIRRORED_AMOUNTS))
    return Step(frame, Settings()), Alignment(points, placement, ones, ones, 0.1, 9.0, -9.0, 0.0, 0.0, amounts, frame)


def _placed(step: Step, face: Alignment) -> RegionFitter:
    fitter = RegionFitter(shipped_model(), FACE, True)
    fitter.place(face.points)
    fitter.prepare(FITTERS[step.settings.algorithm], None, None)
    return fitter


def _fit(step: Step, face: Alignment) -> None:
    _placed(step, face).fit(step.frame, step.interval)


def _learn(step: Step, face: Alignment) -> None:
    fitter, model = _placed(step, face), shipped_model()
    for _ in range(FACE.exemplars + 1):
        shape = fitter.place(pull(face.points, face.points, GROUPS, 1.0, 1.0, 1.0)[0])
        fitter.learn(cutting(step.frame, face.placement, model.mesh.vertices(shape), model.width))
    fitter.bend(face.points)
    mean_distance(face.points, face.points)
    Detail(face.points, face.placement).add(step.frame, face.points, face.placement, step.interval)


def _observed(face: Alignment) -> Observation:
    parts = np.ones(3)
    reading = Reading(face.points, face.errors, parts, parts, parts, np.zeros(len(EXPRESSIONS)), np.zeros((2, 2)))
    return Observation(face.points, face.placement, face.errors, None, face, reading, "", True, True, 0.0, 0, 0.0)


def _pose(step: Step, face: Alignment) -> None:
    steadied = PointFilter(face.points).update(_observed(face), step.interval)
    PoseEstimator().update(steadied, step.settings.camera(SIDE, SIDE), step.interval)


def _measure(step: Step, face: Alignment) -> None:
    Analyser().measure(0, _observed(face), step)


def _find(step: Step, face: Alignment) -> None:
    Tracker().update(step.frame)
    shipped_embedder().embed(shipped_finder().aligner.align(step.frame, face.placement))


def _read(step: Step, face: Alignment) -> None:
    NetworkSource(shipped_closeups()).start(step, face)


STAGES = _fit, _find, _pose, _read, _measure, _learn  # two cores take them in turn, and finish together

if __name__ == "__main__":
    gc.set_threshold(100_000)  # the compiler makes many objects and little garbage
    run_stages(map(int, sys.argv[1:]))
