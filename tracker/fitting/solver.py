"""The Gauss-Newton loop that all four fitters share."""

from typing import NamedTuple

import numpy as np

from tracker.core.jit import inner, kernel
from tracker.core.simd import item
from tracker.fitting.algebra import back_substitute, cholesky, dot, gram, weighted_sum
from tracker.fitting.basis import SIMILARITY, Basis
from tracker.fitting.inverse import template_rows, warped_residuals
from tracker.fitting.raf_blur import blur_rows
from tracker.fitting.raf_interp import interp_rows
from tracker.fitting.rows import Pixels, System, pixels_under, set_similarity_columns, shape_of

INTERP, BLUR, SIMULTANEOUS, PROJECT_OUT = range(4)
MIN_PIXELS = 8  # fewer under the mesh cannot hold a face
MIN_CONTRAST = 0.5  # grey levels
MAX_GROWTH = 0.5  # a step that changes the size or angle this much has diverged
REBUILD_AFTER = 0.3  # working pixels moved, after which a kept Hessian is out of date


class Prior(NamedTuple):
    """A Gaussian on the parameters, and another toward the fit's start."""

    centre: np.ndarray  # (P,)
    precision: np.ndarray  # (P, P)
    inertia: np.ndarray  # (P,): the precision toward the start


class Schedule(NamedTuple):
    iterations: int  # at most
    tolerance: float  # stop after a step that moves the points less than this, in working pixels
    noise: float  # of one pixel, in units of the face's contrast: how much the image counts against the priors
    outlier: float  # residuals beyond this count less and less
    lasts: int  # fits for which a Hessian may be kept while the mesh hardly moves; 0 rebuilds it at every step
    inertia: float = 1.0  # how much of the prior's inertia holds: less as frames come further apart


@inner
def _place(shape: np.ndarray, placement: np.ndarray, vertices: np.ndarray) -> float:
    """Move `vertices` to the placed shape; the root mean square distance that they moved."""
    moved = 0.0
    for v in range(len(shape)):
        for axis in range(2):
            value = placement[axis, 0] * shape[v, 0] + placement[axis, 1] * shape[v, 1] + placement[axis, 2]
            moved += (value - vertices[v, axis]) ** 2
            vertices[v, axis] = value
    return np.sqrt(moved / len(shape))


@inner
def _normalise(image: np.ndarray, pixels: Pixels) -> bool:
    """Give the pixels under the mesh mean 0 and contrast 1. False if there is nothing to see."""
    count = first = second = np.float64(0)
    for n in range(len(pixels.places)):
        weight, value = pixels.trusts[n], np.float64(item(image, pixels.places[n]))
        count, first, second = count + weight, first + weight * value, second + weight * value * value
    variance = second / count - (first / count) ** 2
    if not (count >= MIN_PIXELS and variance > MIN_CONTRAST**2):
        return False
    mean, gain = np.float32(first / count), np.float32(variance**-0.5)
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            image[y, x] = (image[y, x] - mean) * gain
    return True


@inner
def _influence(system: System, count: int, outlier: float, pulls: np.ndarray) -> float:
    """Fill in how hard each pixel pulls (Cauchy's weighting); return the root mean square residual."""
    residuals, roots, softness = system.residuals, system.roots, np.float32(1 / outlier**2)
    squares = trusted = np.float32(0)
    for n in range(count):
        residual, root = residuals[n], roots[n]
        pulls[n] = root * residual / (np.float32(1) + softness * residual * residual)
        squares += (root * residual) ** 2
        trusted += root * root
    return np.sqrt(squares / trusted)


@inner
def _factorise(hessian: np.ndarray, weight: np.float32, prior: Prior, inertia: np.float32, factor: np.ndarray) -> bool:
    precision = prior.precision
    for i in range(len(factor)):
        for j in range(len(factor)):
            factor[i, j] = weight * hessian[i, j] + precision[i, j]
        factor[i, i] = factor[i, i] * np.float32(1 + 1e-5) + inertia * prior.inertia[i]  # on the safe side of rounding
    return cholesky(factor)


@inner
def _advance(placement: np.ndarray, parameters: np.ndarray, travelled: np.ndarray, step: np.ndarray) -> None:
    """Compose the step's similarity with the placement, and add the rest."""
    a, b = placement[0, 0], placement[1, 0]
    placement[0, 2] += a * step[2] - b * step[3]
    placement[1, 2] += b * step[2] + a * step[3]
    a, b = a + a * step[0] - b * step[1], b + b * step[0] + a * step[1]
    placement[0, 0], placement[0, 1], placement[1, 0], placement[1, 1] = a, -b, b, a
    for i in range(len(step)):
        travelled[i] += step[i]
        parameters[i] += step[i] if i >= SIMILARITY else 0


@kernel
def solve(
    method: int, image: np.ndarray, problem: tuple, prepared: bool, placement: np.ndarray, parameters: np.ndarray
) -> tuple[np.ndarray, float, int]:
    """Improve `placement` (face units to image pixels) and `parameters` in place, and normalise `image`.

    `problem` is the fields of a `Basis`, a `Prior`, a `Schedule` and a `System`.
    `prepared` says that the system still holds this basis's Hessian, and for project-out its rows.
    Returns the shape, the residual before the last step (infinite for a failure), and the iterations.
    """
    basis, prior, schedule, system = Basis(*problem[0]), Prior(*problem[1]), Schedule(*problem[2]), System(*problem[3])
    size, shapes = len(parameters), basis.modes.shape[2]
    appearance, jacobian, shape = parameters[shapes:], basis.modes, shape_of(basis.mean, basis.modes, parameters)
    vertices = np.zeros_like(shape)
    _place(shape, placement, vertices)
    pixels = pixels_under(vertices, basis, *image.shape)
    if not _normalise(image, pixels):
        return shape, np.inf, 0
    if method >= SIMULTANEOUS:
        mean = basis.reference.copy()
        for v in range(len(mean)):
            for axis in range(2):
                mean[v, axis] = (mean[v, axis] - basis.origin[axis]) / basis.texels
        set_similarity_columns(jacobian, mean)
    if method == PROJECT_OUT and not prepared:
        template_rows(jacobian, prior.centre[shapes:], basis, system)
    factor, pulls = np.empty((size, size), np.float32), np.empty(len(system.residuals), np.float32)
    step, travelled, away = np.empty(size, np.float32), np.zeros(size, np.float32), np.empty(size, np.float32)
    residual, drift, iteration, inertia = np.inf, 0.0, 0, np.float32(schedule.inertia)
    while iteration < schedule.iterations:
        scale = np.hypot(placement[0, 0], placement[1, 0])
        if method < SIMULTANEOUS:
            set_similarity_columns(jacobian, shape)
        if method == INTERP:
            if iteration:
                pixels = pixels_under(vertices, basis, *image.shape)
            count = interp_rows(image, pixels, shape, jacobian, appearance, basis, system)
        elif method == BLUR:
            count = blur_rows(image, vertices, scale, shape, jacobian, appearance, basis, system)
        else:
            if method == SIMULTANEOUS:
                template_rows(jacobian, appearance, basis, system)
            count = warped_residuals(image, vertices, appearance, basis, system)
        if count < MIN_PIXELS:
            return shape, np.inf, iteration
        residual = _influence(system, count, schedule.outlier, pulls)
        # Texels are not independent measurements: together they count as the pixels that they cover.
        weight = np.float32(schedule.noise**-2 * ((scale / basis.texels) ** 2 if method >= SIMULTANEOUS else 1))
        rebuild = not prepared or (method != PROJECT_OUT and (not schedule.lasts or drift > REBUILD_AFTER))
        if rebuild:
            gram(system.rows, count, system.hessian)
            prepared, drift = True, 0.0
        if (rebuild or not iteration) and not _factorise(system.hessian, weight, prior, inertia, factor):
            return shape, np.inf, iteration
        weighted_sum(system.rows, count, pulls, step)
        for i in range(size):
            away[i] = parameters[i] - prior.centre[i]
        for i in range(size):
            step[i] = weight * step[i] - dot(prior.precision, i * size, away, 0, size)
            step[i] -= inertia * prior.inertia[i] * travelled[i]
        back_substitute(factor, step)
        if not abs(step[0]) + abs(step[1]) < MAX_GROWTH:
            return shape, np.inf, iteration
        _advance(placement, parameters, travelled, step)
        shape = shape_of(basis.mean, basis.modes, parameters)
        moved = _place(shape, placement, vertices)
        drift, iteration = drift + moved, iteration + 1
        if moved < schedule.tolerance:
            break
    return shape, residual, iteration
