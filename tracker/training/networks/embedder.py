"""The embedder, which gives two views of one person like vectors, and its training."""

import torch
from torch import Tensor, nn

from tracker.networks import crop
from tracker.training.networks.architectures import Residual, unit
from tracker.training.networks.optimise import Run, optimise
from tracker.training.networks.precision import DEVICE, roughly
from tracker.training.synthesis.pairs import Pairs

SIZE = 64  # of a vector
TEMPERATURE = 0.08  # of the contrastive loss, in units of cosine


class Embedder(nn.Module):
    """From the aligner's uint8 crops to unit vectors."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            unit(1, 16, 6, 4, 1), unit(16, 32, stride=2), Residual(32), unit(32, 64, stride=2), Residual(64),
            unit(64, 96, stride=2), Residual(96), nn.Flatten(), nn.Linear(96 * 9, SIZE, bias=False),
            nn.BatchNorm1d(SIZE),
        )  # fmt: skip

    def forward(self, crops: Tensor) -> Tensor:
        return nn.functional.normalize(self.layers((crops.float() - crop.MIDDLE) * crop.STEP).float())


def train_embedder(network: nn.Module, pairs: Pairs, run: Run) -> nn.Module:
    def loss(crops: Tensor) -> Tensor:
        """Each view must pick out its partner among all the others."""
        with roughly():
            vectors = network(crops.to(DEVICE))
        odds = (vectors @ vectors.T / TEMPERATURE).fill_diagonal_(-torch.inf)
        return nn.functional.cross_entropy(odds, torch.arange(len(odds), device=DEVICE) ^ 1)

    return optimise(network, pairs.batch, loss, run)
