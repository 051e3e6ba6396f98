"""Training an aligner, and judging it on the faces that are held out."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from tracker.core.head import Head
from tracker.networks import crop
from tracker.training.labels.photographs import Kind
from tracker.training.networks.architectures import Aligner, Guess
from tracker.training.networks.losses import HeadLoss, aligner_loss, as_labelled
from tracker.training.networks.optimise import Run, optimise
from tracker.training.networks.precision import DEVICE, roughly
from tracker.training.synthesis.crops import Crops, held_out
from tracker.training.synthesis.faces import Faces

JUDGED_KINDS, JUDGED_FACES = (Kind.FAIRFACE, Kind.PROFILE, Kind.RENDERED), 200  # of each kind, at most


def guess(network: nn.Module, crops: Tensor) -> Guess:
    """From (batch, 1, size, size) uint8 crops."""
    result: Guess = network((crops.to(DEVICE).float() - crop.MIDDLE) * crop.STEP)
    return result


def train_aligner(network: Aligner, crops: Crops, head: Head, run: Run) -> nn.Module:
    head_loss = HeadLoss(head.landmarks).to(DEVICE)

    def loss(batch: tuple[Tensor, Sequence[Tensor]]) -> Tensor:
        with roughly():
            guessed = guess(network, batch[0])
        return aligner_loss(guessed, network.lean, head_loss, [column.to(DEVICE) for column in batch[1]])

    def report(averaged: nn.Module) -> str:
        widths = 1.25 * crops.widths[0], crops.widths[1]
        return "  ".join(f"{width:.0f} px: {judge(averaged, crops.faces, width)}" for width in widths)

    return optimise(network, crops.batch, loss, run, report)


@torch.no_grad()
def judge(network: nn.Module, faces: Faces, width: float) -> str:
    """For each kind of face: the visible points' mean error in % of the face's width, and the yaw's in degrees."""
    figures = []
    for kind in JUDGED_KINDS:
        if numbers := np.flatnonzero(faces.held_out & (faces.labels["kind"] == kind))[:JUDGED_FACES].tolist():
            crops, truth = held_out(faces, numbers, width)
            guessed = guess(network, torch.from_numpy(crops[:, None]))
            points = as_labelled(guessed, network.get_parameter("lean"), torch.from_numpy(truth.lean).to(DEVICE))
            error = np.average(np.linalg.norm(points.cpu().numpy() - truth.points, axis=2), weights=truth.visible)
            yaw = np.abs(guessed.pose[:, 0].cpu().numpy() - truth.pose[:, 0]).mean()
            figures.append(f"{kind.name.lower()} {100 * error:.3f} {np.degrees(yaw):.1f}°")
    return ", ".join(figures)
