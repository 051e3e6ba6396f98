"""Drawing a triangle mesh with a depth buffer."""

import numpy as np

from tracker.core.jit import kernel
from tracker.fitting.rows import mix

FAR = np.float32(1e9)  # the depth of a pixel that nothing covers


@kernel
def rasterise(vertices: np.ndarray, triangles: np.ndarray, values: np.ndarray, side: int) -> tuple:
    """For (v, 3) vertices of x and y in pixels and depth: each pixel's depth, and its mix of the (v, k) `values`."""
    depths, owners = np.full((side, side), FAR, np.float32), np.full((side, side), -1, np.int32)
    weights = np.empty((side, side, 2), np.float32)
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        x0, y0, z0 = vertices[a, 0], vertices[a, 1], vertices[a, 2]
        x1, y1, x2, y2 = vertices[b, 0] - x0, vertices[b, 1] - y0, vertices[c, 0] - x0, vertices[c, 1] - y0
        area = x1 * y2 - x2 * y1
        if area == 0:
            continue
        left, right = max(int(np.ceil(x0 + min(0.0, x1, x2))), 0), min(int(np.floor(x0 + max(0.0, x1, x2))) + 1, side)
        for y in range(
            max(int(np.ceil(y0 + min(0.0, y1, y2))), 0), min(int(np.floor(y0 + max(0.0, y1, y2))) + 1, side)
        ):
            for x in range(left, right):
                u, v = ((x - x0) * y2 - (y - y0) * x2) / area, ((y - y0) * x1 - (x - x0) * y1) / area
                depth = z0 + u * (vertices[b, 2] - z0) + v * (vertices[c, 2] - z0)
                if min(u, v, 1 - u - v) > -1e-5 and depth < depths[y, x]:
                    depths[y, x], owners[y, x], weights[y, x, 0], weights[y, x, 1] = depth, t, u, v
    planes = np.zeros((values.shape[1], side, side), np.float32)
    for y in range(side):
        for x in range(side):
            if owners[y, x] >= 0:
                a, b, c = triangles[owners[y, x], 0], triangles[owners[y, x], 1], triangles[owners[y, x], 2]
                for k in range(values.shape[1]):
                    planes[k, y, x] = mix(values[a, k], values[b, k], values[c, k], weights[y, x, 0], weights[y, x, 1])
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
