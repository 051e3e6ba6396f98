"""Photographs, seeded starting shapes, and one fitter's errors on them."""

from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import cv2
import numpy as np

from tracker.appearance.still import StillFitter
from tracker.core.errors import LabelError
from tracker.model.geometry import compose, fit_similarity, invert, reduction, similarity, transform
from tracker.sources.images import read_grey
from tracker.training.aam.build import complete
from tracker.training.labels.dataset import find_examples

ITERATIONS = 40
STARTS = 2  # a test image
DISTURBANCE = np.array([1.0, 1.0, 0.7, 0.7])  # of log scale, angle, x and y in face widths, at amplitude 1
LEAST_PHOTOS = 8


@dataclass(frozen=True, eq=False)
class Photo:
    person: str
    file: Path
    points: np.ndarray  # NaN where hidden; only these are scored
    shape: np.ndarray  # with hidden points filled in, for training


@dataclass(frozen=True, eq=False)
class Trial:
    photo: Photo
    start: np.ndarray


def read_photos(folder: Path) -> list[Photo]:
    examples = find_examples([folder])
    if len(examples) < LEAST_PHOTOS:
        raise LabelError(f"{folder}: the experiment needs at least {LEAST_PHOTOS} labelled images")
    shapes = complete(np.array([example.points for example in examples]))
    return [Photo(e.image.parent.name, e.image, e.points, shape) for e, shape in zip(examples, shapes, strict=True)]


def rms(points: np.ndarray, photo: Photo) -> float:
    return float(np.sqrt(np.nanmean(np.square(points - photo.points).sum(axis=1))))


def disturbed(photos: list[Photo], means: list[np.ndarray], error: float) -> list[Trial]:
    """Each photo's mean shape, laid on its face and moved by a seeded similarity, `error` px off on average.

    Where the mean shape alone is further off than that, it is not moved.
    """
    noise = np.random.default_rng(0).standard_normal((len(photos), STARTS, 4)) * DISTURBANCE

    def trials(amplitude: float) -> list[Trial]:
        return [
            Trial(photo, transform(compose(fit_similarity(mean, photo.shape), similarity(np.exp(scale), *rest)), mean))
            for photo, mean, draws in zip(photos, means, amplitude * noise, strict=True)
            for scale, *rest in draws
        ]

    low, high = 0.0, 0.5
    for _ in range(16):
        middle = (low + high) / 2
        low, high = (
            (middle, high) if np.mean([rms(t.start, t.photo) for t in trials(middle)]) < error else (low, middle)
        )
    return trials(low)


def reduced(photo: Photo, factor: int) -> np.ndarray:
    """Exact area averaging, as a camera with larger pixels would do."""
    grey = read_grey(photo.file)
    height, width = np.maximum(np.array(grey.shape) // factor, 1)
    return cv2.resize(grey[: height * factor, : width * factor], (width, height), interpolation=cv2.INTER_AREA)


def attempt(fitter: StillFitter, picture: np.ndarray, trial: Trial, factor: int) -> tuple[float, float | None]:
    """The RMS error at full size, and the milliseconds taken if all the iterations ran."""
    start = transform(reduction(factor), trial.start)
    started = perf_counter()
    try:
        fit = fitter.fit(picture, start, 1, ITERATIONS)
    except ValueError as error:
        raise LabelError(f"{trial.photo.file}, reduced by {factor}: {error}") from error
    spent = 1000 * (perf_counter() - started)
    return rms(
        transform(invert(reduction(factor)), fit.points), trial.photo
    ), spent if fit.iterations == ITERATIONS else None
