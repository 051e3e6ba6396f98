"""The four AAM fitters, each as the paper prints it or with our prefilter and priors."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from tracker.core.jit import kernel
from tracker.fitting import solver
from tracker.fitting.basis import Basis, Level, aligned_zeros
from tracker.fitting.reduce import reduce_region
from tracker.fitting.rows import System, shape_of
from tracker.fitting.solver import Prior, Schedule
from tracker.model.aam import Model
from tracker.model.geometry import bounds, compose, invert, reduction, scale_of, transform

MARGIN = 0.03  # face widths around the mesh that a fit may move into, besides two pixels
MAX_REGION = 640  # working pixels a side


class Region(NamedTuple):
    """The downscaled pixels that a fitter saw, normalised to the face's contrast."""

    pixels: np.ndarray
    left: int  # in frame pixels
    top: int
    factor: int


class Fit(NamedTuple):
    placement: np.ndarray  # from face units to frame pixels
    parameters: np.ndarray
    shape: np.ndarray  # every vertex, in face units
    residual: float  # root mean square, in units of the face's contrast; infinite if the fit failed
    iterations: int
    region: Region


class Workspace:
    """A fitter's memory, kept by the caller so that fitters themselves hold no state."""

    def __init__(self) -> None:
        self.system = System(*(aligned_zeros(shape) for shape in ((0, 0), (0,), (0,), (0, 0))))
        self.age = 0  # fits since it was prepared
        self.prior: Prior | None = None  # for which `system` still holds the Hessian; a new basis brings a new prior

    def reserve(self, rows: int, size: int) -> System:
        if len(self.system.rows) < rows or len(self.system.hessian) != size:
            rows += rows // 4
            self.system = System(*(aligned_zeros(shape) for shape in ((rows, size), (rows,), (rows,), (size, size))))
            self.prior = None
        return self.system


class Fitter(Hashable, Protocol):
    """Fitters share one model and one parameter vector, so any of them can carry on from another."""

    @property
    def name(self) -> str: ...

    def level(self, model: Model, pixels: float | None) -> Level:
        """The model prepared for a face `pixels` wide in the working image; unfiltered for None."""

    def fit(
        self, frame: np.ndarray, factor: int, placement: np.ndarray, parameters: np.ndarray, basis: Basis,
        prior: Prior, schedule: Schedule, workspace: Workspace,
    ) -> Fit:  # fmt: skip
        """Fit a grey frame, downscaled by `factor`, from a start that is left unchanged."""


@kernel
def _cut(
    frame: np.ndarray, factor: int, placement: np.ndarray, parameters: np.ndarray, mean: np.ndarray, modes: np.ndarray
) -> tuple:
    """The part of the downscaled frame that is near the mesh, and the placement in it."""
    vertices = transform(placement, shape_of(mean, modes, parameters))
    margin = MARGIN * scale_of(placement) + 2 * factor
    corner, size = np.zeros(2, np.int64), np.zeros(2, np.int64)
    for axis in range(2):
        low, high = bounds(vertices, axis)
        low, high = max(low - margin, 0.0), min(high + margin, frame.shape[1 - axis])
        if low < high:
            corner[axis] = int(low / factor)
            size[axis] = min(int(high / factor) - corner[axis], MAX_REGION)
    left, top = corner[0] * factor, corner[1] * factor
    working = compose(reduction(factor, left, top), placement)
    return reduce_region(frame, left, top, size[0], size[1], factor), left, top, working


@kernel
def _to_frame(working: np.ndarray, left: int, top: int, factor: int) -> np.ndarray:
    return compose(invert(reduction(factor, left, top)), working)


@dataclass(frozen=True)
class GaussNewton:
    name: str
    method: int
    density: float  # texels a working pixel that it needs; more only cost time
    ample: float = math.inf  # texels a face, past which it gains nothing while it has 1.5 a pixel
    blur: float = 1.0  # how much of the prefilter it needs

    def level(self, model: Model, pixels: float | None) -> Level:
        if pixels is None:
            return Level(model, model.width, None)
        return Level(model, min(self.density * pixels, max(self.ample, 1.5 * pixels)), pixels / self.blur)

    def fit(
        self, frame: np.ndarray, factor: int, placement: np.ndarray, parameters: np.ndarray, basis: Basis,
        prior: Prior, schedule: Schedule, workspace: Workspace,
    ) -> Fit:  # fmt: skip
        pixels, left, top, placement = _cut(frame, factor, placement, parameters, basis.mean, basis.modes)
        system = workspace.reserve(
            pixels.size if self.method < solver.SIMULTANEOUS else basis.owner.size, len(parameters)
        )
        parameters, prepared = parameters.copy(), workspace.prior is prior
        problem = basis[:], prior[:], schedule[:], system[:]
        shape, residual, iterations = solver.solve(self.method, pixels, problem, prepared, placement, parameters)
        workspace.age = workspace.age + 1 if prepared else 1
        fresh = self.method == solver.PROJECT_OUT or workspace.age < schedule.lasts
        workspace.prior = prior if fresh and residual < math.inf else None
        placement = _to_frame(placement, left, top, factor)
        return Fit(placement, parameters, shape, residual, iterations, Region(pixels, left, top, factor))


FITTERS: dict[str, Fitter] = {
    fitter.name: fitter
    for fitter in (
        GaussNewton("raf-interp", solver.INTERP, density=2.0, ample=40),
        GaussNewton("raf-blur", solver.BLUR, density=3.5, blur=0.5),  # its operator does the rest
        GaussNewton("aam-sic", solver.SIMULTANEOUS, density=2.0, blur=1.4),  # enlarging blurs the image again
        GaussNewton("aam-po", solver.PROJECT_OUT, density=2.0, blur=1.4),
    )
}
