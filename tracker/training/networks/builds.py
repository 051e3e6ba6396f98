"""From examples to a network's two files: one for tracking, and beside it the float weights to fine-tune from."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import nn

from tracker.core.head import Head
from tracker.training.networks.aligner import train_aligner
from tracker.training.networks.architectures import Aligner, Voting, detector
from tracker.training.networks.checkpoints import load_weights, save_weights
from tracker.training.networks.closeup import CloseUp, train_closeup
from tracker.training.networks.detector import train_detector
from tracker.training.networks.embedder import Embedder, train_embedder
from tracker.training.networks.export import export_aligner, export_layers
from tracker.training.networks.optimise import Run
from tracker.training.networks.regressor import regressor, train_regressor
from tracker.training.networks.shufflenet import ShuffleNet
from tracker.training.synthesis.crops import Crops
from tracker.training.synthesis.faces import Faces
from tracker.training.synthesis.pairs import Pairs
from tracker.training.synthesis.patches import Patches
from tracker.training.synthesis.shapes import Shapes

BODIES: dict[str, Callable[[], nn.Module]] = {"voting": Voting, "shufflenet": ShuffleNet}
FLOAT = ".float"  # the suffix of the second


def build_aligner(
    crops: Crops, head: Head, run: Run, path: Path, start: Path | None = None, body: str = "voting"
) -> None:
    trained = _trained(
        lambda: Aligner(BODIES[body]()), lambda new: train_aligner(new, crops, head, run), run, path, start
    )
    if body == "voting":  # the other is only raced
        export_aligner(trained, path)


def build_detector(faces: Faces, run: Run, path: Path, start: Path | None = None) -> None:
    export_layers(_trained(detector, lambda new: train_detector(new, faces, run), run, path, start), path)


def build_embedder(pairs: Pairs, run: Run, path: Path, start: Path | None = None) -> None:
    export_layers(_trained(Embedder, lambda new: train_embedder(new, pairs, run), run, path, start), path)


def build_closeup(patches: Patches, run: Run, path: Path, start: Path | None = None) -> None:
    trained = _trained(lambda: CloseUp(patches.part), lambda new: train_closeup(new, patches, run), run, path, start)
    export_layers(trained, path)


def build_regressor(shapes: Shapes, run: Run, path: Path, start: Path | None = None) -> None:
    trained = _trained(regressor, lambda new: train_regressor(new, shapes, run), run, path, start)
    export_layers(trained, path, mean=shapes.mean)


def _trained(
    make: Callable[[], nn.Module], train: Callable[[Any], nn.Module], run: Run, path: Path, start: Path | None
) -> nn.Module:
    torch.manual_seed(run.seed)
    network = make()
    if start:
        load_weights(start, network)
    trained = train(network)
    save_weights(path.with_suffix(FLOAT), trained)
    return trained
