"""The aligners that are compared, and the detector."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tracker.model.scheme import POINTS
from tracker.tracking import crop
from tracker.training.networks.precision import roughly

EXTRAS = POINTS + 2 + 3 + 4  # log errors; face and cover logits; pose; box


class Guess(NamedTuple):
    """Lengths are in face units of the crop."""

    points: Tensor
    log_errors: Tensor
    face: Tensor
    covered: Tensor
    pose: Tensor
    box: Tensor


def unit(inputs: int, outputs: int, size: int = 3, stride: int = 1, padding: int | None = None) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2 if padding is None else padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def stem(channels: int) -> nn.Sequential:
    """From the crop to a 16×16 map."""
    return nn.Sequential(unit(1, 32, crop.PATCH, crop.PATCH_STRIDE, 1), unit(32, channels, 3, 2))


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = unit(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return torch.add(features, self.branch(features))


def _regressed(outputs: Tensor, reference: Tensor, scale: float = 0.05) -> tuple[Tensor, Tensor]:
    """The points, from offsets to the mean shape, and the other outputs."""
    outputs = outputs.float()
    return reference + scale * outputs[:, : 2 * POINTS].reshape(-1, POINTS, 2), outputs[:, 2 * POINTS :]


class Plain(nn.Module):
    """3×3 convolutions, then two full layers."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(stem(48), Residual(48), unit(48, 96, stride=2), Residual(96))
        self.coarse = nn.Sequential(unit(96, 128, stride=2), Residual(128), Residual(128))
        self.summary = nn.Sequential(unit(128, 64, 1), nn.Flatten(), nn.Linear(64 * 16, 256), nn.ReLU())
        self.last = nn.Linear(256, 2 * POINTS + EXTRAS)

    def forward(self, crops: Tensor, reference: Tensor) -> tuple[Tensor, Tensor]:
        return _regressed(self.last(self.summary(self.coarse(self.fine(crops)))), reference)


class Voting(Plain):
    """The plain network, averaged with the votes of its 8×8 cells on where each point is."""

    def __init__(self) -> None:
        super().__init__()
        self.context = nn.Sequential(unit(128, 96, 1), nn.Upsample(scale_factor=2))
        self.voters = unit(96, 96)
        self.votes = nn.Conv1d(96, 3 * POINTS, 1)  # log odds, then offsets in x, then in y
        centres = (torch.arange(8) - 3.5) * crop.SPAN / 8
        self.cells = nn.Buffer(torch.stack(torch.meshgrid(centres, centres, indexing="xy")).reshape(2, 1, 64))

    def forward(self, crops: Tensor, reference: Tensor) -> tuple[Tensor, Tensor]:
        fine = self.fine(crops)
        coarse = self.coarse(fine)
        points, extras = _regressed(self.last(self.summary(coarse)), reference, scale=0.1)
        votes = self.votes(self.voters(torch.add(fine, self.context(coarse))).flatten(2)).float()
        odds, offsets = votes.reshape(-1, 3, POINTS, 64).split([1, 2], dim=1)
        voted = (odds.softmax(dim=3) * (self.cells + 0.1 * offsets)).sum(3)
        return (points + voted.transpose(1, 2)) / 2, extras


class Attention(nn.Module):
    """CBAM: attention over channels, then over places."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channels = nn.Sequential(
            nn.Conv2d(channels, channels // 8, 1), nn.ReLU(), nn.Conv2d(channels // 8, channels, 1)
        )
        self.places = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, features: Tensor) -> Tensor:
        pooled = features.mean((2, 3), keepdim=True), features.amax((2, 3), keepdim=True)
        features = features * torch.sigmoid(self.channels(pooled[0]) + self.channels(pooled[1]))
        maps = torch.cat([features.mean(1, keepdim=True), features.amax(1, keepdim=True)], 1)
        return features * torch.sigmoid(self.places(maps))


class DenseBlock(nn.Module):
    GROWTH = 16

    def __init__(self, channels: int, depth: int) -> None:
        super().__init__()
        widths = [channels + self.GROWTH * i for i in range(depth)]
        self.layers = nn.ModuleList(nn.Sequential(unit(width, 32, 1), unit(32, self.GROWTH)) for width in widths)
        self.attention = Attention(channels + self.GROWTH * depth)

    def forward(self, features: Tensor) -> Tensor:
        for layer in self.layers:
            features = torch.cat([features, layer(features)], 1)
        return torch.as_tensor(self.attention(features))


class Dense(nn.Module):
    """Gao and Ogawara's network in small: dense blocks with CBAM, pooled from three stages."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.ModuleList(
            [
                nn.Sequential(stem(32), DenseBlock(32, 3)),
                nn.Sequential(unit(80, 64, 1), nn.AvgPool2d(2), DenseBlock(64, 6)),
                nn.Sequential(unit(160, 128, 1), nn.AvgPool2d(2), DenseBlock(128, 8)),
            ]
        )
        self.last = nn.Linear(80 + 160 + 256, 2 * POINTS + EXTRAS)

    def forward(self, crops: Tensor, reference: Tensor) -> tuple[Tensor, Tensor]:
        pooled = []
        for stage in self.stages:
            crops = stage(crops)
            pooled.append(crops.mean((2, 3)))
        return _regressed(self.last(torch.cat(pooled, 1)), reference)


ARCHITECTURES: dict[str, Callable[[], nn.Module]] = {"plain": Plain, "dense": Dense, "voting": Voting}


class Aligner(nn.Module):
    """Standardised uint8 crops (batch, 1, size, size) in, a `Guess` out."""

    def __init__(self, architecture: str, reference: np.ndarray) -> None:
        super().__init__()
        self.body = ARCHITECTURES[architecture]()
        self.reference = nn.Buffer(torch.tensor(reference, dtype=torch.float32))

    def forward(self, crops: Tensor) -> Guess:
        return self.guess((crops.float() - crop.MIDDLE) * crop.STEP)

    def guess(self, contrasts: Tensor) -> Guess:
        with roughly(self.training):
            points, extras = self.body(contrasts, self.reference)
        errors, face, covered, pose, box = extras.split([POINTS, 1, 1, 3, 4], dim=1)
        return Guess(points, errors - 3.5, face[:, 0], covered[:, 0], pose, 0.1 * box)


def detector() -> nn.Sequential:
    """For each 24-pixel window, 4 pixels apart: a face logit, x and y in strides, and log width."""
    return nn.Sequential(
        unit(1, 16, 4, 2, 0), unit(16, 32, 3, 2, 0), unit(32, 32, 3, 1, 0), unit(32, 32, 3, 1, 0), unit(32, 32, 1),
        nn.Conv2d(32, 4, 1),
    )  # fmt: skip
