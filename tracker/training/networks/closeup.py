"""A close-up's network, its loss, and its training."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from tracker.core import scheme
from tracker.networks import parts
from tracker.networks.parts import Part
from tracker.training.labels.photographs import Kind
from tracker.training.networks.architectures import unit
from tracker.training.networks.losses import HIDDEN_WEIGHT, across_contours, details, wing
from tracker.training.networks.optimise import Run, optimise
from tracker.training.networks.precision import DEVICE, roughly
from tracker.training.synthesis.patches import Patches

# Each layer's channels, size and stride. None is padded, so the last ones see the whole patch as one cell.
EYE_LAYERS = (32, 6, 3), (32, 3, 1), (64, 3, 2), (96, 3, 1), (128, 2, 1), (128, 1, 1)
MOUTH_LAYERS = (32, 6, 3), (32, 3, 1), (64, 3, 2), (96, 3, 1), (96, 3, 1), (128, 2, 1), (128, 1, 1)
POINTS, GAPS, PUPIL, ERRORS, SEEN, SHAPES, GAZE = 0.1, 0.1, 0.06, 0.05, 0.7, 16.0, 4.0  # weights in the loss
USUAL_ODDS = -2.5  # of a blendshape, from which training starts
JUDGED_FACES, JUDGED_WIDTHS = 500, (24.0, 96.0)


class CloseUp(nn.Sequential):
    """From (batch, 1, size, size) patches to the outputs that `tracker.networks.parts` lays out."""

    def __init__(self, part: Part) -> None:
        layers = MOUTH_LAYERS if part is parts.MOUTH else EYE_LAYERS
        inputs = 1, *(channels for channels, _, _ in layers)
        units = (unit(before, *layer, padding=0) for before, layer in zip(inputs[:-1], layers, strict=True))
        super().__init__(*units, nn.Conv2d(inputs[-1], part.outputs, 1))
        nn.init.zeros_(self[-1].weight)
        nn.init.constant_(self[-1].bias[parts.SHAPES :][: len(part.shapes)], USUAL_ODDS)

    def forward(self, patches: Tensor) -> Tensor:
        *hidden, last = self
        features = patches.to(DEVICE).float()
        with roughly():
            for layer in hidden:
                features = layer(features)
        return last(features.float()).flatten(1)  # 16 bits cannot place a point finely enough


class Loss:
    def __init__(self, part: Part) -> None:
        self._points = torch.tensor(part.points, device=DEVICE)
        self._upper, self._lower = (torch.tensor(points, device=DEVICE) for points in (part.upper, part.lower))

    def __call__(self, outputs: Tensor, truth: Sequence[Tensor]) -> dict[str, Tensor]:
        """Each term's mean. `truth` is a `PatchTruth`."""
        points, visible, seen, shapes, shape_weights, gaze, gaze_weights = (column.to(DEVICE) for column in truth)
        odds, placed = outputs[:, parts.SHAPES :].split([shapes.shape[1], 3 * points.shape[1]], dim=1)
        placed, plain = placed.reshape(len(points), -1, 3), seen.nan_to_num(1.0)[:, None]
        offsets = self._among_all(parts.POINT_SCALE * placed[..., :2] - points)
        across = across_contours(offsets, self._among_all(points))[:, self._points]
        gaps = offsets[:, self._lower] - offsets[:, self._upper]
        misses = torch.cat([offsets[:, self._points].norm(dim=2), gaps[..., 1].mean(1, keepdim=True).abs()], 1).detach()
        log_errors = torch.cat([placed[..., 2], outputs[:, parts.GAP_ERROR, None]], 1) + parts.USUAL_LOG_ERROR
        gazed = outputs[:, parts.GAZE_X : parts.SHAPES] * parts.GAZE_SCALE
        return {
            "points": POINTS * (HIDDEN_WEIGHT * wing(across)).mul(1 + 2 * visible * plain).mean(),
            "gaps": GAPS * (plain * wing(gaps)).mean(),
            "pupil": PUPIL * (plain[:, 0] * wing(details(offsets)[:, -2])).mean(),
            "errors": ERRORS * (misses * torch.exp(-log_errors) + log_errors).mean(),  # least at the mean
            "seen": SEEN * cross_entropy(outputs[:, parts.SEEN], plain[:, 0], seen.isfinite().float()),
            "shapes": SHAPES * cross_entropy(odds, shapes, plain * shape_weights),
            "gaze": GAZE * (plain * gaze_weights * (gazed - gaze).abs()).mean(),
        }

    def _among_all(self, values: Tensor) -> Tensor:
        return values.new_zeros(len(values), scheme.POINTS, 2).index_copy(1, self._points, values)


def train_closeup(network: nn.Module, patches: Patches, run: Run) -> nn.Module:
    loss, faces, judged = Loss(patches.part), patches.faces, []
    for kind in (Kind.FAIRFACE, Kind.GRIMACING):
        numbers = np.flatnonzero(faces.held_out & (faces.labels["kind"] == kind))[:JUDGED_FACES].tolist()
        for width in JUDGED_WIDTHS if numbers else ():
            pictures, truth = patches.of(numbers, [width] * len(numbers), np.random.default_rng(0))
            judged.append((f"{kind.name.lower()} {width:.0f} px", torch.tensor(pictures), [*map(torch.tensor, truth)]))

    @torch.no_grad()
    def report(averaged: nn.Module) -> str:
        return "".join(
            f"\n  {name}: "
            + ", ".join(f"{term} {value:.4f}" for term, value in loss(averaged(pictures), truth).items())
            for name, pictures, truth in judged
        )

    return optimise(network, patches.batch, lambda batch: sum(loss(network(batch[0]), batch[1]).values()), run, report)
