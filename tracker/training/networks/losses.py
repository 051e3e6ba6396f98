"""What the aligners are trained to reduce."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from tracker.model import scheme
from tracker.training.depth import rough_depth
from tracker.training.networks.architectures import Guess

WING_WIDTH, WING_CURVE = 10.0, 2.0  # the paper's ω and ε, in pixels
WING_PIXELS = 100.0  # pixels a face width, for those two
LANDMARK_WEIGHT, BOX_WEIGHT = 0.1, 0.25  # the paper's λ1 and λ2
DETAIL_WEIGHT = 0.05  # lip gap, lid gaps and gaze: small in pixels, but what people measure
SLIDE = 0.35  # the share of an offset along a contour that is forgiven
ON_CONTOURS = np.isin(
    range(scheme.POINTS), np.r_[1:16, 18:21, 23:26, 37, 38, 40, 41, 43, 44, 46, 47, 49:54, 55:60, 61:64, 65:68]
)
BEFORE, AFTER = (torch.tensor(np.arange(scheme.POINTS) + step * ON_CONTOURS) for step in (-1, 1))
AFTER[[41, 47, 59, 67]] = torch.tensor([36, 42, 48, 60])  # the eyes and lips are loops
MEAN_BOX = torch.tensor([-0.5, -0.5, 0.5, 0.5])


def wing(offsets: Tensor) -> Tensor:
    distance = WING_PIXELS * (offsets.square().sum(-1) + 1e-8).sqrt()
    join = WING_WIDTH - WING_WIDTH * math.log(1 + WING_WIDTH / WING_CURVE)
    return torch.where(distance < WING_WIDTH, WING_WIDTH * torch.log1p(distance / WING_CURVE), distance - join).mean()


def across_contours(offsets: Tensor, points: Tensor) -> Tensor:
    """Offsets with their part along a contour made smaller: where on it a point lies is partly its labeller's whim."""
    along = torch.nn.functional.normalize(points[:, AFTER] - points[:, BEFORE], dim=2)
    return offsets - SLIDE * along * (offsets * along).sum(2, keepdim=True)


def giou(boxes: Tensor, truth: Tensor) -> Tensor:
    def area(low: Tensor, high: Tensor) -> Tensor:
        return (high - low).clamp(min=0).prod(1)

    (low, high), (true_low, true_high) = boxes.split(2, 1), truth.split(2, 1)
    shared = area(low.maximum(true_low), high.minimum(true_high))
    union = area(low, high) + area(true_low, true_high) - shared
    hull = area(low.minimum(true_low), high.maximum(true_high))
    return shared / union - (hull - union) / hull


def pose_labels(points: Tensor, reference: Tensor) -> Tensor:
    """Yaw, pitch and roll of the affine camera that best takes a rough 3D face to the points."""
    solid = np.c_[reference.numpy(), rough_depth()]
    camera = torch.tensor(np.linalg.pinv(solid - solid.mean(axis=0)), dtype=torch.float32) @ points
    across, down = torch.nn.functional.normalize(camera, dim=1).unbind(2)
    return torch.stack([across[:, 2].asin(), down[:, 2].asin(), torch.atan2(down[:, 0], across[:, 0])], 1)


def details(points: Tensor) -> Tensor:
    lids = points[:, scheme.LOWER_LIDS] - points[:, scheme.UPPER_LIDS]
    lips = points[:, scheme.LOWER_INNER_LIP] - points[:, scheme.UPPER_INNER_LIP]
    gaze = points[:, 68:] - (points[:, [36, 42]] + points[:, [39, 45]]) / 2
    return torch.cat([lids, lips, lips, gaze, gaze], 1)


def aligner_loss(guess: Guess, points: Tensor, covered: Tensor, reference: Tensor) -> Tensor:
    """The paper's eq. 6 on the faces, which come first in the batch, and our extra outputs' losses."""
    faces = len(points)
    offsets = guess.points[:faces] - points
    boxes = torch.cat([points.amin(1), points.amax(1)], 1)
    errors = offsets.detach().norm(dim=2)
    log_errors = guess.log_errors[:faces]
    return (
        LANDMARK_WEIGHT * wing(across_contours(offsets, points))
        + BOX_WEIGHT * (1 - giou(guess.box[:faces] + MEAN_BOX, boxes)).mean()
        + (guess.pose[:faces] - pose_labels(points, reference)).square().mean()
        + DETAIL_WEIGHT * wing(details(offsets))
        + 0.1 * (errors * torch.exp(-log_errors) + log_errors).mean()  # least at the expected error
        + 0.3 * cross_entropy(guess.face, (torch.arange(len(guess.face)) < faces).float())
        + 0.1 * cross_entropy(guess.covered[:faces], (covered * 8).clamp(max=1))
    )
