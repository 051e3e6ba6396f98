"""Linear algebra on float32 rows whose length is a multiple of `simd.BLOCK`."""

import numpy as np

from tracker.core.jit import inlined, kernel
from tracker.core.simd import BLOCK, LANES, item, load, store, total, zeros

CHUNK = 96  # rows multiplied at a time, so that they stay in the first-level cache
# A product is summed in two tiles of four vectors at once: side by side if a block has room, which saves loads.
BESIDE, BELOW = (LANES, 0) if LANES < BLOCK else (0, 4)


@inlined
def dot(first: np.ndarray, start: int, second: np.ndarray, other_start: int, length: int) -> np.float32:
    """The dot product of two stretches of contiguous arrays, given by flat positions."""
    sums = zeros()
    for i in range(0, length, LANES):
        sums = sums + load(first, start + i) * load(second, other_start + i)
    return total(sums)


@kernel
def gram(rows: np.ndarray, count: int, product: np.ndarray) -> None:
    """The upper triangle of SᵀS, for the first `count` rows of S."""
    size = rows.shape[1]
    product[:] = 0
    for first in range(0, count, CHUNK):
        for i in range(0, size, 4 + BELOW):
            for j in range(i // BLOCK * BLOCK, size, BLOCK):
                s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = zeros()
                for n in range(first, min(first + CHUNK, count)):
                    one, at = load(rows, n * size + j), n * size + i
                    s0, s1 = s0 + one * item(rows, at), s1 + one * item(rows, at + 1)
                    s2, s3 = s2 + one * item(rows, at + 2), s3 + one * item(rows, at + 3)
                    other, at = load(rows, n * size + j + BESIDE), at + BELOW
                    t0, t1 = t0 + other * item(rows, at), t1 + other * item(rows, at + 1)
                    t2, t3 = t2 + other * item(rows, at + 2), t3 + other * item(rows, at + 3)
                at = i * size + j
                for sums, others in ((s0, t0), (s1, t1), (s2, t2), (s3, t3)):
                    there = at + BELOW * size + BESIDE
                    store(product, at, load(product, at) + sums)
                    store(product, there, load(product, there) + others)
                    at += size


@kernel
def weighted_sum(rows: np.ndarray, count: int, weights: np.ndarray, result: np.ndarray) -> None:
    """Sᵀw, for the first `count` rows of S."""
    size = rows.shape[1]
    for j in range(0, size, LANES):
        even = odd = zeros()
        for n in range(0, count - 1, 2):
            even = even + load(rows, n * size + j) * item(weights, n)
            odd = odd + load(rows, (n + 1) * size + j) * item(weights, n + 1)
        if count % 2:
            even = even + load(rows, (count - 1) * size + j) * item(weights, count - 1)
        store(result, j, even + odd)


@kernel
def cholesky(matrix: np.ndarray) -> bool:
    """Replace the upper triangle by U, where UᵀU is the matrix. False if it is not positive definite."""
    size = len(matrix)
    for i in range(size):
        start = i // LANES * LANES
        for j in range(start, size, LANES):
            sums = load(matrix, i * size + j)
            for k in range(i):
                sums = sums - load(matrix, k * size + j) * item(matrix, k * size + i)
            store(matrix, i * size + j, sums)
        if not 0 < matrix[i, i] < np.inf:
            return False
        scale = np.float32(1) / np.sqrt(matrix[i, i])
        for j in range(start, size, LANES):
            store(matrix, i * size + j, load(matrix, i * size + j) * scale)
        for j in range(start, i):
            matrix[i, j] = 0
    return True


@kernel
def back_substitute(factor: np.ndarray, vector: np.ndarray) -> None:
    """Replace b by the x of UᵀU x = b."""
    size = len(factor)
    for i in range(size):
        value = vector[i] / factor[i, i]
        for j in range(i // LANES * LANES, size, LANES):
            store(vector, j, load(vector, j) - load(factor, i * size + j) * value)
        vector[i] = value
    for i in range(size - 1, -1, -1):
        value, vector[i], start = vector[i], 0, i // LANES * LANES
        vector[i] = (value - dot(factor, i * size + start, vector, start, size - start)) / factor[i, i]
