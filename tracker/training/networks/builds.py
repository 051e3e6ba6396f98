"""From examples to a network's two files: ONNX for tracking, and beside it the float weights to fine-tune from."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import nn

from tracker.analysis.head import Head
from tracker.training.networks.aligner import train_aligner
from tracker.training.networks.architectures import Aligner, Voting, detector
from tracker.training.networks.checkpoints import load_weights, save_weights
from tracker.training.networks.detector import train_detector
from tracker.training.networks.export import export_aligner, export_detector
from tracker.training.networks.optimise import Run
from tracker.training.networks.shufflenet import ShuffleNet
from tracker.training.synthesis.crops import Crops
from tracker.training.synthesis.faces import Faces

BODIES: dict[str, Callable[[], nn.Module]] = {"voting": Voting, "shufflenet": ShuffleNet}
EXAMPLES = 3  # batches from which the ranges for 8 bits are taken


def build_aligner(
    crops: Crops, head: Head, run: Run, path: Path, start: Path | None = None, body: str = "voting"
) -> None:
    torch.manual_seed(run.seed)
    network = Aligner(BODIES[body]())
    if start:
        load_weights(start, network)
    trained = train_aligner(network, crops, head, run)
    save_weights(path.with_suffix(".npz"), trained)
    examples = np.concatenate([crops.batch(np.random.default_rng(seed))[0] for seed in range(EXAMPLES)])
    export_aligner(trained, examples if body == "voting" else None, path)  # ShuffleNet is slower in 8 bits


def build_detector(faces: Faces, run: Run, path: Path, start: Path | None = None) -> None:
    torch.manual_seed(run.seed)
    network = detector()
    if start:
        load_weights(start, network)
    trained = train_detector(network, faces, run)
    save_weights(path.with_suffix(".npz"), trained)
    export_detector(trained, path)
