"""Running a fitter on one region from frame to frame: its start, its scale and its schedule."""

import math

import numpy as np

from tracker.appearance.personal import PersonalModel
from tracker.appearance.texture import Cutting
from tracker.appearance.tuning import FIRST_RESIDUAL, HYSTERESIS, LEVEL_STEP, MAX_RESIDUAL, RELAXING, Tuning
from tracker.core.jit import kernel
from tracker.core.limits import MAX_WORKING_WIDTH, MIN_WORKING_WIDTH
from tracker.core.observation import USUAL_INTERVAL
from tracker.fitting.basis import SIMILARITY
from tracker.fitting.fitters import Fit, Fitter, Workspace
from tracker.fitting.solver import Schedule
from tracker.model.aam import Model
from tracker.model.geometry import fit_similarity, invert, scale_of, transform


def nearest_level(pixels: float) -> float:
    return LEVEL_STEP ** round(math.log(pixels, LEVEL_STEP))


@kernel
def _bend(
    mean: np.ndarray, placement: np.ndarray, before: np.ndarray, after: np.ndarray, anchor: np.ndarray, share: float
) -> None:
    """The mean shape takes up the move from `before` to `after`, once it has gone a `share` back to its anchor."""
    back = invert(placement)
    for i in range(len(before)):
        for axis in range(2):
            mean[i, axis] += share * (anchor[i, axis] - mean[i, axis])
            mean[i, axis] += back[axis, 0] * (after[i, 0] - before[i, 0]) + back[axis, 1] * (after[i, 1] - before[i, 1])


class RegionFitter:
    def __init__(self, model: Model, tuning: Tuning, learns: bool) -> None:
        self.personal, self._tuning, self._reference = (
            PersonalModel(model, tuning, learns),
            tuning,
            model.mesh.reference,
        )
        self.placement, self.points, self.residual = np.eye(2, 3), self._reference, FIRST_RESIDUAL
        self.width, self.factor = 1.0, 0  # the region's width in the frame, and how far that is downscaled
        self._level = 0.0  # the working width for which the model is filtered
        self._fitter: Fitter
        self._parameters: np.ndarray | None = None
        self._anchor: np.ndarray | None = None  # a shape on which the model has yet to be centred
        self._velocity = 0.0, 0.0  # frame pixels a second
        self._workspace = Workspace()

    @property
    def learned(self) -> int:
        return self.personal.learned

    def place(self, points: np.ndarray, at_rest: bool = False) -> np.ndarray:
        """Put the mesh on these frame points, exactly. Returns their shape."""
        self.points, self.placement = points, fit_similarity(self._reference, points)
        self.width, self._anchor = scale_of(self.placement), transform(invert(self.placement), points)
        if self._parameters is not None:
            self._parameters[SIMILARITY : self.personal.shape_parameters] = 0
        if at_rest:
            self._velocity = 0.0, 0.0
        return self._anchor

    def bend(self, points: np.ndarray) -> None:
        """Move the mesh's vertices to these frame points, whether or not the model's modes could."""
        _bend(self.personal.basis.mean, self.placement, self.points, points, self.personal.anchor, RELAXING)
        self.points = points

    def approach(self, points: np.ndarray) -> None:
        """Put the mesh as near these points as the model's own modes allow."""
        shape, self._anchor = self.place(points), None
        self.personal.centre_on(self._reference)
        self._parameters = self.personal.parameters_of(shape)

    def prepare(self, fitter: Fitter, factor: int | None, working_width: float | None) -> None:
        """Use this fitter, and downscale by `factor`, or else so that the region is about `working_width` wide."""
        width = self.width
        if factor is None:
            wanted = width / (working_width or self._tuning.working_width)
            near = abs(wanted - self.factor) < HYSTERESIS + 0.05 * wanted and 0.6 < self.factor / wanted < 1.6
            factor = self.factor if near else round(wanted)
        self.factor = max(min(factor, int(width / MIN_WORKING_WIDTH)), math.ceil(width / MAX_WORKING_WIDTH), 1)
        pixels = width / self.factor
        if not self._level or abs(math.log(pixels / self._level, LEVEL_STEP)) > HYSTERESIS:
            self._level = nearest_level(pixels)
        self._fitter = fitter
        self.personal.prepare(fitter, self._level)

    def weigh(self, visible: np.ndarray) -> None:
        """Give the pixels around hidden points no weight."""
        self.personal.weigh(visible)

    def learn(self, exemplar: Cutting) -> None:
        """Remember how the region looks where it was just placed."""
        if self._anchor is not None:
            self._parameters, self._anchor = self.personal.learn(exemplar, self._anchor), None

    def fit(self, frame: np.ndarray, interval: float) -> Fit:
        """Fit a frame `interval` seconds after the last, or the same one again after 0.

        The fit starts from the last one, moved by its momentum.
        """
        tuning, personal, frames = self._tuning, self.personal, interval / USUAL_INTERVAL or 1.0
        if self._anchor is not None:
            personal.centre_on(self._anchor)
            self._anchor = None
        if self._parameters is None:
            self._parameters = personal.prior.centre.copy()
        start, coasted = self.placement.copy(), interval * tuning.momentum**frames
        x, y = start.item(0, 2), start.item(1, 2)
        start[0, 2], start[1, 2] = x + coasted * self._velocity[0], y + coasted * self._velocity[1]
        # Neighbouring pixels share the model's faults, so each of a few tells more than each of many.
        size = min(self._level / tuning.working_width, 1)
        noise = math.hypot(tuning.noise, tuning.noise_gain * self.residual) * size**tuning.noise_exponent
        tolerance, outlier = tuning.tolerance * size**1.5, tuning.outlier * noise
        schedule = Schedule(tuning.iterations, tolerance, noise, outlier, tuning.hessian_lasts, 1 / frames)
        fit = self._fitter.fit(
            frame, self.factor, start, self._parameters, personal.basis, personal.prior, schedule, self._workspace
        )
        if fit.residual < math.inf:
            if interval:
                self._velocity = (fit.placement.item(0, 2) - x) / interval, (fit.placement.item(1, 2) - y) / interval
                self.residual = min(fit.residual, MAX_RESIDUAL)
            self.placement, self.width, self._parameters = fit.placement, scale_of(fit.placement), fit.parameters
            self.points = transform(fit.placement, fit.shape[: len(self.points)])
        return fit
