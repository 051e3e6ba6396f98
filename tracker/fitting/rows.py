"""What the fitters share when they build the steepest-descent matrix SD, one row a pixel.

Each fills rows of SD and a residual r, image minus model, so that the step is +H⁻¹ SDᵀr.
"""

from typing import NamedTuple

import numpy as np

from tracker.core.jit import inlined, inner, kernel
from tracker.core.simd import LANES, load, store
from tracker.fitting.algebra import dot
from tracker.fitting.basis import Basis
from tracker.model.warp import locate

ONE = np.float32(1)
Index = int | np.uint32  # numba tests a signed index for being negative on every use


class System(NamedTuple):
    """Room for one linear system. A fitter may keep it from one frame to the next."""

    rows: np.ndarray  # (capacity, P): SD, each row scaled by the root of its pixel's trust
    residuals: np.ndarray  # (capacity,), not scaled
    roots: np.ndarray  # (capacity,): the root of each pixel's trust
    hessian: np.ndarray  # (P, P): the upper triangle of SDᵀSD


class Pixels(NamedTuple):
    """Those of an image that lie under the mesh, row by row."""

    places: np.ndarray  # flat positions in the image
    owners: np.ndarray  # triangles
    us: np.ndarray  # the weight of the triangle's second corner
    vs: np.ndarray  # and of its third
    trusts: np.ndarray


@inner
def shape_of(mean: np.ndarray, modes: np.ndarray, parameters: np.ndarray) -> np.ndarray:
    """Equation 1: the vertices in face units."""
    shape, size = np.empty_like(mean), modes.shape[2]
    for v in range(len(shape)):
        for axis in range(2):
            shape[v, axis] = mean[v, axis] + dot(modes, (2 * v + axis) * size, parameters, 0, size)
    return shape


@kernel
def appearance_of(textures: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Equation 2: the texture."""
    height, width, size = textures.shape
    instance = np.empty((height, width), np.float32)
    for y in range(height):
        for x in range(width):
            instance[y, x] = dot(textures, (y * width + x) * size, weights, 0, size)
    return instance


@inner
def set_similarity_columns(jacobian: np.ndarray, shape: np.ndarray) -> None:
    """How each vertex of `shape` moves with scale, angle, x and y."""
    for v in range(len(shape)):
        x, y = shape[v, 0], shape[v, 1]
        jacobian[v, 0, 0], jacobian[v, 0, 1], jacobian[v, 0, 2] = x, -y, 1
        jacobian[v, 1, 0], jacobian[v, 1, 1], jacobian[v, 1, 3] = y, x, 1


@inner
def texel_slopes(shape: np.ndarray, reference: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """For each triangle, the 2×2 derivative of texel position by position on the deformed face."""
    slopes = np.zeros((len(triangles), 2, 2), np.float32)
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        x1, y1 = shape[b, 0] - shape[a, 0], shape[b, 1] - shape[a, 1]
        x2, y2 = shape[c, 0] - shape[a, 0], shape[c, 1] - shape[a, 1]
        area = x1 * y2 - x2 * y1
        if area > 1e-9:
            for axis in range(2):
                first, second = reference[b, axis] - reference[a, axis], reference[c, axis] - reference[a, axis]
                slopes[t, axis, 0] = (first * y2 - second * y1) / area
                slopes[t, axis, 1] = (second * x1 - first * x2) / area
    return slopes


@kernel
def pixels_under(vertices: np.ndarray, basis: Basis, height: int, width: int) -> Pixels:
    triangles, trust = basis.triangles, basis.trust
    planes, size = locate(vertices, triangles, height, width), height * width + 1
    places, owners, values = np.empty(size, np.uint32), np.empty(size, np.uint32), np.empty((3, size), np.float32)
    us, vs, trusts, count = values[0], values[1], values[2], np.uint32(0)
    for y in range(height):
        for x in range(width):  # with no branch to mispredict, a pixel outside is overwritten by the next
            places[count], owners[count] = y * width + x, np.int32(planes[0, y, x])
            us[count], vs[count] = planes[1, y, x], planes[2, y, x]
            count = np.uint32(count + (planes[0, y, x] >= 0))
    for n in range(count):
        a, b, c = corners(triangles, owners[n])
        trusts[n] = max(mix(trust[a], trust[b], trust[c], us[n], vs[n]), np.float32(0))
    return Pixels(places[:count], owners[:count], us[:count], vs[:count], trusts[:count])


@inlined
def corners(triangles: np.ndarray, t: Index) -> tuple[Index, Index, Index]:
    return np.uint32(triangles[t, 0]), np.uint32(triangles[t, 1]), np.uint32(triangles[t, 2])


@inlined
def triangle_at(
    triangles: np.ndarray, owner: np.ndarray, weights: np.ndarray, y: int, x: int
) -> tuple[Index, Index, Index, Index, np.float32, np.float32]:
    """A located pixel's triangle, its three corners, and the weights of the last two."""
    t = np.uint32(owner[y, x])
    a, b, c = corners(triangles, t)
    return t, a, b, c, weights[y, x, 0], weights[y, x, 1]


@inlined
def mix(first: np.float32, second: np.float32, third: np.float32, u: np.float32, v: np.float32) -> np.float32:
    """A value inside a triangle, from its corners' values."""
    return first + u * (second - first) + v * (third - first)


@inlined
def shape_columns(
    jacobian: np.ndarray,
    column: int,
    a: Index,
    b: Index,
    c: Index,
    u: np.float32,
    v: np.float32,
    gx: np.float32,
    gy: np.float32,
) -> np.ndarray:
    """One vector of -∇A · ∂W/∂p, at a point of the triangle (a, b, c) where the gradient is (gx, gy)."""
    size, w = jacobian.shape[2], ONE - u - v
    a, b, c = 2 * a * size + column, 2 * b * size + column, 2 * c * size + column
    across = load(jacobian, a) * w + load(jacobian, b) * u + load(jacobian, c) * v
    down = load(jacobian, a + size) * w + load(jacobian, b + size) * u + load(jacobian, c + size) * v
    return across * -gx - down * gy


@inlined
def scale_row(rows: np.ndarray, source: int, target: int, factor: np.float32) -> None:
    size = rows.shape[1]
    for j in range(0, size, LANES):
        store(rows, target * size + j, load(rows, source * size + j) * factor)
