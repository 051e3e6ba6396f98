"""The aligner, with the body that is shipped, and the detector."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from tracker.core.scheme import EXPRESSIONS, IDENTITY_MODES, POINTS
from tracker.networks.voting import CENTRES, VOTED

SUMMARY = 256  # features from which an aligner regresses its outputs
POINT_SCALE = 0.1  # face widths that an output of 1 moves a point, so that training starts near the mean shape
USUAL_LOG_ERROR = -3.5  # of a point, in face widths: what an output of 0 stands for
POSE_SCALES = (0.5, 0.3, 0.2, 0.1, 0.1, 0.1)  # the usual sizes of the pose's six values


class Guess(NamedTuple):
    """What an aligner makes of a batch of crops. Lengths are in face units of the crop."""

    points: Tensor  # (batch, 70, 2), where the models that labelled most of the photographs would put them
    manual: Tensor  # (batch, 70, 2): from there to where 300-W's labellers would, but for their lean to one side
    log_errors: Tensor  # (batch, 70)
    visible: Tensor  # (batch, 70) log odds
    face: Tensor  # (batch,) log odds
    covered: Tensor  # (batch,) log odds that something is in front of the face
    pose: Tensor  # (batch, 6): yaw, tilt and roll in radians, log scale, x and y
    identity: Tensor
    expression: Tensor


OUTPUT_SIZES = [2 * POINTS, 2 * POINTS, POINTS, POINTS, 1, 1, len(POSE_SCALES), IDENTITY_MODES, len(EXPRESSIONS)]


def unit(inputs: int, outputs: int, size: int = 3, stride: int = 1, padding: int | None = None) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2 if padding is None else padding, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.branch = unit(channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return torch.add(features, self.branch(features))


class Voting(nn.Module):
    """3×3 convolutions and a full layer. The cells of its 8×8 map also vote on where each point is."""

    def __init__(self) -> None:
        super().__init__()
        self.first = unit(1, 32, 5, 3, 1)
        self.fine = nn.Sequential(unit(32, 48, stride=2), Residual(48), unit(48, 96, stride=2), Residual(96))
        self.coarse = nn.Sequential(unit(96, 128, stride=2), Residual(128), Residual(128))
        self.summary = nn.Sequential(unit(128, 64, 1), nn.Flatten(), nn.Linear(64 * 16, SUMMARY), nn.ReLU())
        self.context = nn.Sequential(unit(128, 96, 1), nn.Upsample(scale_factor=2))
        self.voters = unit(96, 96)
        self.votes = nn.Linear(96, 3 * POINTS)  # log odds, then offsets in x, then in y
        centres = torch.tensor(CENTRES)
        self.cells = nn.Buffer(torch.stack(torch.meshgrid(centres, centres, indexing="xy")).reshape(2, 64, 1))

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """The summary, and the points that the cells vote for."""
        fine = self.fine(self.first(crops))
        coarse = self.coarse(fine)
        voters = self.voters(torch.add(fine, self.context(coarse))).permute(0, 2, 3, 1).flatten(1, 2)
        odds, *offsets = self.votes(voters).float().split(POINTS, dim=2)
        shares = odds.softmax(dim=1)
        voted = [(shares * (self.cells[axis] + POINT_SCALE * offsets[axis])).sum(1) for axis in range(2)]
        return self.summary(coarse), torch.stack(voted, dim=2)


class Aligner(nn.Module):
    """Standardised crops (batch, 1, size, size) in, a `Guess` out."""

    def __init__(self, body: nn.Module) -> None:
        """`body` gives a summary of each crop, and points of its own or None."""
        super().__init__()
        self.body, self.last = body, nn.Linear(SUMMARY, sum(OUTPUT_SIZES))
        self.lean = nn.Parameter(torch.zeros(POINTS, 2))  # of 300-W's labellers, in units of POINT_SCALE
        self.pose_scales = nn.Buffer(torch.tensor(POSE_SCALES))
        nn.init.zeros_(self.last.weight)

    def forward(self, crops: Tensor) -> Guess:
        return self.read(*self.body(crops))

    def read(self, summary: Tensor, voted: Tensor | None) -> Guess:
        with torch.autocast(summary.device.type, enabled=False):  # 16 bits cannot place a point finely enough
            outputs = self.last(summary.float())
        points, manual, errors, visible, face, covered, pose, identity, expression = outputs.split(OUTPUT_SIZES, dim=1)
        points = POINT_SCALE * points.reshape(-1, POINTS, 2)
        return Guess(
            2 * points if voted is None else (1 - VOTED) * points + VOTED * voted,
            POINT_SCALE / 4 * manual.reshape(-1, POINTS, 2), errors + USUAL_LOG_ERROR, visible, face[:, 0],
            covered[:, 0], pose * self.pose_scales, identity, expression / 4,
        )  # fmt: skip


def detector() -> nn.Sequential:
    """For each 24-pixel window, 4 pixels apart: a face logit, x and y in strides, and log width."""
    return nn.Sequential(
        unit(1, 16, 4, 2, 0), unit(16, 32, 3, 2, 0), unit(32, 32, 3, 1, 0), unit(32, 32, 3, 1, 0), unit(32, 32, 1),
        nn.Conv2d(32, 4, 1),
    )  # fmt: skip
