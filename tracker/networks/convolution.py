"""A stack of convolutions as a kernel, which runs every network. On ones this small, a runtime's overhead would show.

It multiplies in 16 bits, which is twice as fast as float32. A layer's inputs, and each output's weights, are scaled to
a vector of length `LEVELS`, so no range is calibrated and no sum can overflow.
"""

from typing import NamedTuple

import numpy as np

from tracker.core.jit import inlined, inner, kernel
from tracker.core.simd import LANES, add_pairs, aligned, as_floats, choose, load, no_sums, padded, store

WIDE = 2 * LANES  # outputs are taken this many at a time
LEVELS = 32000


class Layers(NamedTuple):
    weights: np.ndarray  # int16: by layer, group of outputs, pair of inputs, output and input
    scales: np.ndarray  # float32: each layer's steps, one for each output, then its biases
    table: np.ndarray  # a row for each layer: its size, its outputs, and its `Plan`


class Plan(NamedTuple):
    stride: int
    padding: int
    rectified: bool
    residual: bool  # its input is added to its output


Stack = list[tuple[np.ndarray, np.ndarray, Plan]]  # each layer's (size, size, inputs, outputs) weights, and its biases


def pack(stack: Stack) -> Layers:
    blocks, scales, table = [], [], []
    for weights, biases, plan in stack:
        size, _, inputs, outputs = weights.shape
        rows = np.zeros((size, size * inputs + size * inputs % 2, outputs + -outputs % WIDE), np.float32)
        rows[:, : size * inputs, :outputs] = weights.reshape(size, -1, outputs)
        steps = np.sqrt(np.einsum("rio,rio->o", rows, rows)) / LEVELS + 1e-20
        levels = np.rint(rows / steps).astype(np.int16).reshape(-1, 2, len(steps) // WIDE, WIDE)
        blocks.append(np.stack([levels[:, 0], levels[:, 1]], axis=3).swapaxes(0, 1))
        scales += [steps, biases, np.zeros(-outputs % WIDE)]
        table.append((size, padded(outputs), *plan))
    flat = aligned(sum(block.size for block in blocks) // 2).view(np.int16)
    np.concatenate(blocks, axis=None, out=flat)
    return Layers(flat, np.concatenate(scales, dtype=np.float32), np.array(table, np.int64))


@kernel
def forward(fields: tuple, maps: np.ndarray) -> np.ndarray:
    """Run a `Layers` on (height, width, channels) float32 maps. The result's channels are `padded`."""
    weights, scales, table = fields
    for number in range(len(table)):
        size, outputs, stride, padding, rectified, residual = table[number]
        (levels, step), before, inputs = _as_levels(maps, padding), maps, maps.shape[2]
        height, width = len(maps) + 2 * padding, maps.shape[1] + 2 * padding
        down, across = (height - size) // stride + 1, (width - size) // stride + 1
        maps = aligned(down * across * outputs).reshape(down, across, outputs)
        run, groups = (size * inputs + 1) // 2 * 2, (outputs + WIDE - 1) // WIDE * WIDE
        corners = _corners(down, across, width * stride * inputs, stride * inputs)
        floor = np.float32(0 if rectified else -1e30)
        _convolve(levels, step, corners, (size, run, width * inputs), weights, scales, groups, floor, maps)
        if residual:
            add(before, maps)
        weights, scales = weights[size * run * groups :], scales[2 * groups :]
    return maps


@inner
def add(source: np.ndarray, target: np.ndarray) -> None:
    for n in range(0, target.size, LANES):
        store(target, n, load(target, n) + load(source, n))


@inner
def _as_levels(maps: np.ndarray, padding: int) -> tuple[np.ndarray, np.float32]:
    """The maps as whole numbers in a border of zeros, and what 1 stands for."""
    values, squares, (height, width, channels) = maps.ravel(), np.float32(1e-20), maps.shape
    for n in range(len(values)):
        squares += values[n] * values[n]
    step, pitch = np.float32(np.sqrt(squares) / LEVELS), (width + 2 * padding) * channels
    levels, gain = np.zeros((height + 2 * padding) * pitch + 1, np.int16), np.float32(1) / step  # 1 for a last pair
    rows, length = (height, width * channels) if padding else (1, len(values))
    for y in range(rows):
        source, target = values[y * length :], levels[(y + padding) * pitch + padding * channels :]
        for n in range(length):
            target[n] = np.int32(np.rint(source[n] * gain))
    return levels, step


@inner
def _corners(down: int, across: int, row_step: int, column_step: int) -> np.ndarray:
    """Where each cell's inputs start."""
    corners = np.empty(down * across, np.int64)
    for y in range(down):
        for x in range(across):
            corners[y * across + x] = y * row_step + x * column_step
    return corners


@inlined
def _convolve(
    levels: np.ndarray, step: np.float32, corners: np.ndarray, window: tuple[int, int, int], weights: np.ndarray,
    scales: np.ndarray, groups: int, floor: np.float32, result: np.ndarray,
) -> None:  # fmt: skip
    """Four cells by two vectors of channels at a time, whose sums stay in registers.

    A cell's `window` is its rows, their length and their pitch.
    """
    last, outputs, (rows, run, pitch) = len(corners) - 1, result.shape[2], window
    for a in range(0, last + 1, 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        i, j, k, m, at = corners[a], corners[b], corners[c], corners[d], 0
        for channel in range(0, groups, WIDE):
            s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = no_sums()
            for row in range(rows):
                for n in range(row * pitch, row * pitch + run, 2):
                    s0, t0 = add_pairs(s0, weights, at, levels, i + n), add_pairs(t0, weights, at + WIDE, levels, i + n)
                    s1, t1 = add_pairs(s1, weights, at, levels, j + n), add_pairs(t1, weights, at + WIDE, levels, j + n)
                    s2, t2 = add_pairs(s2, weights, at, levels, k + n), add_pairs(t2, weights, at + WIDE, levels, k + n)
                    s3, t3 = add_pairs(s3, weights, at, levels, m + n), add_pairs(t3, weights, at + WIDE, levels, m + n)
                    at += 2 * WIDE
            for cell, sums, others in ((a, s0, t0), (b, s1, t1), (c, s2, t2), (d, s3, t3)):
                for first, whole in ((channel, sums), (channel + LANES, others)):
                    if first < outputs:
                        value = as_floats(whole) * step * load(scales, first) + load(scales, groups + first)
                        store(result, cell * outputs + first, choose(value - floor, value, floor))
