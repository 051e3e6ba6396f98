"""Loading or compiling every kernel ahead of the first frame, so that none of them stalls it."""

from functools import cache

import numpy as np

from tracker.fitting.fitters import FITTERS
from tracker.jit import CACHE
from tracker.model.file import shipped_model
from tracker.model.geometry import similarity, transform
from tracker.tracking import aligner, identity, sweep
from tracker.tracking.person import Person
from tracker.tracking.pose import default_camera
from tracker.tracking.runtime import network
from tracker.tracking.settings import Settings
from tracker.tracking.track import Track
from tracker.tracking.tuning import FACE

SIDE = 96


def is_compiled() -> bool:
    """False on the very first run, when `warm_up` takes many seconds."""
    return any(CACHE.glob("*/pose.fit_head*.nbi"))


@cache
def warm_up() -> None:
    """Take a made-up face through every stage."""
    aligner.reference()  # networks first: the kernels then reuse the memory that loading them frees
    for name in ("aligner-large", "detector"):
        network(name)
    frame = np.random.default_rng(0).integers(0, 255, (SIDE, SIDE), np.uint8)
    placement, settings = similarity(0.7 * SIDE, 0, SIDE / 2, SIDE / 2), Settings(algorithm=next(iter(FITTERS)))
    identity.is_cut(frame, identity.new_thumbnail())
    list(sweep.Sweep().step(frame, 0))
    aligner.align(frame, placement)
    alignment = aligner.Alignment(transform(placement, aligner.reference()), placement, face=9, covered=-9, error=0.01)
    person = Person(0, Track(shipped_model(), alignment, learns=True))
    for _ in range(FACE.exemplars + 1):
        person.track.start(frame, alignment, settings)
    person.follow(frame, settings, cut=False)
    person.remember(frame)
    person.measure(default_camera(SIDE, SIDE), settings.algorithm)
