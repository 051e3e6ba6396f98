"""The regressor's network, and its training."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from tracker.core.scheme import EXPRESSIONS, POINTS
from tracker.training.networks.architectures import unit
from tracker.training.networks.optimise import Run, optimise
from tracker.training.networks.precision import DEVICE
from tracker.training.synthesis.shapes import Shapes

WIDTH = 96


def regressor() -> nn.Sequential:
    return nn.Sequential(unit(2 * POINTS, WIDTH, 1), unit(WIDTH, WIDTH, 1), nn.Conv2d(WIDTH, len(EXPRESSIONS), 1))


def train_regressor(network: nn.Module, shapes: Shapes, run: Run) -> nn.Module:
    def loss(batch: Sequence[Tensor]) -> Tensor:
        inputs, values, weights = (column.to(DEVICE) for column in batch)
        return cross_entropy(network(inputs).flatten(1), values, weights)

    return optimise(network, shapes.batch, loss, run)
