"""The Muon optimiser of Jordan et al. PyTorch's own works only in bfloat16, which most CPUs emulate very slowly."""

import torch
from torch import Tensor

from tracker.training.networks.precision import ROUGH

MOMENTUM, WEIGHT_DECAY = 0.95, 0.05
QUINTIC, ROUNDS = (3.4445, -4.775, 2.0315), 5  # the Newton-Schulz iteration
STEP_SIZE = 0.2  # root mean square of a step at rate 1, which is about AdamW's


def _orthogonal(matrix: Tensor) -> Tensor:
    """With every singular value brought near 1."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = (matrix / (matrix.norm() + 1e-7)).to(ROUGH)
    for _ in range(ROUNDS):
        gram = matrix @ matrix.T
        matrix = QUINTIC[0] * matrix + (QUINTIC[1] * gram + QUINTIC[2] * gram @ gram) @ matrix
    return matrix


class Muon:
    def __init__(self, weights: list[torch.nn.Parameter]) -> None:
        self._pairs = [(one, torch.zeros_like(one)) for one in weights]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for weights, momentum in self._pairs:
            gradient = torch.as_tensor(weights.grad)
            direction = gradient.lerp(momentum.lerp_(gradient, 1 - MOMENTUM), MOMENTUM).flatten(1)
            size = rate * STEP_SIZE * max(direction.shape) ** 0.5
            weights.mul_(1 - rate * WEIGHT_DECAY).sub_(_orthogonal(direction).reshape(weights.shape), alpha=size)
