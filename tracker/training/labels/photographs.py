"""The labelled photographs from which the shipped models learn. `models/README.md` describes the folder."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

import numpy as np

from tracker.core.scheme import EXPRESSIONS
from tracker.training.labels.pts import read_pts

MANUAL_SETS = ("lfpw", "helen", "afw")  # labelled by 300-W's people, and taken anywhere but in a studio
MAX_DOUBT = 12.0  # % of the eye distance between FairFace's two labelling models, past which its points are not used
MAX_TURNED_DOUBT, TURNED = 5.5, 25.0  # a stricter limit beyond this many degrees of yaw, where both models go wrong


class Kind(IntEnum):
    """Where a face and its points come from."""

    MANUAL = 0  # 300-W
    STUDIO = 1  # model-labelled, a few people against plain walls
    FAIRFACE = 2  # model-labelled, tightly cropped
    PROFILE = 3  # CFP: 30 points of a full profile
    RELABELLED = 4  # FairFace's hard faces, labelled by our own first network
    VARIED = 5  # a photograph, warped to another expression
    RENDERED = 6  # the 3D head, with a photograph's skin
    GRIMACING = 7  # the same, seen more from the front, with each blendshape in turn


@dataclass(frozen=True)
class Photograph:
    image: Path
    points: np.ndarray  # (70, 2), NaN where unknown
    kind: Kind
    expression: np.ndarray | None = None  # MediaPipe's blendshapes from 0 to 1, in the order of EXPRESSIONS

    @property
    def person(self) -> tuple[Path, str]:
        """Equal for two photographs whose names say that they show one person."""
        folder, name = self.image.parent, self.image.stem
        if folder.name == "muct":
            return folder, name[:4]
        return folder, name.partition("_")[0] if folder.name == "london" or self.kind == Kind.PROFILE else name


def labelled(stills: Path) -> list[Photograph]:
    """Every photograph for training that has usable points."""
    profiles = sorted((stills / "profile/train").glob("*.pts"))
    return [
        *crops(stills / "train"),
        *(Photograph(file.with_suffix(".webp"), read_pts(file), Kind.PROFILE) for file in profiles),
        *_fairface(stills),
    ]


def crops(folder: Path) -> list[Photograph]:
    """Each `.jpg` with a 70-point `.pts`, in one sub-folder a set."""
    return [
        Photograph(file.with_suffix(".jpg"), read_pts(file), Kind(file.parent.name not in MANUAL_SETS))
        for file in sorted(folder.glob("*/*.pts"))
    ]


def unlabelled(stills: Path) -> list[Path]:
    """FairFace's pictures without usable points: mostly profiles, and hidden or blurred faces."""
    return sorted(set(stills.glob("fairface/*/*.webp")) - {photograph.image for photograph in _fairface(stills)})


def _fairface(stills: Path) -> Iterator[Photograph]:
    for table in sorted(stills.glob("fairface/*.npz")):
        with np.load(table) as file:
            order = [file["shape_names"].tolist().index(name) for name in EXPRESSIONS]
            sound = file["doubt"] < np.where(np.abs(file["pose"][:, 1]) > TURNED, MAX_TURNED_DOUBT, MAX_DOUBT)
            rows = zip(file["number"][sound], file["points_x8"][sound] / 8, file["shapes"][sound] / 100, strict=True)
            for number, points, shapes in rows:
                yield Photograph(table.with_suffix("") / f"{number:05}.webp", points, Kind.FAIRFACE, shapes[order])
