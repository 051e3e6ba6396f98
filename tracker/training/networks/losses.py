"""What the aligners are trained to reduce. Equation numbers are those of Gao and Ogawara's lightweight 3D face."""

import math
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from tracker.core import scheme
from tracker.core.head import FACE_MM, Solid
from tracker.core.scheme import EXPRESSIONS, IDENTITY_MODES
from tracker.training.networks.architectures import POINT_SCALE, Guess
from tracker.training.networks.precision import DEVICE

WING_WIDTH, WING_CURVE = 10.0, 2.0  # the paper's ω and ε, in pixels
WING_PIXELS = 100.0  # pixels a face width, for those two
VERTEX_WEIGHT = 0.7  # the paper's λ2
POSE_SPREADS, EXPRESSION_SPREAD = (0.1, 0.1, 0.1, 0.05, 0.05, 0.05), 0.15  # the units in which parameters are compared
POSE_LEVERS = (0.25, 0.25, 0.3, 0.3, 1.0, 1.0)  # face widths that the landmarks move for a unit of each pose value
# Weights of the parts of the loss. The details are lip gap, lid gaps and gaze: small, but what people measure.
POINTS, DETAILS, HEAD, ANGLES, ERRORS, VISIBLE, FACE, COVERED = 0.1, 0.07, 0.01, 0.3, 0.06, 0.2, 0.3, 0.1
HIDDEN_WEIGHT = 0.35  # of a point that cannot be seen, whose label is partly a guess
SLIDE = 0.35  # the share of an offset along a contour that is forgiven
ON_CONTOURS = np.isin(
    range(scheme.POINTS), np.r_[1:16, 18:21, 23:26, 37, 38, 40, 41, 43, 44, 46, 47, 49:54, 55:60, 61:64, 65:68]
)
# On the device, since a GPU would wait for each list of points that it is sent.
_on_device = partial(torch.tensor, device=DEVICE)
BEFORE, AFTER = (_on_device(np.arange(scheme.POINTS) + step * ON_CONTOURS) for step in (-1, 1))
AFTER[[41, 47, 59, 67]] = _on_device([36, 42, 48, 60])  # the eyes and lips are loops
UPPER = _on_device(scheme.UPPER_LIDS + 2 * scheme.UPPER_INNER_LIP)
LOWER = _on_device(scheme.LOWER_LIDS + 2 * scheme.LOWER_INNER_LIP)


def wing(offsets: Tensor) -> Tensor:
    """Of each (..., 2) offset in face widths."""
    distance = WING_PIXELS * (offsets.square().sum(-1) + 1e-8).sqrt()
    join = WING_WIDTH - WING_WIDTH * math.log(1 + WING_WIDTH / WING_CURVE)
    return torch.where(distance < WING_WIDTH, WING_WIDTH * torch.log1p(distance / WING_CURVE), distance - join)


def across_contours(offsets: Tensor, points: Tensor) -> Tensor:
    """Offsets with their part along a contour made smaller: where on it a point lies is partly its labeller's whim."""
    along = torch.nn.functional.normalize(points[:, AFTER] - points[:, BEFORE], dim=2)
    return offsets - SLIDE * along * (offsets * along).sum(2, keepdim=True)


def details(points: Tensor) -> Tensor:
    gaze = points[:, 68:] - (points[:, 36:43:6] + points[:, 39:46:6]) / 2
    return torch.cat([points[:, LOWER] - points[:, UPPER], gaze, gaze], 1)


class HeadLoss(nn.Module):
    """Equation 8: the weighted parameter distance, and the wing loss of the 3D head's projected landmarks."""

    def __init__(self, landmarks: Solid) -> None:
        super().__init__()
        self.mean = nn.Buffer(torch.tensor(landmarks.mean / FACE_MM, dtype=torch.float32))
        self.modes = nn.Buffer(torch.tensor(landmarks.modes / FACE_MM))
        self.levers = nn.Buffer(torch.cat([torch.tensor(POSE_LEVERS), self.modes.square().sum(2).mean(1).sqrt()]))
        spreads = [*POSE_SPREADS, *[1.0] * IDENTITY_MODES, *[EXPRESSION_SPREAD] * len(EXPRESSIONS)]
        self.spreads = nn.Buffer(torch.tensor(spreads))

    def forward(self, guessed: Tensor, true: Tensor) -> Tensor:
        """Both are (batch, parameters): pose, identity, expression."""
        weights = (guessed - true).detach().abs() * self.levers  # equation 4, to first order
        distance = (weights * ((guessed - true) / self.spreads).square()).sum(1) / (weights.sum(1) + 1e-8)
        return (
            distance.clamp(max=25).mean() + VERTEX_WEIGHT * wing(self.projected(guessed) - self.projected(true)).mean()
        )

    def projected(self, parameters: Tensor) -> Tensor:
        """Equations 1 and 2."""
        (yaw, tilt, roll, size, left, top), amounts = parameters[:, :6, None].unbind(1), parameters[:, 6:]
        x, y, z = (self.mean + torch.tensordot(amounts, self.modes, 1)).unbind(2)
        x, z = x * yaw.cos() + z * yaw.sin(), z * yaw.cos() - x * yaw.sin()
        y = y * tilt.cos() - z * tilt.sin()
        a, b = size.exp() * roll.cos(), size.exp() * roll.sin()
        return torch.stack([a * x - b * y + left, b * x + a * y + top], 2)


def as_labelled(guess: Guess, lean: Tensor, leans: Tensor) -> Tensor:
    """The first faces' points as their own labellers would place them, so that two habits are not averaged as noise."""
    faces, leans = len(leans), leans[:, None, None]
    return guess.points[:faces] + (leans.abs() == 1) * guess.manual[:faces] + leans * POINT_SCALE * lean


def aligner_loss(guess: Guess, lean: Tensor, head_loss: HeadLoss, truth: list[Tensor]) -> Tensor:
    """`truth` is a `Truth` of the faces, which come first in the batch."""
    points, visible, covered, pose, amounts, leans = truth
    faces, offsets = len(points), as_labelled(guess, lean, leans) - points
    weights, log_errors = HIDDEN_WEIGHT + (1 - HIDDEN_WEIGHT) * visible, guess.log_errors[:faces]
    parameters = torch.cat([guess.pose, guess.identity, guess.expression], 1)[:faces]
    return (
        POINTS * (weights * wing(across_contours(offsets, points))).mean()
        + DETAILS * wing(details(offsets)).mean()
        + HEAD * head_loss(parameters, torch.cat([pose, amounts], 1))
        + ANGLES * (guess.pose[:faces, :3] - pose[:, :3]).abs().mean()
        + ERRORS * (offsets.detach().norm(dim=2) * torch.exp(-log_errors) + log_errors).mean()  # least at the mean
        + VISIBLE * cross_entropy(guess.visible[:faces], visible)
        + FACE * cross_entropy(guess.face, (torch.arange(len(guess.face), device=points.device) < faces).float())
        + COVERED * cross_entropy(guess.covered[:faces], (covered * 8).clamp(max=1))
    )
