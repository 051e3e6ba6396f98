"""Fitting one picture with one fitter, from a starting shape, for a model of any points."""

from dataclasses import dataclass

import numpy as np

from tracker.appearance import tuning
from tracker.appearance.personal import PersonalModel
from tracker.appearance.region_fitter import nearest_level
from tracker.core.limits import MAX_WORKING_WIDTH
from tracker.fitting.fitters import Fitter, Workspace
from tracker.fitting.solver import Schedule
from tracker.model.aam import Model
from tracker.model.geometry import fit_similarity, invert, scale_of, transform


@dataclass(frozen=True, eq=False)
class ImageFit:
    points: np.ndarray  # (n, 2) in the image's pixels
    residual: float  # root mean square, in units of the face's contrast; infinite if the fit broke down
    iterations: int


class StillFitter:
    """Keeps what can be precomputed from one picture to the next."""

    def __init__(self, model: Model, fitter: Fitter, tuned: bool) -> None:
        """`tuned` adds our prefilter, priors and robust weights to the algorithm as printed."""
        self._fitter, self._tuned = fitter, tuned
        self._personal = PersonalModel(model, tuning.STILL if tuned else tuning.PRINTED, learns=False)
        self._workspace = Workspace()

    def fit(self, grey: np.ndarray, start: np.ndarray, factor: int, iterations: int) -> ImageFit:
        """Exactly `iterations`, unless the fit breaks down; its last sound shape is then returned."""
        personal, constants = self._personal, self._personal.tuning
        placement = fit_similarity(personal.anchor, start)
        if not 1 <= (width := scale_of(placement) / factor) <= MAX_WORKING_WIDTH:
            raise ValueError(
                f"after downscaling, the start must be 1 to {MAX_WORKING_WIDTH} pixels wide, not {width:.3g}"
            )
        personal.prepare(self._fitter, nearest_level(width) if self._tuned else None)
        parameters = personal.parameters_of(transform(invert(placement), start))
        # Neighbouring pixels share the model's faults, so on a wider face each tells less.
        noise = constants.noise * max(width / 12, 1) ** 0.5
        schedule = Schedule(iterations, 0.0, noise, constants.outlier * noise, int(self._tuned))
        fit = self._fitter.fit(
            grey, factor, placement, parameters, personal.basis, personal.prior, schedule, self._workspace
        )
        return ImageFit(transform(fit.placement, fit.shape[: len(start)]), fit.residual, fit.iterations)
