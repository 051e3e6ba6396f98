"""The aligner's network. A full layer gives every output, and the cells of an 8×8 map also vote on where each point is.

`tracker.training.networks.architectures.Voting` is the same in PyTorch.
"""

import numpy as np

from tracker.core.jit import inner
from tracker.core.scheme import POINTS
from tracker.networks import crop
from tracker.networks.convolution import add, forward

CELLS = 8  # a side
CENTRES = ((np.arange(CELLS) - (CELLS - 1) / 2) * crop.SPAN / CELLS).astype(np.float32)  # in face units
VOTED = 0.5  # the votes' share in each point


@inner
def outputs_of(stacks: tuple, picture: np.ndarray) -> np.ndarray:
    """`stacks` are the fields of the fine, coarse, summary, context and voting layers. The points come first."""
    fine = forward(stacks[0], picture)
    coarse = forward(stacks[1], fine)
    outputs, context = forward(stacks[2], coarse).ravel(), forward(stacks[3], coarse)
    for y in range(CELLS):
        for x in range(CELLS):
            add(context[y // 2, x // 2], fine[y, x])
    _add_votes(forward(stacks[4], fine), outputs)
    return outputs


@inner
def _add_votes(votes: np.ndarray, points: np.ndarray) -> None:
    """Each cell gives log odds for every point, then offsets from itself in x, then in y."""
    sums = np.zeros((4, POINTS), np.float32)
    most, shares, xs, ys = sums[0], sums[1], sums[2], sums[3]
    for n in range(CELLS**2):
        cell = votes[n // CELLS, n % CELLS]
        for i in range(POINTS):
            most[i] = cell[i] if not n or cell[i] > most[i] else most[i]
    for n in range(CELLS**2):
        cell, x, y = votes[n // CELLS, n % CELLS], CENTRES[n % CELLS], CENTRES[n // CELLS]
        for i in range(POINTS):
            share = _exp(cell[i] - most[i])
            shares[i] += share
            xs[i] += share * (x + cell[POINTS + i])
            ys[i] += share * (y + cell[2 * POINTS + i])
    for i in range(POINTS):
        points[2 * i] += VOTED * xs[i] / shares[i]
        points[2 * i + 1] += VOTED * ys[i] / shares[i]


@inner
def _exp(x: np.float32) -> np.float32:
    """For x ≤ 0, within 1e-4. Unlike the library's, it is run on whole vectors."""
    small = (x if x > np.float32(-20) else np.float32(-20)) * np.float32(1 / 64)
    value = np.float32(1) + small * (np.float32(1) + small * np.float32(0.5))
    for _ in range(6):
        value *= value
    return value
