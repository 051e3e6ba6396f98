"""A follower together with what keyframes do to it: correct it, teach it, and keep it steady."""

import math

import numpy as np

from tracker.fitting.fitters import Fit, Fitter
from tracker.model.aam import Model
from tracker.model.geometry import invert, transform
from tracker.tracking.follower import Follower
from tracker.tracking.steady import hide, mean_distance, pulled, steady
from tracker.tracking.tuning import Tuning

FAR = 0.45  # of a calibrated model's width: it knows a smaller face better than the aligner, which then only rescues it
QUIET = 0.002  # a residual's least noise, so that a perfect picture does not divide by zero


class Part:
    def __init__(self, model: Model, tuning: Tuning, learns: bool, groups: np.ndarray, points: np.ndarray) -> None:
        """`groups` numbers, from 1, the sets of points that may move by themselves, such as the mouth."""
        self.follower, self.tuning, self._groups = Follower(model, tuning, learns), tuning, groups
        self.keyframes, self.reseeded = 0, False  # whether the last keyframe found the fit astray
        self.jump_to(points)

    def jump_to(self, points: np.ndarray) -> None:
        """Start again from these points."""
        self.follower.place(points)
        self.follower.halt()
        self._fitted = False
        self.shown, self._hidden = points, np.zeros_like(points)
        self._calm, self._shape = math.inf, self.follower.personal.anchor
        self.unrest, self._settled = 0.0, False  # settled: on a calibrated model's own modes

    def fit(self, frame: np.ndarray, fitter: Fitter, shift: tuple[float, float] | None = None) -> Fit:
        """Fit, and update `unrest`: how far the part is from its last keyframe, where 1 asks for another."""
        fit, self._fitted = self.follower.fit(frame, fitter, shift), True
        self._calm = min(self._calm, fit.residual, self.tuning.calm)
        grown = math.sqrt(max(fit.residual**2 - self._calm**2, 0))
        changed = mean_distance(self._shape, fit.shape)
        self.unrest = math.hypot(grown / self.tuning.unrest, changed / self.tuning.stride)
        return fit

    def correct(self, frame: np.ndarray, fitter: Fitter, points: np.ndarray, error: float, teach: bool) -> Fit | None:
        """Pull the model toward the aligner's `points`, expected to be `error` pixels off.

        If that re-seeds the fit, the frame is fitted again, and the new fit returned.
        """
        follower, tuning, before = self.follower, self.tuning, self.follower.points
        self.keyframes += 1
        usual = max(tuning.gain * min(max(self.unrest, tuning.rest), 1), 1 / self.keyframes)
        between, surprise, self.reseeded = pulled(
            before, points, self._groups, usual, tuning.surprise * error, tuning.part_surprise * error
        )
        model = follower.personal.model
        if model.personal and follower.width < FAR * model.width:
            if self.reseeded or not self._settled:
                follower.approach(points)
                self._fitted, self._settled = False, True
        else:
            follower.place(between)
            self._settled = False
            if teach:
                follower.learn(frame)
        fit = follower.fit(frame, fitter, again=True) if self.reseeded or not self._fitted else None
        hide(self._hidden, before, follower.points, surprise)
        self._calm, self._shape = math.inf, transform(invert(follower.placement), follower.points)
        return fit

    def show(self) -> np.ndarray:
        """The points to report for the frame that was just fitted."""
        follower, tuning = self.follower, self.tuning
        noise = tuning.stillness * (follower.residual + QUIET) * follower.factor
        self.shown = steady(self.shown, follower.points, self._hidden, self._groups, noise, tuning.glide)
        return self.shown
