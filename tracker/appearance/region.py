"""A face's region through time: fitted on every frame, and corrected and taught at keyframes."""

import math
from typing import NamedTuple

import numpy as np

from tracker.appearance.inside import Inside, look_inside
from tracker.appearance.region_fitter import RegionFitter
from tracker.appearance.texture import cutting
from tracker.appearance.tuning import DISTANT, LEAST_RESIDUAL, Tuning
from tracker.core.jit import kernel
from tracker.core.observation import Step
from tracker.fitting.fitters import Fit, Fitter
from tracker.model.aam import Model
from tracker.model.geometry import invert, mean_distance, transform


class RegionState(NamedTuple):
    points: np.ndarray  # in frame pixels
    placement: np.ndarray  # from the model's own units
    noise: float  # frame pixels of movement that may be only jitter
    residual: float  # of the last sound fit
    fit: Fit  # the latest
    novelty: float = 0.0  # how far the region is from its last keyframe, where 1 asks for another
    correction: np.ndarray | None = None  # how far a keyframe has just moved the points, but for what was a surprise
    reseeded: bool = False  # that keyframe found the fit astray


class Region:
    def __init__(self, model: Model, tuning: Tuning, learns: bool, groups: np.ndarray) -> None:
        """`groups` numbers, from 1, the sets of points that may move by themselves, such as the mouth."""
        self.model, self._tuning, self._groups = model, tuning, groups
        self._fitter, self._learns = RegionFitter(model, tuning, learns), learns
        self._fit: Fit | None = None
        self._keyframes, self._novelty = 0, 0.0
        self._floor, self._keyframe_shape = math.inf, model.mesh.reference  # the least residual since, and its shape
        self._on_own_modes = False  # a calibrated model alone describes the shape

    def place(self, points: np.ndarray) -> None:
        """Start again from these points. What has been learned is kept."""
        self._keyframe_shape = self._fitter.place(points, at_rest=True)
        self._fit, self._floor, self._novelty, self._on_own_modes = None, math.inf, 0.0, False

    def prepare(self, fitter: Fitter, factor: int | None = None, working_width: float | None = None) -> None:
        """Call before `fit` or `correct`, on each frame. See `RegionFitter.prepare`."""
        self._fitter.prepare(fitter, factor, working_width)

    def fit(self, step: Step) -> RegionState:
        fit, tuning = self._fitter.fit(step.frame, step.interval), self._tuning
        self._floor = min(self._floor, fit.residual, tuning.noise_ceiling)
        grown = math.sqrt(max(fit.residual**2 - self._floor**2, 0))
        changed = mean_distance(self._keyframe_shape, fit.shape)
        self._fit, self._novelty = fit, math.hypot(grown / tuning.novel_residual, changed / tuning.novel_shape)
        return self._state(fit)

    def steer(self, points: np.ndarray) -> None:
        """Bend the mesh to these frame points, which differ from the fit's in some parts. The next fit starts there."""
        self._fitter.bend(points)

    def correct(self, step: Step, points: np.ndarray, error: float, visible: np.ndarray, clear: bool) -> RegionState:
        """Pull the model toward the aligner's `points`, expected to be `error` pixels off.

        A `clear` view is learned. If the pull re-seeds the fit, the frame is fitted again.
        """
        fitter, tuning, before = self._fitter, self._tuning, self._fitter.points
        self._keyframes += 1
        usual = max(tuning.gain * min(max(self._novelty, tuning.resting_gain), 1), 1 / self._keyframes)
        pulled, correction, reseeded = pull(
            before, points, self._groups, usual, tuning.surprise * error, tuning.group_surprise * error
        )
        fitter.weigh(visible)
        if self.model.personal and fitter.width < DISTANT * self.model.width:
            if reseeded or not self._on_own_modes:
                fitter.approach(points)
                self._fit, self._on_own_modes = None, True
            correction[:] = 0
        else:
            shape, self._on_own_modes = fitter.place(pulled), False
            # A face that is never clear is still better known from a poor view than from none.
            if self._learns and (clear or not fitter.learned):
                fitter.learn(cutting(step.frame, fitter.placement, self.model.mesh.vertices(shape), self.model.width))
        if reseeded or not self._fit:
            self._fit = fitter.fit(step.frame, 0.0)
        self._floor, self._keyframe_shape = math.inf, transform(invert(fitter.placement), fitter.points)
        return self._state(self._fit)._replace(correction=correction, reseeded=reseeded)

    def inside(self, render: bool) -> Inside | None:
        return look_inside(self._fitter, self._fit, render) if self._fit else None

    def _state(self, fit: Fit) -> RegionState:
        fitter = self._fitter
        noise = self._tuning.jitter * (fitter.residual + LEAST_RESIDUAL) * fitter.factor
        return RegionState(fitter.points, fitter.placement, noise, fitter.residual, fit, self._novelty)


@kernel
def pull(
    fitted: np.ndarray, aligned: np.ndarray, groups: np.ndarray, usual: float, whole: float, part: float
) -> tuple[np.ndarray, np.ndarray, bool]:
    """The fit, moved a `usual` share of the way to the aligner's points, and further where those are a surprise.

    A point's surprise runs from 0 to 1 with how far its group is off, against a distance for the `whole` or for a
    `part`. Also returns the movement that was no surprise, and whether the surprise is total.
    """
    distances, sizes = np.zeros(groups.max() + 1), np.zeros(groups.max() + 1)
    for i in range(len(fitted)):
        sizes[groups[i]] += 1
        distances[groups[i]] += np.sqrt((fitted[i, 0] - aligned[i, 0]) ** 2 + (fitted[i, 1] - aligned[i, 1]) ** 2)
    points, expected, overall = np.empty_like(fitted), np.empty_like(fitted), distances.sum() / len(fitted) / whole
    for i in range(len(fitted)):
        own = distances[groups[i]] / sizes[groups[i]] / part if groups[i] else 0.0
        surprise = min(max(overall, own), 1) ** 2
        for axis in range(2):
            move = (usual + (1 - usual) * surprise) * (aligned[i, axis] - fitted[i, axis])
            points[i, axis], expected[i, axis] = fitted[i, axis] + move, (1 - surprise) * move
    return points, expected, overall >= 1
