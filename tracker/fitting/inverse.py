"""The conventional, inverse compositional fitters: equation 3 of Shin and Kim, one row a texel.

The Jacobian is taken at the mean shape, and the inverted increment is composed to first order.
"""

import numpy as np

from tracker.core.jit import kernel
from tracker.core.simd import LANES, load, store
from tracker.fitting.algebra import dot
from tracker.fitting.basis import Basis
from tracker.fitting.rows import System, appearance_of, mix, shape_columns, triangle_at
from tracker.model.warp import between


@kernel
def template_rows(jacobian: np.ndarray, appearance: np.ndarray, basis: Basis, system: System) -> None:
    """SD from the gradient of A(λ). The simultaneous fitter needs it anew for each λ; project-out, once."""
    triangles, owner, weights = basis.triangles, basis.owner, basis.weights
    trust, textures = basis.trust, basis.textures
    rows, roots, instance = system.rows, system.roots, appearance_of(textures, appearance)
    shapes, (_, stride, channels), size = jacobian.shape[2], textures.shape, rows.shape[1]
    count = 0
    for y in range(1, owner.shape[0] - 1):
        for x in range(1, stride - 1):
            if owner[y, x] < 0:
                continue
            _, a, b, c, u, v = triangle_at(triangles, owner, weights, y, x)
            root = np.sqrt(max(mix(trust[a], trust[b], trust[c], u, v), np.float32(0)))
            per_face = np.float32(basis.texels / 2) * root
            gx = (instance[y, x + 1] - instance[y, x - 1]) * per_face
            gy = (instance[y + 1, x] - instance[y - 1, x]) * per_face
            for j in range(0, shapes, LANES):
                store(rows, count * size + j, shape_columns(jacobian, j, a, b, c, u, v, gx, gy))
            for j in range(0, channels, LANES):
                store(rows, count * size + shapes + j, load(textures, (y * stride + x) * channels + j) * root)
            roots[count] = root
            count += 1


@kernel
def warped_residuals(
    image: np.ndarray, vertices: np.ndarray, appearance: np.ndarray, basis: Basis, system: System
) -> int:
    """I(W(x; p)) - A(x; λ), with I sampled bilinearly. A texel outside the image has no residual."""
    triangles, textures, owner, weights = basis.triangles, basis.textures, basis.owner, basis.weights
    residuals, (_, stride, channels), (height, width) = system.residuals, textures.shape, image.shape
    count = 0
    for y in range(1, owner.shape[0] - 1):
        for x in range(1, stride - 1):
            if owner[y, x] < 0:
                continue
            _, a, b, c, u, v = triangle_at(triangles, owner, weights, y, x)
            across = mix(vertices[a, 0], vertices[b, 0], vertices[c, 0], u, v)
            down = mix(vertices[a, 1], vertices[b, 1], vertices[c, 1], u, v)
            residuals[count] = 0
            if 0 <= across < width - 1 and 0 <= down < height - 1:
                model = dot(textures, (y * stride + x) * channels, appearance, 0, channels)
                residuals[count] = between(image, across, down) - model
            count += 1
    return count
