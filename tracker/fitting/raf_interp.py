"""Resolution-Aware Fitting with interpolation: equation 8 of Shin and Kim.

The work is split into short passes over the pixels, so that the processor can overlap many of them.
"""

import numpy as np

from tracker.core.jit import kernel
from tracker.core.simd import LANES, item, load, store, total, zeros
from tracker.fitting.basis import Basis
from tracker.fitting.rows import Pixels, System, corners, mix, shape_columns, texel_slopes


@kernel
def interp_rows(
    image: np.ndarray, pixels: Pixels, shape: np.ndarray, jacobian: np.ndarray, appearance: np.ndarray, basis: Basis,
    system: System,
) -> int:  # fmt: skip
    """One row for each image pixel u under the mesh: I(u) - A(W(u; p); λ), with A sampled bilinearly."""
    triangles, reference, textures = basis.triangles, basis.reference, basis.textures
    rows, residuals, roots = system.rows, system.residuals, system.roots
    places, owners, us, vs, trusts = pixels
    shapes, (_, stride, channels), size, count = jacobian.shape[2], textures.shape, rows.shape[1], len(places)
    texels, spare = np.empty(count, np.int32), np.empty((count, 2), np.float32)
    for n in range(count):
        roots[n] = np.sqrt(trusts[n])
    for n in range(count):
        a, b, c = corners(triangles, owners[n])
        across = mix(reference[a, 0], reference[b, 0], reference[c, 0], us[n], vs[n])
        down = mix(reference[a, 1], reference[b, 1], reference[c, 1], us[n], vs[n])
        left, top = np.int32(across), np.int32(down)
        texels[n], spare[n, 0], spare[n, 1] = top * stride + left, across - np.float32(left), down - np.float32(top)
    for n in range(count):
        fx, fy, root = spare[n, 0], spare[n, 1], roots[n]
        value = slope_x = slope_y = zeros()
        j = 0
        while True:
            above = texels[n] * channels + j
            below = above + stride * channels
            upper, lower = load(textures, above), load(textures, below)
            upper_step, lower_step = load(textures, above + channels) - upper, load(textures, below + channels) - lower
            upper = upper + upper_step * fx
            descent, amounts = lower + lower_step * fx - upper, load(appearance, j)
            sample = upper + descent * fy
            store(rows, n * size + shapes + j, sample * root)
            value = value + sample * amounts
            slope_x = slope_x + (upper_step + (lower_step - upper_step) * fy) * amounts
            slope_y = slope_y + descent * amounts
            j += LANES
            if j >= channels:
                break
        residuals[n], spare[n, 0], spare[n, 1] = item(image, places[n]) - total(value), total(slope_x), total(slope_y)
    slopes = texel_slopes(shape, reference, triangles)
    for n in range(count):
        t, tx, ty = owners[n], spare[n, 0] * roots[n], spare[n, 1] * roots[n]
        spare[n, 0], spare[n, 1] = (
            tx * slopes[t, 0, 0] + ty * slopes[t, 1, 0],
            tx * slopes[t, 0, 1] + ty * slopes[t, 1, 1],
        )
    for n in range(count):
        a, b, c = corners(triangles, owners[n])
        u, v, gx, gy = us[n], vs[n], spare[n, 0], spare[n, 1]
        for j in range(0, shapes, LANES):
            store(rows, n * size + j, shape_columns(jacobian, j, a, b, c, u, v, gx, gy))
    return count
