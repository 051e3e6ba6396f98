"""Finding labelled images: `.pts` files beside their pictures, and dlib's imglab XML."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tracker.core.errors import LabelError
from tracker.sources.images import files_under, is_image
from tracker.training.labels.imglab import read_imglab
from tracker.training.labels.pts import read_pts

SAME_FACE = 0.1  # of its width: the mean difference between two labels of a face, at most


@dataclass(frozen=True, eq=False)
class Example:
    image: Path
    points: np.ndarray  # (n, 2) in the upright image's pixels; NaN where hidden
    label: Path


def find_examples(places: Iterable[Path]) -> list[Example]:
    """Every example under these folders, or in these XML files. Raises `LabelError` naming the file at fault."""
    examples = [example for place in places for example in _examples_in(place)]
    usual = Counter(len(example.points) for example in examples).most_common(1)[0][0]
    for example in examples:
        if len(example.points) != usual:
            raise LabelError(
                f"{example.label}: {example.image.name} has {len(example.points)} points, but most have {usual}"
            )
        if not example.image.is_file():
            raise LabelError(f"{example.label}: its image {example.image} is missing")
    return examples


def _examples_in(place: Path) -> list[Example]:
    if not place.exists():
        raise LabelError(f"{place}: no such file or folder")
    try:
        files = files_under(place) if place.is_dir() else [place]
    except OSError as error:
        raise LabelError(f"{error.filename}: {error.strerror}") from error
    images = defaultdict(list)
    for file in filter(is_image, files):
        images[file.with_suffix("")].append(file)
    examples = [_paired(file, images) for file in files if file.suffix.lower() == ".pts"]
    tables = {file: boxes for file in files if file.suffix.lower() == ".xml" and (boxes := read_imglab(file))}
    if len(tables) > 1:
        raise LabelError(f"{place}: holds several XML files; name the one to train on, such as {next(iter(tables))}")
    paired = {example.image.resolve(): example.points for example in examples}
    for table, boxes in tables.items():
        examples += [
            Example(image, points, table) for image, points in boxes if not _same(points, paired.get(image.resolve()))
        ]
    if not examples:
        raise LabelError(f"{place}: holds no .pts files and no imglab XML with points")
    return examples


def _same(points: np.ndarray, others: np.ndarray | None) -> bool:
    """Whether two labels of one image are of one face: an XML is often a copy of the `.pts` files beside it."""
    if others is None or others.shape != points.shape:
        return False
    return bool(np.nanmean(np.abs(points - others)) < SAME_FACE * (np.nanmax(points[:, 0]) - np.nanmin(points[:, 0])))


def _paired(label: Path, images: dict[Path, list[Path]]) -> Example:
    stem = label.with_suffix("")
    found = images.get(stem) or [image for image in images.get(stem.with_suffix(""), []) if image == stem]
    if not found:
        raise LabelError(f"{label}: no image of the same name is beside it")
    if len(found) > 1:
        raise LabelError(f"{label}: could belong to {found[0].name} or to {found[1].name}; keep one")
    return Example(found[0], read_pts(label), label)
