"""Training the detector."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from tracker.detection.contrast import STRIDE, WINDOW
from tracker.training.networks.optimise import Run, optimise
from tracker.training.networks.precision import DEVICE, roughly
from tracker.training.synthesis.faces import Faces
from tracker.training.synthesis.windows import FACES, SIDE, windows

CELLS = (SIDE - WINDOW) // STRIDE + 1  # windows along a view of a face
CENTRES = (torch.arange(CELLS) * STRIDE + (WINDOW - 1) / 2).to(DEVICE)
CLUTTER_WEIGHT = 0.035  # of each window of clutter, against all of a batch's faces; the few tempting ones count most


def train_detector(network: nn.Module, faces: Faces, run: Run) -> nn.Module:
    def loss(batch: Sequence[Tensor]) -> Tensor:
        views, places, astray, scenes = (part.to(DEVICE) for part in batch)
        with roughly():
            # One batch, so that its normalisation cannot tell faces from clutter: each scene is cut into views.
            pieces = scenes.unfold(2, SIDE, SIDE - 16).unfold(3, SIDE, SIDE - 16).reshape(-1, 1, SIDE, SIDE)
            maps = network(torch.cat([views, astray, pieces])).float()
        seen, misplaced, clutter = maps.split([FACES, len(astray), len(pieces)])
        imagined = softplus(clutter[:, 0]).sum() + softplus(misplaced[:, 0, CELLS // 2, CELLS // 2]).sum() / 3
        return _face_loss(seen, places) + CLUTTER_WEIGHT * imagined

    return optimise(network, partial(windows, faces), loss, run)


def _face_loss(maps: Tensor, places: Tensor) -> Tensor:
    x = ((places[:, 0, None, None] - CENTRES) / STRIDE).expand(-1, CELLS, -1)
    y = ((places[:, 1, None, None] - CENTRES[:, None]) / STRIDE).expand(-1, -1, CELLS)
    distance, logits = x.abs().maximum(y.abs()), maps[:, 0]
    wanted = torch.stack([x, y, places[:, 2, None, None].expand_as(x) * 4], 1)
    misplaced = (maps[:, 1:] - wanted).abs().mean(1)[distance < 1.2].mean()
    return softplus(-logits[distance <= 0.55]).mean() + 0.5 * softplus(logits[distance > 1.6]).mean() + misplaced
