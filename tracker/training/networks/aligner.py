"""Training an aligner."""

import json
from pathlib import Path

import numpy as np
import torch

from tracker.model.geometry import compose, fit_similarity, transform
from tracker.model.scheme import IBUG_POINTS, MIRROR, eye_distance
from tracker.tracking.crop import CROP
from tracker.training.networks.architectures import Aligner, Guess
from tracker.training.networks.crops import Batch, Crops
from tracker.training.networks.losses import aligner_loss
from tracker.training.networks.optimise import export, optimise, restore
from tracker.training.networks.scenes import Scenes, Spot
from tracker.training.networks.stills import Stills, shrunk

BATCH = 96
ECHO_DELAY = 200  # each batch is shown again, mirrored, this many batches later: making one is slow
REPORTED_WIDTHS = {"small": (12, 16, 24), "large": (24, 48, 128)}


class Export(torch.nn.Module):
    """The outputs that tracking uses, for one crop."""

    def __init__(self, aligner: Aligner) -> None:
        super().__init__()
        self.aligner = aligner

    def forward(self, crops: torch.Tensor) -> tuple[torch.Tensor, ...]:
        guess: Guess = self.aligner(crops)
        return guess.points[0], guess.log_errors[0].exp(), torch.cat([guess.face, guess.covered])


def train_aligner(
    scenes: Scenes, lures: list[Spot], name: str, architecture: str, steps: int, out: Path, validation: Stills | None,
    start: Path | None,
) -> None:  # fmt: skip
    reference = scenes.stills.reference
    network, crops = Aligner(architecture, reference), Crops(scenes, name, lures)
    echoes: list[Batch] = []
    if start:
        restore(network, start)

    def loss() -> torch.Tensor:
        if len(echoes) > ECHO_DELAY:
            batch = echoes.pop(0)
        else:
            batch = crops.batch(BATCH)
            mirrored = batch.points[:, MIRROR] * np.array([-1, 1], np.float32)
            echoes.append(Batch(batch.crops[..., ::-1].copy(), mirrored, batch.covered, []))
        guess = network(torch.from_numpy(batch.crops))
        for spot, logit, points in zip(
            batch.spots, guess.face[len(batch.points) :].tolist(), guess.points[len(batch.points) :], strict=False
        ):
            if logit > -1:
                seen = fit_similarity(reference, points.detach().numpy().astype(float))
                crops.fooled.append(
                    Spot(spot.still, compose(spot.placement, seen)) if not len(spot.still.points) else spot
                )
        return aligner_loss(guess, torch.from_numpy(batch.points), torch.from_numpy(batch.covered), network.reference)

    def report() -> str:
        widths = REPORTED_WIDTHS[name] if validation else ()
        return "  ".join(f"{w} px: {_error(network, validation, w):.3f}" for w in widths if validation)

    optimise(network, loss, steps, out.with_suffix(".checkpoint"), report)
    metadata = {"reference": json.dumps(reference.round(5).tolist())}
    export(Export(network), torch.zeros(1, 1, CROP.size, CROP.size), ["points", "errors", "logits"], out, metadata)


@torch.no_grad()
def _error(network: Aligner, stills: Stills, width: int) -> float:
    """Mean error in % of the eye distance on faces shrunk to `width`, on the second of two passes."""
    reference, errors = network.reference.numpy().astype(float), []
    for still in stills.items:
        small = shrunk(still, width)
        points = truth = small.points
        for _ in range(2):
            placement = fit_similarity(reference, points)
            guess = network(torch.from_numpy(CROP.cut(small.image, placement))[None, None])
            points = transform(placement, guess.points[0].numpy().astype(float))
        errors.append(np.linalg.norm(points - truth, axis=1)[:IBUG_POINTS].mean() / eye_distance(truth))
    return 100 * float(np.mean(errors))
