"""Resolution-Aware Fitting with interpolation: equation 8 of Shin and Kim."""

import numpy as np

from tracker.fitting.basis import Basis
from tracker.fitting.rows import ONE, System, mix, shape_columns, texel_slopes, triangle_at
from tracker.fitting.simd import LANES, load, store, total, zeros
from tracker.jit import kernel


@kernel
def interp_rows(
    image: np.ndarray, owner: np.ndarray, weights: np.ndarray, shape: np.ndarray, jacobian: np.ndarray,
    appearance: np.ndarray, basis: Basis, system: System,
) -> int:  # fmt: skip
    """One row for each image pixel u under the mesh: I(u) - A(W(u; p); λ), with A sampled bilinearly."""
    triangles, reference, trust, textures = basis.triangles, basis.reference, basis.trust, basis.textures
    rows, residuals, roots = system.rows, system.residuals, system.roots
    slopes = texel_slopes(shape, reference, triangles)
    shapes, (_, stride, channels), size = jacobian.shape[2], textures.shape, rows.shape[1]
    count = 0
    for y in range(image.shape[0]):
        for x in range(image.shape[1]):
            if owner[y, x] < 0:
                continue
            t, a, b, c, u, v = triangle_at(triangles, owner, weights, y, x)
            root = np.sqrt(max(mix(trust[a], trust[b], trust[c], u, v), np.float32(0)))
            across = mix(reference[a, 0], reference[b, 0], reference[c, 0], u, v)
            down = mix(reference[a, 1], reference[b, 1], reference[c, 1], u, v)
            left, top = int(across), int(down)
            fx, fy = across - np.float32(left), down - np.float32(top)
            value = slope_x = slope_y = zeros()
            for j in range(0, channels, LANES):
                above = (top * stride + left) * channels + j
                below = above + stride * channels
                upper, lower = load(textures, above), load(textures, below)
                upper_step = load(textures, above + channels) - upper
                lower_step = load(textures, below + channels) - lower
                upper, lower = upper + upper_step * fx, lower + lower_step * fx
                sample, amounts = upper + (lower - upper) * fy, load(appearance, j)
                store(rows, count * size + shapes + j, sample * root)
                value = value + sample * amounts
                slope_x = slope_x + (upper_step * (ONE - fy) + lower_step * fy) * amounts
                slope_y = slope_y + (lower - upper) * amounts
            tx, ty = total(slope_x) * root, total(slope_y) * root
            gx, gy = tx * slopes[t, 0, 0] + ty * slopes[t, 1, 0], tx * slopes[t, 0, 1] + ty * slopes[t, 1, 1]
            for j in range(0, shapes, LANES):
                store(rows, count * size + j, shape_columns(jacobian, j, a, b, c, u, v, gx, gy))
            residuals[count], roots[count] = image[y, x] - total(value), root
            count += 1
    return count
