"""Rebuild the shipped models: `python -m tracker.training.shipped --help`. `models/README.md` explains the stages."""

import os
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import cv2
import typer

from tracker.core.files import MODELS
from tracker.training.workshop import Workshop


class Target(StrEnum):
    HEAD = "head"
    AAMS = "aams"
    DETECTOR = "detector"
    LARGE = "aligner-large"
    SMALL = "aligner-small"
    EMBEDDER = "embedder"
    EYE = "eye"
    MOUTH = "mouth"
    REGRESSOR = "regressor"
    RACE = "race"


def main(
    data: Annotated[Path, typer.Argument(help="Holds stills/ and head/.", exists=True, file_okay=False)],
    work: Annotated[Path, typer.Argument(help="For examples and checkpoints. Run again with it to resume.")],
    only: Annotated[list[Target] | None, typer.Option(help="Build just this; may be repeated.")] = None,
    out: Annotated[Path, typer.Option(help="Where the models go.")] = MODELS,
    cores: Annotated[int, typer.Option(min=1)] = os.cpu_count() or 1,
    length: Annotated[float, typer.Option(min=0, help="Times the usual number of steps.")] = 1.0,
    fine_tune: Annotated[bool, typer.Option("--fine-tune", help="Start from the shipped networks' weights.")] = False,
    batch: Annotated[float, typer.Option(min=0.1, help="Times the usual examples in a step; for a GPU.")] = 1.0,
) -> None:
    """Build every shipped model, or some. The race of architectures runs only if it is named."""
    cv2.setNumThreads(1)  # a forked worker would wait for ever on the threads of OpenCV's pool
    workshop = Workshop(data, work, out, cores, length, fine_tune, batch)
    builders = {
        Target.HEAD: workshop.ship_head,
        Target.AAMS: workshop.ship_aams,
        Target.DETECTOR: workshop.ship_detector,
        Target.LARGE: lambda: workshop.ship_aligner("large"),
        Target.SMALL: lambda: workshop.ship_aligner("small"),
        Target.EMBEDDER: workshop.ship_embedder,
        Target.EYE: lambda: workshop.ship_closeup("eye"),
        Target.MOUTH: lambda: workshop.ship_closeup("mouth"),
        Target.REGRESSOR: workshop.ship_regressor,
        Target.RACE: workshop.race,
    }
    for target in only or [target for target in Target if target != Target.RACE]:
        builders[target]()


if __name__ == "__main__":
    typer.run(main)
