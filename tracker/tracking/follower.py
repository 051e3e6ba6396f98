"""Following one part, the face or its eyes, from frame to frame with a fitter."""

import math

import numpy as np

from tracker.fitting.basis import SIMILARITY
from tracker.fitting.fitters import Fit, Fitter, Workspace
from tracker.fitting.solver import Schedule
from tracker.limits import MAX_WORKING_WIDTH, MIN_WORKING_WIDTH
from tracker.model.aam import Model
from tracker.model.geometry import fit_similarity, invert, scale_of, transform
from tracker.tracking.personal import PersonalModel
from tracker.tracking.texture import cutting
from tracker.tracking.tuning import Tuning

LEVEL_STEP = 2**0.25  # between the prefilter's levels
SLACK = 0.75  # a level or factor is kept until it is this many steps off, so that it does not flicker
FIRST_RESIDUAL, MAX_RESIDUAL = 0.2, 0.5  # assumed before any fit, and at most


def nearest_level(pixels: float) -> float:
    return LEVEL_STEP ** round(math.log(pixels, LEVEL_STEP))


class Follower:
    def __init__(self, model: Model, tuning: Tuning, learns: bool) -> None:
        self.personal, self.tuning = PersonalModel(model, tuning, learns), tuning
        self.placement, self.points = np.eye(2, 3), model.mesh.reference
        self.width, self.factor, self.pixels = 1.0, 0, 0.0  # the part's width in the frame, and as the fitter sees it
        self.residual = FIRST_RESIDUAL
        self._parameters: np.ndarray | None = None
        self._velocity = 0.0, 0.0
        self._workspace = Workspace()
        self._moved = False  # placed since the prior was last centred

    def place(self, points: np.ndarray) -> None:
        """Put the mesh on these frame points, exactly."""
        self.points, self.placement = points, fit_similarity(self.personal.model.mesh.reference, points)
        self.width, self.personal.anchor = scale_of(self.placement), transform(invert(self.placement), points)
        if self._parameters is not None:
            self._parameters[SIMILARITY : self.personal.basis.modes.shape[2]] = 0
        self._moved = True

    def approach(self, points: np.ndarray) -> None:
        """Put the mesh as near these points as the model's own modes allow. Call `choose_scale` first."""
        personal = self.personal
        self.place(points)
        shape = personal.anchor
        personal.centre_on(personal.model.mesh.reference)
        self._parameters = personal.parameters_of(shape)

    def halt(self) -> None:
        self._velocity = 0.0, 0.0

    def choose_scale(self, fitter: Fitter, factor: int | None, working_width: float | None) -> None:
        """Downscale by `factor`, or else so that the part is about `working_width` wide."""
        width = self.width
        if factor is None:
            wanted = width / (working_width or self.tuning.working_width)
            near = abs(wanted - self.factor) < SLACK + 0.05 * wanted and 0.6 < self.factor / wanted < 1.6
            factor = self.factor if near else round(wanted)
        self.factor = max(min(factor, int(width / MIN_WORKING_WIDTH)), math.ceil(width / MAX_WORKING_WIDTH), 1)
        pixels = width / self.factor
        if not self.pixels or abs(math.log(pixels / self.pixels, LEVEL_STEP)) > SLACK:
            self.pixels = nearest_level(pixels)
        if self.personal.prepare(fitter, self.pixels):
            self._workspace.prepared = False

    def learn(self, frame: np.ndarray) -> None:
        """Remember how the part looks where it was just placed."""
        model, shape = self.personal.model, self.personal.anchor
        seen = cutting(frame, self.placement, model.mesh.vertices(shape), model.width)
        self._parameters = self.personal.learn(seen, shape)
        self._moved = self._workspace.prepared = False

    def fit(
        self, frame: np.ndarray, fitter: Fitter, shift: tuple[float, float] | None = None, again: bool = False
    ) -> Fit:
        """Fit a frame, from the last fit moved by `shift` or else by its own momentum, or the same frame `again`."""
        tuning, personal = self.tuning, self.personal
        if self._moved:
            personal.centre_on(personal.anchor)
            self._moved = self._workspace.prepared = False
        if self._parameters is None:
            self._parameters = personal.prior.centre.copy()
        start = self.placement.copy()
        if not again:
            dx, dy = shift or self._velocity
            start[0, 2] += dx
            start[1, 2] += dy
        noise = math.hypot(tuning.noise, tuning.noise_gain * self.residual)
        # Neighbouring pixels share the model's faults, so each of a few tells more than each of many.
        size = min(self.pixels / tuning.working_width, 1)
        noise *= size**tuning.crowding
        schedule = Schedule(
            tuning.iterations, tuning.tolerance * size, noise, tuning.outlier * noise, tuning.hessian_lasts
        )
        fit = fitter.fit(
            frame, self.factor, start, self._parameters, personal.basis, personal.prior, schedule, self._workspace
        )
        if fit.residual < math.inf:
            if not again:
                (_, _, x), (_, _, y) = (fit.placement - self.placement).tolist()
                self._velocity = tuning.momentum * x, tuning.momentum * y
                self.residual = min(fit.residual, MAX_RESIDUAL)
            self.placement, self.width, self._parameters = fit.placement, scale_of(fit.placement), fit.parameters
            self.points = transform(fit.placement, fit.shape[: len(self.points)])
        return fit
