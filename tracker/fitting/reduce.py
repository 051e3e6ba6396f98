"""Downscaling one region of a frame, at a cost that hardly grows with the region's size."""

import numpy as np

from tracker.jit import kernel

MAX_ROWS = 6  # rows read for each reduced pixel; more costs memory traffic and changes little


@kernel
def reduce_region(frame: np.ndarray, left: int, top: int, width: int, height: int, factor: int) -> np.ndarray:
    """The means of `factor`-wide squares of a grey frame, from (left, top): (height, width) float32.

    Squares taller than MAX_ROWS are averaged over evenly spread rows. The frame's edge is repeated.
    """
    reduced = np.empty((height, width), np.float32)
    frame_height, frame_width = frame.shape
    span = width * factor
    first = min(max(-left, 0), span)
    last = max(min(frame_width - left, span), first)
    rows = min(factor, MAX_ROWS)
    sums = np.empty(span, np.uint16)
    inside = sums[first:last]
    share = np.float32(1 / (rows * factor))
    for y in range(height):
        sums[:] = 0
        before = after = 0
        for r in range(rows):
            within = (2 * min(r, rows - 1 - r) + 1) * factor // (2 * rows)
            row_number = top + y * factor + (within if 2 * r < rows else factor - 1 - within)
            row = frame[min(max(row_number, 0), frame_height - 1)]
            before, after = before + row[0], after + row[frame_width - 1]
            part = row[max(left + first, 0) :]
            for i in range(len(inside)):
                inside[i] += part[i]
        sums[:first], sums[last:] = before, after
        line = reduced[y]
        line[:] = 0
        for i in range(factor):
            column = sums[i:]
            for x in range(width):
                line[x] += column[np.uint32(x * factor)]
        for x in range(width):
            line[x] *= share
    return reduced
