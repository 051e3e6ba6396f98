"""Similarity transforms of (n, 2) points, as 2×3 matrices."""

import math

import numpy as np

from tracker.core.jit import inner, kernel


def similarity(scale: float, angle: float, x: float, y: float) -> np.ndarray:
    """Scale and turn (radians, clockwise in the image) about the origin, then move to (x, y)."""
    a, b = scale * math.cos(angle), scale * math.sin(angle)
    return np.array([[a, -b, x], [b, a, y]])


@kernel
def fit_similarity(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The similarity that takes `source` nearest to `target`, by least squares."""
    n = len(source)
    sx = sy = tx = ty = 0.0
    for i in range(n):
        sx += source[i, 0] / n
        sy += source[i, 1] / n
        tx += target[i, 0] / n
        ty += target[i, 1] / n
    dot = cross = norm = 0.0
    for i in range(n):
        x, y = source[i, 0] - sx, source[i, 1] - sy
        dot += x * (target[i, 0] - tx) + y * (target[i, 1] - ty)
        cross += x * (target[i, 1] - ty) - y * (target[i, 0] - tx)
        norm += x * x + y * y
    a, b = dot / norm, cross / norm
    return np.array(((a, -b, tx - a * sx + b * sy), (b, a, ty - b * sx - a * sy)))


@kernel
def fit_affine(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The affine map that takes `source` nearest to `target`, by least squares."""
    own, mixed = np.zeros((2, 3)), np.zeros((2, 3))  # each one's mean products with the source, and its mean
    for i in range(len(source)):
        for j in range(3):
            weight = (source[i, j] if j < 2 else 1.0) / len(source)
            for axis in range(2):
                own[axis, j] += weight * source[i, axis]
                mixed[axis, j] += weight * target[i, axis]
    for axis in range(2):
        for j in range(2):
            own[axis, j] -= own[axis, 2] * own[j, 2]
            mixed[axis, j] -= mixed[axis, 2] * own[j, 2]
    return compose(mixed, invert(own))


@kernel
def transform(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    moved = np.empty((len(points), 2))
    for i in range(len(points)):
        for axis in range(2):
            moved[i, axis] = matrix[axis, 0] * points[i, 0] + matrix[axis, 1] * points[i, 1] + matrix[axis, 2]
    return moved


@kernel
def compose(outer: np.ndarray, inner: np.ndarray) -> np.ndarray:
    """The affine map that applies `inner`, then `outer`."""
    result = np.empty((2, 3))
    for i in range(2):
        for j in range(3):
            result[i, j] = outer[i, 0] * inner[0, j] + outer[i, 1] * inner[1, j]
        result[i, 2] += outer[i, 2]
    return result


@inner
def bounds(points: np.ndarray, axis: int) -> tuple[float, float]:
    low, high = np.inf, -np.inf
    for i in range(len(points)):
        low, high = min(low, points[i, axis]), max(high, points[i, axis])
    return low, high


@inner
def scale_of(matrix: np.ndarray) -> float:
    return math.hypot(matrix[0, 0], matrix[1, 0])


@inner
def reduction(factor: float, left: float = 0, top: float = 0) -> np.ndarray:
    """From a picture's pixels to those of its region from (left, top), reduced by `factor`.

    Coordinates name pixel centres, so this is (x + 0.5) / k - 0.5 and not x / k.
    """
    return np.array(((1 / factor, 0.0, (0.5 - left) / factor - 0.5), (0.0, 1 / factor, (0.5 - top) / factor - 0.5)))


def align_shapes(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Generalised Procrustes analysis of (count, n, 2) shapes.

    Returns the mean, 1 wide with its box centred on the origin, and each shape in the mean's frame.
    """
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    mean = (centred / np.linalg.norm(centred, axis=(1, 2), keepdims=True)).mean(axis=0)
    for _ in range(4):
        mean = (mean - (mean.min(axis=0) + mean.max(axis=0)) / 2) / np.ptp(mean[:, 0])
        aligned = np.array([transform(invert(fit_similarity(mean, shape)), shape) for shape in shapes])
        reference, mean = mean, aligned.mean(axis=0)
    return reference, aligned


@kernel
def invert(matrix: np.ndarray) -> np.ndarray:
    """The inverse of an affine map."""
    determinant = matrix[0, 0] * matrix[1, 1] - matrix[0, 1] * matrix[1, 0]
    a, b = matrix[1, 1] / determinant, -matrix[0, 1] / determinant
    c, d = -matrix[1, 0] / determinant, matrix[0, 0] / determinant
    x, y = matrix[0, 2], matrix[1, 2]
    return np.array(((a, b, -a * x - b * y), (c, d, -c * x - d * y)))


@inner
def angle_of(matrix: np.ndarray) -> float:
    """Of a similarity, in radians, clockwise in the image."""
    return math.atan2(matrix[1, 0], matrix[0, 0])


def offset(first: np.ndarray, second: np.ndarray) -> float:
    """How far apart two placements are, in face widths."""
    (a, _, x), (b, _, y) = (first - second).tolist()
    return math.sqrt((a * a + b * b) / 4 + x * x + y * y) / scale_of(first)


@kernel
def mean_distance(first: np.ndarray, second: np.ndarray) -> float:
    total = 0.0
    for i in range(len(first)):
        total += np.sqrt((first[i, 0] - second[i, 0]) ** 2 + (first[i, 1] - second[i, 1]) ** 2)
    return total / len(first)
