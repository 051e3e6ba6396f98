"""A stack of unpadded convolutions as a kernel. The close-ups are so small that a runtime's overhead would show."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracker.core.errors import ModelError
from tracker.core.jit import inlined, kernel
from tracker.core.simd import BLOCK, LANES, aligned, choose, item, load, store

WIDE = 2 * BLOCK  # channels are padded to a multiple of this, which is two vectors or four


class Layers(NamedTuple):
    weights: np.ndarray  # float32: each layer's biases, then its weights by row, column, input and output
    table: np.ndarray  # a row for each layer: its size, stride, inputs and outputs


def load_layers(path: Path) -> Layers:
    try:
        with np.load(path) as file:
            blocks, table = [], []
            for number, stride in enumerate(file["strides"]):
                weights = file[f"weights_{number}"]
                size, _, inputs, outputs = weights.shape
                rows = np.vstack([file[f"biases_{number}"], weights.reshape(-1, outputs)])
                blocks.append(np.pad(rows, ((0, 0), (0, -outputs % WIDE))))
                table.append((size, stride, inputs, blocks[-1].shape[1]))
    except Exception as error:  # those of a zip file share no narrower base
        raise ModelError(f"{path} is missing or damaged; install raftrack again") from error
    flat = aligned(sum(block.size for block in blocks))
    return Layers(np.concatenate(blocks, axis=None, out=flat), np.array(table, np.int64))


@kernel
def forward(layers: Layers, picture: np.ndarray) -> np.ndarray:
    """The last layer's outputs for a square float32 picture. Every other layer is rectified."""
    values, side, first = picture.ravel(), len(picture), 0
    for number in range(len(layers.table)):
        size, stride, inputs, outputs = layers.table[number]
        result = aligned(((side - size) // stride + 1) ** 2 * outputs)
        floor = np.float32(0 if number < len(layers.table) - 1 else -1e30)
        _convolve(values, side, layers.weights[first:], size, stride, inputs, outputs, floor, result)
        values, side, first = result, (side - size) // stride + 1, first + (1 + size * size * inputs) * outputs
    return values


@inlined
def _convolve(
    values: np.ndarray, side: int, weights: np.ndarray, size: int, stride: int, inputs: int, outputs: int,
    floor: np.float32, result: np.ndarray,
) -> None:  # fmt: skip
    """Four cells by two vectors of channels at a time, whose sums stay in registers."""
    across = (side - size) // stride + 1
    last = across * across - 1
    for channel in range(0, outputs, 2 * LANES):
        for a in range(0, last + 1, 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            i, j = _corner(a, across, side) * stride * inputs, _corner(b, across, side) * stride * inputs
            k, m = _corner(c, across, side) * stride * inputs, _corner(d, across, side) * stride * inputs
            s0 = s1 = s2 = s3 = load(weights, channel)
            t0 = t1 = t2 = t3 = load(weights, channel + LANES)
            at = outputs + channel
            for row in range(0, size * side * inputs, side * inputs):
                for n in range(row, row + size * inputs):
                    one, other = load(weights, at), load(weights, at + LANES)
                    x0, x1, x2, x3 = item(values, i + n), item(values, j + n), item(values, k + n), item(values, m + n)
                    s0, s1, s2, s3 = s0 + one * x0, s1 + one * x1, s2 + one * x2, s3 + one * x3
                    t0, t1, t2, t3 = t0 + other * x0, t1 + other * x1, t2 + other * x2, t3 + other * x3
                    at += outputs
            for cell, sums, others in ((a, s0, t0), (b, s1, t1), (c, s2, t2), (d, s3, t3)):
                store(result, cell * outputs + channel, choose(sums - floor, sums, floor))
                store(result, cell * outputs + channel + LANES, choose(others - floor, others, floor))


@inlined
def _corner(cell: int, across: int, side: int) -> int:
    return cell // across * side + cell % across
