"""The conditions of the four studies, and running them."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracker.appearance.build import Recipe, build_model
from tracker.appearance.still import StillFitter
from tracker.experiment import trials
from tracker.fitting.fitters import FITTERS
from tracker.model.aam import Model
from tracker.sources.images import read_grey

WIDTHS = (100, 120, 140, 160, 180, 200)
FACTORS = (2, 3, 5, 8, 10, 15, 20, 25, 30)
START_ERRORS = (7.5, 10, 15, 20, 25, 30)
HELD_OUT = 4  # every fourth image
FOLDS = 4  # of people, for the strangers
VARIANTS = ("paper", "tuned")
SHAPE_MODES, APPEARANCE_MODES = 12, 28
RINGS = {"paper": 0.02, "tuned": 0.16}  # the paper's mesh ends at its outermost points


class Condition(NamedTuple):
    """The defaults are the paper's."""

    study: str
    model_width: int = 100
    downscale: int = 15
    start_px: float = 10


class Row(NamedTuple):
    condition: Condition
    algorithm: str
    variant: str
    start_px: float  # as measured
    errors: np.ndarray  # (images, starts)
    fit_ms: float  # the median of the fits that ran all their iterations


class Experiment:
    def __init__(self, folder: Path, quick: bool) -> None:
        photos = trials.read_photos(folder)
        self._test = photos[HELD_OUT - 1 :: HELD_OUT]
        self._training = [photo for photo in photos if photo not in self._test]
        self._people = sorted({photo.person for photo in photos})
        self._model, self._reduced = cache(self._train), cache(trials.reduced)
        self.conditions = [Condition("width", model_width=width) for width in WIDTHS[: 1 if quick else None]]
        if not quick:
            self.conditions += [Condition("downscale", downscale=factor) for factor in FACTORS]
            self.conditions += [Condition("start", start_px=error) for error in START_ERRORS]
            self.conditions += [Condition("strangers")] * (len(self._people) > 1)

    def __len__(self) -> int:
        return len(self.conditions) * len(FITTERS) * len(VARIANTS)

    def _fold(self, photo: trials.Photo) -> int:
        return self._people.index(photo.person) % FOLDS

    def _train(self, width: int, variant: str, without: int | None) -> Model:
        photos = [photo for photo in self._training if self._fold(photo) != without]
        recipe = Recipe(width, SHAPE_MODES, APPEARANCE_MODES, RINGS[variant])
        return build_model(np.array([p.shape for p in photos]), (read_grey(p.file) for p in photos), recipe)

    def run(self) -> Iterator[Row]:
        for condition in self.conditions:
            folds = {photo: self._fold(photo) if condition.study == "strangers" else None for photo in self._test}
            means = [self._model(condition.model_width, "tuned", folds[photo]).mesh.reference for photo in self._test]
            starts = trials.disturbed(self._test, means, condition.start_px)
            for variant in VARIANTS:
                for algorithm in FITTERS:
                    yield self._measure(condition, algorithm, variant, starts, folds)

    def _measure(
        self,
        condition: Condition,
        algorithm: str,
        variant: str,
        starts: list[trials.Trial],
        folds: dict[trials.Photo, int | None],
    ) -> Row:
        fitters = {
            fold: StillFitter(self._model(condition.model_width, variant, fold), FITTERS[algorithm], variant == "tuned")
            for fold in set(folds.values())
        }
        factor = condition.downscale
        results = [trials.attempt(fitters[folds[t.photo]], self._reduced(t.photo, factor), t, factor) for t in starts]
        times = [spent for _, spent in results if spent is not None]
        errors = np.array([error for error, _ in results]).reshape(-1, trials.STARTS)
        start = float(np.mean([trials.rms(trial.start, trial.photo) for trial in starts]))
        return Row(condition, algorithm, variant, start, errors, float(np.median(times)) if times else np.nan)
