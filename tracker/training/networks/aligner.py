"""Training an aligner."""

from pathlib import Path

import numpy as np
import torch

from tracker.model.geometry import compose, fit_similarity, invert, transform
from tracker.model.scheme import IBUG_POINTS, MIRROR, eye_distance
from tracker.tracking.crop import standard_crop
from tracker.training.networks.architectures import Aligner
from tracker.training.networks.crops import Batch, Crops
from tracker.training.networks.losses import aligner_loss
from tracker.training.networks.optimise import optimise, restore
from tracker.training.networks.quantise import export_aligner
from tracker.training.networks.scenes import Scenes, Spot
from tracker.training.networks.stills import Still, Stills, shrunk

BATCH = 96
EXAMPLES = 400  # crops from which the ranges for 8 bits are taken
ECHO_DELAY = 200  # each batch is shown again, mirrored, this many batches later: making one is slow
FINE_TUNING = 0.4  # of the learning rates, for a run that starts from trained weights
REPORTED_WIDTHS = {"small": (12, 16, 24), "large": (24, 48, 128)}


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

    optimise(network, loss, steps, out.with_suffix(".checkpoint"), report, FINE_TUNING if start else 1)
    export_aligner(
        network, crops.batch(EXAMPLES).crops, out, {"reference": reference, "lean": lean(network, scenes.stills)}
    )


@torch.no_grad()
def _aligned(network: Aligner, image: np.ndarray, points: np.ndarray) -> np.ndarray:
    placement = fit_similarity(network.reference.numpy().astype(float), points)
    guess = network(torch.from_numpy(standard_crop(image, placement))[None, None])
    return transform(placement, guess.points[0].numpy().astype(float))


def lean(network: Aligner, stills: Stills) -> np.ndarray:
    """How 300-W's points lie off those of a network, in the way that mirroring hides from it. In face units."""
    offsets = []
    for still in (still for still in stills.items if not still.studio):
        to_face = invert(fit_similarity(stills.reference, still.points))
        turned = _aligned(network, still.image[:, ::-1].copy(), _flipped(still, still.points))
        seen = (_aligned(network, still.image, still.points) + _flipped(still, turned)) / 2
        offsets.append(transform(to_face, still.points) - transform(to_face, seen))
    usual = np.median(offsets, axis=0)
    return (usual - usual[MIRROR] * (-1, 1)) / 2


def _flipped(still: Still, points: np.ndarray) -> np.ndarray:
    return points[MIRROR] * (-1, 1) + (still.image.shape[1] - 1, 0)


def _error(network: Aligner, stills: Stills, width: int) -> float:
    """Mean error in % of the eye distance on faces shrunk to `width`, on the second of two passes."""
    errors = []
    for still in stills.items:
        small = shrunk(still, width)
        points, truth = _aligned(network, small.image, _aligned(network, small.image, small.points)), small.points
        errors.append(np.linalg.norm(points - truth, axis=1)[:IBUG_POINTS].mean() / eye_distance(truth))
    return 100 * float(np.mean(errors))
