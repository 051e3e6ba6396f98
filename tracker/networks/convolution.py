"""A stack of unpadded convolutions as a kernel. The close-ups are so small that a runtime's overhead would show.

It multiplies in 16 bits, which is twice as fast as float32. A layer's inputs, and each output's weights, are scaled to
a vector of length `LEVELS`, so no range is calibrated and no sum can overflow.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracker.core.errors import ModelError
from tracker.core.jit import inlined, inner, kernel
from tracker.core.simd import LANES, add_pairs, aligned, as_floats, choose, load, no_sums, store

WIDE = 2 * LANES  # channels are taken this many at a time, and padded to a multiple of it
LEVELS = 32000


class Layers(NamedTuple):
    weights: np.ndarray  # int16: by layer, group of outputs, pair of inputs, output and input
    scales: np.ndarray  # float32: each layer's steps, one for each output, then its biases
    table: np.ndarray  # a row for each layer: its size, stride, inputs and outputs


def load_layers(path: Path) -> Layers:
    """Inputs are taken in pairs, so a layer's size times its inputs must be even."""
    try:
        with np.load(path) as file:
            blocks, scales, table = [], [], []
            for number, stride in enumerate(file["strides"]):
                weights = file[f"weights_{number}"].astype(np.float32)
                size, _, inputs, outputs = weights.shape
                rows = np.pad(
                    np.vstack([file[f"biases_{number}"], weights.reshape(-1, outputs)]), ((0, 0), (0, -outputs % WIDE))
                )
                steps = np.linalg.norm(rows[1:], axis=0) / LEVELS + 1e-20
                blocks.append(np.rint(rows[1:] / steps).reshape(-1, 2, len(steps) // WIDE, WIDE).transpose(2, 0, 3, 1))
                scales += [steps, rows[0]]
                table.append((size, stride, inputs, len(steps)))
    except Exception as error:  # those of a zip file share no narrower base
        raise ModelError(f"{path} is missing or damaged; install raftrack again") from error
    flat = aligned(sum(block.size for block in blocks) // 2).view(np.int16)
    np.concatenate(blocks, axis=None, out=flat, casting="unsafe")
    return Layers(flat, np.concatenate(scales, dtype=np.float32), np.array(table, np.int64))


@kernel
def forward(layers: Layers, picture: np.ndarray) -> np.ndarray:
    """The last layer's outputs for a square float32 picture. Every other layer is rectified."""
    values, side, weights, scales = picture.ravel(), len(picture), layers.weights, layers.scales
    for number in range(len(layers.table)):
        size, stride, inputs, outputs = layers.table[number]
        levels, step = _as_levels(values)
        values = aligned(((side - size) // stride + 1) ** 2 * outputs)
        floor = np.float32(0 if number < len(layers.table) - 1 else -1e30)
        _convolve(levels, step, side, weights, scales, size, stride, inputs, outputs, floor, values)
        side, weights, scales = (
            (side - size) // stride + 1,
            weights[size * size * inputs * outputs :],
            scales[2 * outputs :],
        )
    return values


@inner
def _as_levels(values: np.ndarray) -> tuple[np.ndarray, np.float32]:
    """The values as whole numbers, and what 1 stands for."""
    squares = np.float32(1e-20)
    for n in range(len(values)):
        squares += values[n] * values[n]
    step = np.float32(np.sqrt(squares) / LEVELS)
    levels, gain = np.empty(len(values), np.int16), np.float32(1) / step
    for n in range(len(values)):
        levels[n] = np.int32(np.rint(values[n] * gain))
    return levels, step


@inlined
def _convolve(
    levels: np.ndarray, step: np.float32, side: int, weights: np.ndarray, scales: np.ndarray, size: int, stride: int,
    inputs: int, outputs: int, floor: np.float32, result: np.ndarray,
) -> None:  # fmt: skip
    """Four cells by two vectors of channels at a time, whose sums stay in registers."""
    across = (side - size) // stride + 1
    last = across * across - 1
    for a in range(0, last + 1, 4):
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        i, j = _corner(a, across, side) * stride * inputs, _corner(b, across, side) * stride * inputs
        k, m = _corner(c, across, side) * stride * inputs, _corner(d, across, side) * stride * inputs
        at = 0
        for channel in range(0, outputs, WIDE):
            s0 = s1 = s2 = s3 = t0 = t1 = t2 = t3 = no_sums()
            for row in range(0, size * side * inputs, side * inputs):
                for n in range(row, row + size * inputs, 2):
                    s0, t0 = add_pairs(s0, weights, at, levels, i + n), add_pairs(t0, weights, at + WIDE, levels, i + n)
                    s1, t1 = add_pairs(s1, weights, at, levels, j + n), add_pairs(t1, weights, at + WIDE, levels, j + n)
                    s2, t2 = add_pairs(s2, weights, at, levels, k + n), add_pairs(t2, weights, at + WIDE, levels, k + n)
                    s3, t3 = add_pairs(s3, weights, at, levels, m + n), add_pairs(t3, weights, at + WIDE, levels, m + n)
                    at += 2 * WIDE
            for cell, sums, others in ((a, s0, t0), (b, s1, t1), (c, s2, t2), (d, s3, t3)):
                for first, whole in ((channel, sums), (channel + LANES, others)):
                    value = as_floats(whole) * step * load(scales, first) + load(scales, outputs + first)
                    store(result, cell * outputs + first, choose(value - floor, value, floor))


@inlined
def _corner(cell: int, across: int, side: int) -> int:
    return cell // across * side + cell % across
