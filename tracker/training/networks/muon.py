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


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: list[torch.nn.Parameter]) -> None:
        super().__init__(weights, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        (group,) = self.param_groups
        for weights in group["params"]:
            momentum = self.state[weights].setdefault("momentum", torch.zeros_like(weights))
            direction = weights.grad.lerp(momentum.lerp_(weights.grad, 1 - MOMENTUM), MOMENTUM).flatten(1)
            size = group["lr"] * STEP_SIZE * max(direction.shape) ** 0.5
            weights.mul_(1 - group["lr"] * WEIGHT_DECAY).sub_(_orthogonal(direction).reshape(weights.shape), alpha=size)
