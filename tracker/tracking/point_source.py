"""Where a track's points come from, and the simplest such source: the aligner alone."""

from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple, Protocol

import numpy as np

from tracker.appearance.inside import Inside
from tracker.core.observation import Alignment, Observation, Step
from tracker.core.settings import NETWORK
from tracker.model.geometry import mean_distance
from tracker.networks.closeups import CloseUps, Reader
from tracker.networks.detail import Detail
from tracker.tracking import tuning
from tracker.tracking.steering import refined


class Checks(NamedTuple):
    """What a source may ask of its track about the current frame."""

    # The face at or near a placement; None if it has gone.
    align: Callable[[np.ndarray, Detail | None], Alignment | None]
    same_person: Callable[[Alignment, bool], bool]  # also given whether the face has jumped or changed at once


class PointSource(Protocol):
    def start(self, step: Step, alignment: Alignment) -> Observation:
        """Take up the face where the aligner has found it."""

    def follow(self, step: Step, last: Observation, checks: Checks) -> Observation | None:
        """Go on to the next frame. None if the face is lost, or if another person's has taken its place."""

    def inside(self, render: bool) -> Inside | None:
        """What its fitter saw on the last frame, if it has one."""


class NetworkSource:
    def __init__(self, closeups: CloseUps) -> None:
        self._reader = Reader(closeups)

    def start(self, step: Step, alignment: Alignment) -> Observation:
        reading = self._reader.read(step.frame, alignment.points, alignment.placement)
        return Observation(
            refined(alignment, reading), alignment.placement, tuning.NETWORK_JITTER * alignment.errors, None, alignment,
            reading, NETWORK, keyframe=True, restarted=True, residual=0.0, iterations=0, seconds=0.0,
        )  # fmt: skip

    def follow(self, step: Step, last: Observation, checks: Checks) -> Observation | None:
        started = perf_counter()
        if step.cut or not (alignment := checks.align(last.placement, None)):
            return None
        seconds, moved = perf_counter() - started, mean_distance(alignment.points, last.points) / alignment.width
        if not checks.same_person(alignment, moved > tuning.LEAP):
            return None
        return self.start(step, alignment)._replace(restarted=False, seconds=seconds)

    def inside(self, render: bool) -> None:
        return None
