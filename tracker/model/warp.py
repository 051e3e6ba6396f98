"""The piecewise-affine warp between two placements of one triangle mesh."""

import cv2
import numpy as np

from tracker.jit import kernel

EDGE = np.float32(-1e-5)  # a pixel centre on a shared edge must not fall between two triangles
MIN_AREA = np.float32(1e-4)  # twice the area, in pixels, below which a triangle is folded or flat


def triangulate(vertices: np.ndarray) -> np.ndarray:
    """Delaunay triangles as (t, 3) vertex numbers, each clockwise in the image."""
    from scipy.spatial import Delaunay  # slow to import, and tracking never needs it

    return np.asarray(Delaunay(vertices).simplices, np.int32)


@kernel
def locate(vertices: np.ndarray, triangles: np.ndarray, owner: np.ndarray, weights: np.ndarray) -> None:
    """Find the triangle that holds each pixel centre.

    Fills `owner` (h, w) with its number, or -1, and `weights` (h, w, 2) with the barycentric weights
    of its second and third corner. A folded triangle faces away, and holds nothing.
    """
    height, width = owner.shape
    owner[:] = -1
    for t in range(len(triangles)):
        x0, y0 = vertices[triangles[t, 0], 0], vertices[triangles[t, 0], 1]
        x1, y1 = vertices[triangles[t, 1], 0], vertices[triangles[t, 1], 1]
        x2, y2 = vertices[triangles[t, 2], 0], vertices[triangles[t, 2], 1]
        area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
        if not MIN_AREA < area < 1e12:
            continue
        left, right = np.ceil(max(min(x0, x1, x2), 0)), np.floor(min(max(x0, x1, x2), width - 1))
        top, bottom = np.ceil(max(min(y0, y1, y2), 0)), np.floor(min(max(y0, y1, y2), height - 1))
        if left > right or top > bottom:
            continue
        ux, uy, vx, vy = (y2 - y0) / area, (x0 - x2) / area, (y0 - y1) / area, (x1 - x0) / area
        for y in range(np.uint32(top), np.uint32(bottom + 1)):
            dy = np.float32(y) - y0
            for x in range(np.uint32(left), np.uint32(right + 1)):
                dx = np.float32(x) - x0
                u, v = ux * dx + uy * dy, vx * dx + vy * dy
                if min(u, v, np.float32(1) - u - v) >= EDGE:
                    owner[y, x] = t
                    weights[y, x, 0], weights[y, x, 1] = u, v


@kernel
def carry(owner: np.ndarray, weights: np.ndarray, vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Where each located pixel lies once the mesh is at `vertices`: (h, w, 2). Others stay put."""
    height, width = owner.shape
    places = np.empty((height, width, 2), np.float32)
    for y in range(height):
        for x in range(width):
            t = owner[y, x]
            if t < 0:
                places[y, x, 0], places[y, x, 1] = x, y
                continue
            for axis in range(2):
                first = vertices[triangles[t, 0], axis]
                second, third = vertices[triangles[t, 1], axis], vertices[triangles[t, 2], axis]
                places[y, x, axis] = first + weights[y, x, 0] * (second - first) + weights[y, x, 1] * (third - first)
    return places


def located(vertices: np.ndarray, triangles: np.ndarray, size: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """`locate` into new arrays of `size` (height, width)."""
    owner, weights = np.empty(size, np.int32), np.zeros((*size, 2), np.float32)
    locate(np.ascontiguousarray(vertices, np.float32), triangles, owner, weights)
    return owner, weights


def warp_image(
    image: np.ndarray, source: np.ndarray, target: np.ndarray, triangles: np.ndarray, size: tuple[int, ...]
) -> np.ndarray:
    """A picture of `size` in which what `image` shows at the `source` vertices is at `target`."""
    places = carry(*located(target, triangles, size), np.ascontiguousarray(source, np.float32), triangles)
    return cv2.remap(image, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
