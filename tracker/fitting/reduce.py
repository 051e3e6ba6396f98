"""Downscaling one region of a frame, at a cost that hardly grows with the region's size."""

import numpy as np

from tracker.core.jit import inlined, kernel
from tracker.core.simd import LANES, choose, item, lane_numbers, load, store, total, zeros

MAX_ROWS = 6  # rows read for each reduced pixel; more costs memory traffic and changes little
NARROW = 6  # up to this factor, it is quicker to sum from every column and to keep a few of the sums


@kernel
def reduce_region(frame: np.ndarray, left: int, top: int, width: int, height: int, factor: int) -> np.ndarray:
    """The means of `factor`-wide squares of a grey frame, from (left, top): (height, width) float32.

    Squares taller than MAX_ROWS are averaged over evenly spread rows. The frame's edge is repeated.
    """
    reduced, span = np.empty((height, width), np.float32), width * factor
    sums, starts = np.zeros(span + 2 * LANES, np.float32), np.empty(min(factor, MAX_ROWS), np.int64)
    rows = len(starts)
    share, last = np.float32(1 / (rows * factor)), (factor - 1) // LANES * LANES
    tail = choose((factor - 1 - last) - lane_numbers(), 1, 0)
    for y in range(height):
        for r in range(rows):
            within = (2 * min(r, rows - 1 - r) + 1) * factor // (2 * rows)
            row = top + y * factor + (within if 2 * r < rows else factor - 1 - within)
            starts[r] = min(max(row, 0), len(frame) - 1) * frame.shape[1]
        _add_rows(frame, starts, left, span, sums)
        if factor <= NARROW:
            for x in range(0, span if factor > 1 else 0, LANES):
                square = load(sums, x)
                for i in range(1, factor):
                    square = square + load(sums, x + i)
                store(sums, x, square)
            for x in range(width):
                reduced[y, x] = item(sums, x * factor) * share
        else:
            for x in range(width):
                square = load(sums, x * factor + last) * tail
                for i in range(0, last, LANES):
                    square = square + load(sums, x * factor + i)
                reduced[y, x] = total(square) * share
    return reduced


@inlined
def _add_rows(frame: np.ndarray, starts: np.ndarray, left: int, span: int, sums: np.ndarray) -> None:
    """Sum `span` columns from `left`, over the rows at these flat positions."""
    width = frame.shape[1]
    for x in range(0, span, LANES):
        if 0 <= left + x <= width - LANES:
            columns = zeros()
            for r in range(len(starts)):
                columns = columns + load(frame, starts[r] + left + x)
            store(sums, x, columns)
        else:
            for i in range(x, x + LANES):
                column, value = min(max(left + i, 0), width - 1), np.float32(0)
                for r in range(len(starts)):
                    value += item(frame, starts[r] + column)
                sums[i] = value
