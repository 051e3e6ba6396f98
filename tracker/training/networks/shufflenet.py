"""Gao and Ogawara's ShuffleNetV2 Plus with squeeze-and-excitation, narrowed to our aligner's run time."""

import torch
from torch import Tensor, nn

from tracker.training.networks.architectures import SUMMARY

XCEPTION = 0  # in place of a kernel size: the deeper unit, with three 5×5 depthwise convolutions
# Each stage's channels, and its units' kernels. A stage's first unit halves the map.
STAGES = ((32, (3,)), (64, (3, 5)), (128, (7, XCEPTION)), (192, (5, 3)))
STEM = 16
EXCITED_FROM = 2  # the first stage with squeeze-and-excitation


def _pointwise(inputs: int, outputs: int, activation: type[nn.Module]) -> list[nn.Module]:
    return [nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs), activation()]


def _depthwise(channels: int, size: int, stride: int) -> list[nn.Module]:
    convolution = nn.Conv2d(channels, channels, size, stride, size // 2, groups=channels, bias=False)
    return [convolution, nn.BatchNorm2d(channels)]


class SqueezeAndExcitation(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.gates = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(channels, channels // 4, 1), nn.ReLU(),
            nn.Conv2d(channels // 4, channels, 1), nn.Hardsigmoid(),
        )  # fmt: skip

    def forward(self, features: Tensor) -> Tensor:
        return torch.mul(features, self.gates(features))


class ShuffleUnit(nn.Module):
    """Half the channels pass through a branch, and the halves are then interleaved."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stage: int) -> None:
        super().__init__()
        half, stride, activation = outputs // 2, 1 + (inputs != outputs), nn.Hardswish if stage else nn.ReLU
        taken = inputs if stride == 2 else half
        if kernel == XCEPTION:
            layers = [one for _ in range(3) for one in (*_depthwise(half, 5, 1), *_pointwise(half, half, activation))]
        else:
            layers = _pointwise(taken, half, activation) + _depthwise(half, kernel, stride)
            layers += _pointwise(half, half, activation)
        self.branch = nn.Sequential(*layers, *([SqueezeAndExcitation(half)] if stage >= EXCITED_FROM else []))
        self.bypass = None
        if stride == 2:
            self.bypass = nn.Sequential(*_depthwise(inputs, kernel, 2), *_pointwise(inputs, half, activation))

    def forward(self, features: Tensor) -> Tensor:
        kept, changed = (self.bypass(features), features) if self.bypass else features.chunk(2, dim=1)
        return torch.stack([kept, self.branch(changed)], dim=2).flatten(1, 2)


class ShuffleNet(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Sequential(nn.Conv2d(1, STEM, 3, 2, 1, bias=False), nn.BatchNorm2d(STEM), nn.Hardswish())
        units, inputs = [], STEM
        for stage, (channels, kernels) in enumerate(STAGES):
            for kernel in kernels:
                units.append(ShuffleUnit(inputs, channels, kernel, stage))
                inputs = channels
        self.units = nn.Sequential(*units)
        # The paper pools the last map. Keeping its 3×3 places tells more about where the points are.
        self.summary = nn.Sequential(
            *_pointwise(inputs, 128, nn.Hardswish), nn.Flatten(), nn.Linear(128 * 9, SUMMARY), nn.Hardswish()
        )

    def forward(self, crops: Tensor) -> tuple[Tensor, None]:
        with torch.autocast(crops.device.type, enabled=False):  # depthwise layers are three times slower in 16 bits
            return self.summary(self.units(self.first(crops))), None
