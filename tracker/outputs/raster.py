"""Drawing a triangle mesh with a depth buffer."""

import numpy as np

from tracker.core.jit import inlined, kernel

FAR = np.float32(1e9)  # the depth of a pixel that nothing covers
OVERLAP = 1e-5  # of a triangle, by which it is grown so that no pixel falls between two


@inlined
def _narrowed(low: float, high: float, slope: float, offset: float) -> tuple[float, float]:
    """The part of a row where slope·x + offset is not below 0."""
    edge = -(offset + OVERLAP) / slope
    if slope == 0:
        return low, high if offset > -OVERLAP else low - 1
    return (max(low, edge), high) if slope > 0 else (low, min(high, edge))


@kernel
def rasterise(vertices: np.ndarray, triangles: np.ndarray, values: np.ndarray, side: int) -> tuple:
    """For (v, 3) vertices of x and y in pixels and depth: each pixel's depth, and its mix of the (v, k) `values`."""
    depths, planes = np.full((side, side), FAR, np.float32), np.zeros((values.shape[1], side, side), np.float32)
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        x0, y0 = vertices[a, 0], vertices[a, 1]
        x1, y1, x2, y2 = vertices[b, 0] - x0, vertices[b, 1] - y0, vertices[c, 0] - x0, vertices[c, 1] - y0
        area = x1 * y2 - x2 * y1
        if area == 0:
            continue
        ux, vx = y2 / area, -y1 / area  # how the shares of b and of c change along a row
        z0, z1, z2 = vertices[a, 2], vertices[b, 2] - vertices[a, 2], vertices[c, 2] - vertices[a, 2]
        top, bottom = int(np.ceil(y0 + min(0.0, y1, y2))), int(np.floor(y0 + max(0.0, y1, y2)))
        for y in range(max(top, 0), min(bottom + 1, side)):
            u, v = (y0 - y) * x2 / area - x0 * ux, (y - y0) * x1 / area - x0 * vx  # at x = 0
            low, high = _narrowed(0.0, side - 1.0, ux, u)
            low, high = _narrowed(low, high, vx, v)
            low, high = _narrowed(low, high, -ux - vx, 1 - u - v)
            for x in range(int(np.ceil(min(low, side))), int(np.floor(max(high, -1.0))) + 1):
                depth = z0 + (u + x * ux) * z1 + (v + x * vx) * z2
                if depth < depths[y, x]:
                    depths[y, x] = depth
                    for k in range(values.shape[1]):
                        first, second = values[b, k] - values[a, k], values[c, k] - values[a, k]
                        planes[k, y, x] = values[a, k] + (u + x * ux) * first + (v + x * vx) * second
    return depths, planes


@kernel
def normals_of(vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """The outward unit normal at each vertex."""
    normals = np.zeros((len(vertices), 3), np.float32)
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        for axis in range(3):
            i, j = (axis + 1) % 3, (axis + 2) % 3
            part = (vertices[b, i] - vertices[a, i]) * (vertices[c, j] - vertices[a, j])
            part -= (vertices[b, j] - vertices[a, j]) * (vertices[c, i] - vertices[a, i])
            normals[a, axis] += part
            normals[b, axis] += part
            normals[c, axis] += part
    for v in range(len(normals)):
        length = np.sqrt(normals[v, 0] ** 2 + normals[v, 1] ** 2 + normals[v, 2] ** 2) + np.float32(1e-12)
        for axis in range(3):
            normals[v, axis] /= length
    return normals


def depths_of(vertices: np.ndarray, triangles: np.ndarray, side: int) -> np.ndarray:
    return np.asarray(rasterise(vertices, triangles, np.empty((len(vertices), 0), np.float32), side)[0])
