"""Train one of the shipped networks: `python -m tracker.training.networks --help`."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch

from tracker.training.networks.aligner import train_aligner
from tracker.training.networks.architectures import ARCHITECTURES
from tracker.training.networks.crops import FACE_WIDTHS
from tracker.training.networks.detector import find_lures, train_detector
from tracker.training.networks.scenes import Scenes
from tracker.training.networks.stills import Stills

SOURCE_WIDTHS = {"detector": 72, "small": 72, "large": 104}  # pixels across the faces that are varied


def main() -> None:
    parser = argparse.ArgumentParser(description="Train a network on one core. Run it again to resume.")
    parser.add_argument("network", choices=["detector", *FACE_WIDTHS])
    parser.add_argument("stills", type=Path, help="a folder of .jpg files with 70-point .pts files")
    parser.add_argument("--out", type=Path, required=True, help="the ONNX file to write")
    parser.add_argument("--steps", type=int, required=True)
    parser.add_argument("--architecture", choices=ARCHITECTURES, default="voting")
    parser.add_argument("--detector", type=Path, help="teach an aligner to refuse what fools this detector")
    parser.add_argument("--validate", type=Path, help="stills on which to report an aligner's error")
    parser.add_argument("--start", type=Path, help="an aligner's checkpoint, whose weights to start from")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(options.seed)
    scenes = Scenes(Stills(options.stills, SOURCE_WIDTHS[options.network]), np.random.default_rng(options.seed))
    if options.network == "detector":
        train_detector(scenes, options.steps, options.out)
        return
    lures = find_lures(scenes, options.detector) if options.detector else []
    validation = Stills(options.validate) if options.validate else None
    train_aligner(
        scenes, lures, options.network, options.architecture, options.steps, options.out, validation, options.start
    )


if __name__ == "__main__":
    main()
