"""The piecewise-affine warp between two placements of one triangle mesh."""

import cv2
import numpy as np

from tracker.core.jit import inlined, inner, kernel
from tracker.core.simd import LANES, aligned, choose, item, lane_numbers, least, load, padded, store, zeros

EDGE = np.float32(-1e-5)  # a pixel centre on a shared edge must not fall between two triangles
MIN_AREA = np.float32(1e-4)  # twice the area, in pixels, below which a triangle is folded or flat
MAX_AREA = np.float32(1e12)
ZERO = np.float32(0)
INSET = 1.001  # pixels from the far edge, so that a sample has a neighbour there


def triangulate(vertices: np.ndarray) -> np.ndarray:
    """Delaunay triangles as (t, 3) vertex numbers, each clockwise in the image."""
    from scipy.spatial import Delaunay  # slow to import, and tracking never needs it

    return np.asarray(Delaunay(vertices).simplices, np.int32)


@kernel
def locate(vertices: np.ndarray, triangles: np.ndarray, height: int, width: int) -> np.ndarray:
    """Find the triangle that holds each pixel centre. A folded triangle faces away, and holds nothing.

    Returns three planes of (height, padded width): its number, or -1, and the barycentric weights of its
    second and third corner.
    """
    stride = padded(width)
    plane, columns = height * stride, lane_numbers()
    planes = aligned(3 * plane)
    for at in range(0, 3 * plane, LANES):
        store(planes, at, zeros() - 1)
    for t in range(len(triangles)):
        a, b, c = np.uint32(triangles[t, 0]), np.uint32(triangles[t, 1]), np.uint32(triangles[t, 2])
        x0, y0, x1, y1, x2, y2 = (
            vertices[a, 0],
            vertices[a, 1],
            vertices[b, 0],
            vertices[b, 1],
            vertices[c, 0],
            vertices[c, 1],
        )
        area = (x1 - x0) * (y2 - y0) - (x2 - x0) * (y1 - y0)
        if not MIN_AREA < area < MAX_AREA:
            continue
        left, right = _span(x0, x1, x2, width)
        top, bottom = _span(y0, y1, y2, height)
        ux, uy, vx, vy = (y2 - y0) / area, (x0 - x2) / area, (y0 - y1) / area, (x1 - x0) / area
        for x in range(left // LANES * LANES, right, LANES):
            dx = columns + (np.float32(x) - x0)
            for y in range(top, bottom):
                dy, at = np.float32(y) - y0, y * stride + x
                u, v = dx * ux + uy * dy, dx * vx + vy * dy
                inside = least(least(u, v), 1 - u - v) - EDGE
                store(planes, at, choose(inside, t, load(planes, at)))
                store(planes, at + plane, choose(inside, u, load(planes, at + plane)))
                store(planes, at + 2 * plane, choose(inside, v, load(planes, at + 2 * plane)))
    return planes.reshape(3, height, stride)


@inlined
def _span(a: np.float32, b: np.float32, c: np.float32, size: int) -> tuple[int, int]:
    """The range of whole numbers from the least to the most of three, within `size`."""
    end = np.float32(size)
    return int(np.ceil(min(max(min(a, b, c), ZERO), end))), int(min(max(max(a, b, c) + np.float32(1), ZERO), end))


@kernel
def carry(owner: np.ndarray, weights: np.ndarray, vertices: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    """Where each located pixel lies once the mesh is at `vertices`: planes of x and y. Others stay put."""
    height, width = owner.shape
    places, sides = np.empty((2, height, width), np.float32), np.empty((len(triangles), 2, 3), np.float32)
    for t in range(len(triangles)):
        for axis in range(2):
            first = sides[t, axis, 0] = vertices[triangles[t, 0], axis]
            for corner in (1, 2):
                sides[t, axis, corner] = vertices[triangles[t, corner], axis] - first
    for y in range(height):
        for x in range(width):
            at, u, v = 6 * owner[y, x], weights[y, x, 0], weights[y, x, 1]
            if at < 0:
                places[0, y, x], places[1, y, x] = x, y
            else:
                places[0, y, x] = item(sides, at) + u * item(sides, at + 1) + v * item(sides, at + 2)
                places[1, y, x] = item(sides, at + 3) + u * item(sides, at + 4) + v * item(sides, at + 5)
    return places


@inlined
def _cell(picture: np.ndarray, x: np.float32, y: np.float32) -> tuple[np.int32, np.float32, np.float32]:
    """The flat position of the pixel above and to the left, and how far beyond it the place is."""
    height, width = picture.shape
    x, y = min(max(ZERO, x), np.float32(width - INSET)), min(max(ZERO, y), np.float32(height - INSET))
    left, top = np.int32(x), np.int32(y)
    return np.int32(top * np.int32(width) + left), x - np.float32(left), y - np.float32(top)


@inlined
def _blend(picture: np.ndarray, at: np.int32, across: np.float32, down: np.float32) -> np.float32:
    below = at + picture.shape[1]
    upper = item(picture, at) + across * (item(picture, at + 1) - item(picture, at))
    lower = item(picture, below) + across * (item(picture, below + 1) - item(picture, below))
    return upper + down * (lower - upper)


@inlined
def between(picture: np.ndarray, x: np.float32, y: np.float32) -> np.float32:
    """A float32 picture's value between its pixels, by bilinear interpolation. Its edge is repeated."""
    at, across, down = _cell(picture, x, y)
    return _blend(picture, at, across, down)


@kernel
def remap(picture: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The picture's values at planes of x and y. Unlike OpenCV's, kernels can call it."""
    _, height, width = places.shape
    values, cells = np.empty((height, width), np.float32), np.empty(width, np.int32)
    across, down = np.empty(width, np.float32), np.empty(width, np.float32)
    for y in range(height):
        for x in range(width):  # apart from the look-ups, so that it is vectorised
            cells[x], across[x], down[x] = _cell(picture, places[0, y, x], places[1, y, x])
        for x in range(width):
            values[y, x] = _blend(picture, cells[x], across[x], down[x])
    return values


@inner
def warped(picture: np.ndarray, to_picture: np.ndarray, side: int) -> np.ndarray:
    """A square whose pixels an affine map takes into the picture."""
    places = np.empty((2, side, side), np.float32)
    for axis in range(2):
        across = np.float32(to_picture[axis, 0])
        for y in range(side):
            start = np.float32(to_picture[axis, 1] * y + to_picture[axis, 2])
            for x in range(side):
                places[axis, y, x] = start + across * np.float32(np.int32(x))
    return remap(picture, places)


def located(vertices: np.ndarray, triangles: np.ndarray, size: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    """For `size` (height, width): each pixel's triangle (h, w), or -1, and its weights there (h, w, 2)."""
    owner, *weights = locate(np.ascontiguousarray(vertices, np.float32), triangles, *size)[:, :, : size[1]]
    return owner.astype(np.int32), np.stack(weights, axis=2)


def warp_image(
    image: np.ndarray, source: np.ndarray, target: np.ndarray, triangles: np.ndarray, size: tuple[int, ...]
) -> tuple[np.ndarray, np.ndarray]:
    """A picture of `size` in which what `image` shows at the `source` vertices is at `target`, and the mesh's mask."""
    owner, weights = located(target, triangles, size)
    places = carry(owner, weights, np.ascontiguousarray(source, float), triangles)
    return cv2.remap(image, places[0], places[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), owner >= 0
