"""Resolution-Aware Fitting with the blur operator: equations 5 to 7 of Shin and Kim."""

import numpy as np

from tracker.core.jit import kernel
from tracker.core.simd import LANES, load, store
from tracker.fitting.basis import Basis
from tracker.fitting.rows import ONE, System, appearance_of, mix, scale_row, shape_columns, texel_slopes, triangle_at

MIN_COVER = 0.6  # a pixel that the model covers less than this shows mostly something else
HALF = np.float32(0.5)


@kernel
def blur_rows(
    image: np.ndarray, vertices: np.ndarray, scale: float, shape: np.ndarray, jacobian: np.ndarray,
    appearance: np.ndarray, basis: Basis, system: System,
) -> int:  # fmt: skip
    """One row for each image pixel: the mean, weighted by |J|, of the rows of the texels that land in it."""
    triangles, owner, weights = basis.triangles, basis.owner, basis.weights
    trust, textures = basis.trust, basis.textures
    rows, residuals, roots = system.rows, system.residuals, system.roots
    slopes, instance = texel_slopes(shape, basis.reference, triangles), appearance_of(textures, appearance)
    shapes, (_, stride, channels), size = jacobian.shape[2], textures.shape, rows.shape[1]
    height, width = image.shape
    cover = np.zeros(height * width, np.float32)
    rows[: len(cover)], residuals[: len(cover)], roots[: len(cover)] = 0, 0, 0
    for y in range(1, owner.shape[0] - 1):
        for x in range(1, stride - 1):
            if owner[y, x] < 0:
                continue
            t, a, b, c, u, v = triangle_at(triangles, owner, weights, y, x)
            across = mix(vertices[a, 0], vertices[b, 0], vertices[c, 0], u, v) + HALF
            down = mix(vertices[a, 1], vertices[b, 1], vertices[c, 1], u, v) + HALF
            texels = slopes[t, 0, 0] * slopes[t, 1, 1] - slopes[t, 0, 1] * slopes[t, 1, 0]
            if not (0 <= across < width and 0 <= down < height and texels > 0):
                continue
            pixel, area = int(down) * width + int(across), np.float32(scale * scale) / texels
            tx = (instance[y, x + 1] - instance[y, x - 1]) * HALF * area
            ty = (instance[y + 1, x] - instance[y - 1, x]) * HALF * area
            gx, gy = tx * slopes[t, 0, 0] + ty * slopes[t, 1, 0], tx * slopes[t, 0, 1] + ty * slopes[t, 1, 1]
            for j in range(0, shapes, LANES):
                at = pixel * size + j
                store(rows, at, load(rows, at) + shape_columns(jacobian, j, a, b, c, u, v, gx, gy))
            for j in range(0, channels, LANES):
                at = pixel * size + shapes + j
                store(rows, at, load(rows, at) + load(textures, (y * stride + x) * channels + j) * area)
            cover[pixel] += area
            residuals[pixel] += area * instance[y, x]
            roots[pixel] += area * mix(trust[a], trust[b], trust[c], u, v)
    count = 0
    for pixel in range(len(cover)):
        if cover[pixel] > MIN_COVER:
            share = ONE / cover[pixel]
            residuals[count] = image[pixel // width, pixel % width] - residuals[pixel] * share
            roots[count] = np.sqrt(max(roots[pixel] * share, np.float32(0)))
            scale_row(rows, pixel, count, roots[count] * share)
            count += 1
    return count
