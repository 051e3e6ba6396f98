"""One face through time: a source of points, then the filter."""

from collections.abc import Callable

import numpy as np

from tracker.appearance.inside import Inside
from tracker.core.observation import Alignment, Observation, Step
from tracker.core.settings import NETWORK, Settings
from tracker.detection.finder import Finder
from tracker.model.aam import Model
from tracker.networks.closeups import CloseUps
from tracker.networks.detail import Detail
from tracker.tracking.aam_source import AamSource
from tracker.tracking.filter import PointFilter, uncrossed
from tracker.tracking.point_source import Checks, NetworkSource, PointSource


class Track:
    def __init__(self, model: Model, closeups: CloseUps) -> None:
        self._alignments = 0
        self._network = NetworkSource(closeups)
        self._bare, self._taught = AamSource(model, closeups, False), AamSource(model, closeups, True)
        self._source: PointSource = self._network
        self._raw: Observation
        self._filter: PointFilter

    def start(self, step: Step, alignment: Alignment) -> Observation:
        """Take up the face where the aligner has found it."""
        self._source = self._source_for(step.settings)
        self._raw = raw = self._source.start(step, alignment)
        self._filter = PointFilter(raw.points)
        return raw._replace(points=uncrossed(raw.points, raw.placement))

    def follow(self, step: Step, finder: Finder, same_person: Callable[[Alignment, bool], bool]) -> Observation | None:
        """Go on to the next frame. None if the face is lost, or if another person's has taken its place."""

        def align(placement: np.ndarray, detail: Detail | None) -> Alignment | None:
            # A fitter averages keyframes, and gains from their errors differing. The aligner alone would only jitter.
            self._alignments += self._source is not self._network
            return finder.check(step.frame, placement, self._raw.placement, self._alignments, detail)

        source, checks = self._source_for(step.settings), Checks(align, same_person)
        raw = (source if source is self._source else self._network).follow(step, self._raw, checks)
        if raw and source is not self._source:  # the aligner hands the face from one source to the other
            self._source, raw = source, source.start(step, raw.alignment)._replace(restarted=False)
        if not raw:
            return None
        self._raw = raw
        return self._filter.update(raw, step.interval)

    def inside(self, render: bool) -> Inside | None:
        return self._source.inside(render)

    def _source_for(self, settings: Settings) -> PointSource:
        return self._network if settings.algorithm == NETWORK else self._taught if settings.keyframes else self._bare
