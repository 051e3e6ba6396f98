"""Loading or compiling every kernel ahead of the first frame, so that none of them stalls it."""

from functools import cache

import numpy as np

from tracker.analysis.analyser import Analyser
from tracker.appearance.tuning import FACE
from tracker.core.jit import CACHE
from tracker.core.observation import Step
from tracker.core.settings import Settings
from tracker.detection.finder import shipped_finder
from tracker.model.file import shipped_model
from tracker.model.geometry import mean_distance, similarity, transform
from tracker.networks.closeups import shipped_closeups
from tracker.tracking.filter import PointFilter
from tracker.tracking.track import Track
from tracker.tracking.tracker import Tracker

SIDE = 96


def is_compiled() -> bool:
    """False on the very first run, when `warm_up` takes many seconds."""
    return any(CACHE.glob("*/pose._reported*.nbi"))


@cache
def warm_up() -> None:
    """Take a made-up face through every stage."""
    finder, model = shipped_finder(), shipped_model()
    step = Step(np.random.default_rng(0).integers(0, 255, (SIDE, SIDE), np.uint8), Settings())
    Tracker().update(step.frame)
    placement = similarity(0.7 * SIDE, 0, SIDE / 2, SIDE / 2)
    alignment = finder.aligner.align(step.frame, placement)._replace(
        points=transform(placement, model.mesh.reference), placement=placement, face=9.0, covered=-9.0, yaw=0.0
    )
    track = Track(model, shipped_closeups())
    observations = [track.start(step, alignment) for _ in range(FACE.exemplars + 1)]
    track.follow(step, finder, lambda *_: True)
    PointFilter(alignment.points).update(observations[0], step.interval)
    mean_distance(alignment.points, alignment.points)
    Analyser().measure(0, observations[0], step)
