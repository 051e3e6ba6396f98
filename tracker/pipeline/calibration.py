"""Building a personal model from unlabelled footage of one face, close up."""

import math
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from tracker.appearance.build import Recipe, build_model
from tracker.core.errors import ModelError
from tracker.core.results import Face, Result
from tracker.model.aam import Model
from tracker.model.file import shipped_model
from tracker.model.geometry import fit_similarity, invert, scale_of, similarity, transform
from tracker.model.pca import RunningPca
from tracker.networks.aligner import shipped_aligner
from tracker.networks.crop import cut
from tracker.sources.base import Frame
from tracker.tracking.views import FRONTAL, view_for

VIEWS, LEAST_VIEWS = 64, 3
MIN_WIDTH = 40  # pixels; a smaller face teaches no more than tracking learns by itself
MIN_CONFIDENCE = 0.6
NOVELTY = 0.002  # face widths between a view and the nearest one kept, at least
VIEW_GAP = 0.06  # seconds between views, at least
GENERIC_SHARE = 0.2  # of the generic shape modes mixed in, so that unseen expressions stay reachable
RECIPE = Recipe(shape_modes=28, appearance_modes=28)
CROP_SIZE, CROP_SPAN = 160, 2.0  # pixels and face widths a side
TO_CROP = similarity(CROP_SIZE / CROP_SPAN, 0, (CROP_SIZE - 1) / 2, (CROP_SIZE - 1) / 2)


class Step(NamedTuple):
    instruction: str
    span: float  # the range of its measure that covers it


STEPS = {
    "turn": Step("Turn your head slowly left and right", math.radians(35)),
    "nod": Step("Nod slowly up and down", math.radians(18)),
    "smile": Step("Smile", 0.06),
    "open mouth": Step("Open your mouth", 0.6),
    "blink": Step("Shut your eyes for a moment", 0.6),
}


class View(NamedTuple):
    picture: np.ndarray
    shape: np.ndarray  # in face units


def _measures(face: Face, shape: np.ndarray) -> list[float]:
    """One for each of STEPS."""
    smile = float(np.linalg.norm(shape[48] - shape[54]))
    return [face.pose.ry, face.pose.rx, smile, face.mouth_open, (face.eye_open_left + face.eye_open_right) / 2]


class Calibration:
    """A `Sink` that keeps a bounded number of varied views, in memory, of the person who has been seen longest."""

    def __init__(self) -> None:
        self._seen: Counter[int] = Counter()
        self._restart(0)
        self.too_small = False

    def _restart(self, person: int) -> None:
        self._person, self._last_view = person, -math.inf
        self._views: list[View] = []
        self._low, self._high = np.full(len(STEPS), np.inf), np.full(len(STEPS), -np.inf)

    def __len__(self) -> int:
        return len(self._views)

    @property
    def ready(self) -> bool:
        return len(self._views) >= LEAST_VIEWS

    @property
    def coverage(self) -> dict[str, float]:
        """How much of each step has been seen, from 0 to 1."""
        shares = ((self._high - self._low) / [step.span for step in STEPS.values()]).clip(0, 1)
        return dict(zip(STEPS, shares.tolist(), strict=True))

    @property
    def missing(self) -> list[str]:
        return [name for name, share in self.coverage.items() if share < 1]

    @property
    def instruction(self) -> str:
        if self.too_small:
            return "Come closer"
        return STEPS[self.missing[0]].instruction if self.missing else "All covered"

    def close(self, complete: bool) -> None:
        """The views stay, for `model`."""

    def write(self, frame: Frame, result: Result) -> None:
        if result.damaged or not result.faces or (face := result.faces[0]).confidence < MIN_CONFIDENCE:
            return
        grey, placement = frame.grey, fit_similarity(shipped_model().mesh.reference, face.points)
        self.too_small = scale_of(placement) < MIN_WIDTH
        if self.too_small:
            return
        self._seen[face.id] += 1
        if self._seen[face.id] > self._seen[self._person]:
            self._restart(face.id)
        if face.id != self._person:
            return
        shape = transform(invert(placement), face.points)
        measures = _measures(face, shape)
        self._low, self._high = np.fmin(self._low, measures), np.fmax(self._high, measures)
        shapes = np.array([*(view.shape for view in self._views), shape]).reshape(len(self) + 1, -1)
        products = shapes @ shapes.T
        gaps = np.sqrt((products.diagonal() + products.diagonal()[:, None] - 2 * products).clip(0) / len(shape))
        np.fill_diagonal(gaps, np.inf)
        nearest = gaps.min(axis=1)
        needed = nearest[:-1].min() if len(self) >= VIEWS else NOVELTY * self.ready
        if nearest[-1] < needed or 0 < result.timestamp - self._last_view < VIEW_GAP:
            return
        self._last_view = result.timestamp
        seen = shipped_aligner().averaged(grey, placement, 4)
        if seen.covered < 0 and view_for(seen.yaw, FRONTAL) == FRONTAL:
            if len(self) >= VIEWS:
                del self._views[int(nearest[:-1].argmin())]
            picture = cut(grey, placement, CROP_SIZE, CROP_SPAN).clip(0, 255).round().astype(np.uint8)
            self._views.append(View(picture, (shape + transform(invert(placement), seen.points)) / 2))

    def model(self) -> Model:
        if not self.ready:
            raise ModelError(f"too few clear views of a face at least {MIN_WIDTH} pixels wide to calibrate on")
        shapes = np.array([transform(TO_CROP, view.shape) for view in self._views])
        own = build_model(shapes, (view.picture for view in self._views), RECIPE)
        modes = np.concatenate([own.shape_modes, GENERIC_SHARE * shipped_model().shape_modes]).reshape(
            -1, shapes[0].size
        )
        analysis = RunningPca(int(RECIPE.shape_modes))
        analysis.add(np.vstack([modes, -modes]) * math.sqrt(len(modes) - 0.5))
        return replace(own, shape_modes=analysis.modes(RECIPE.shape_modes).reshape(-1, *shapes[0].shape), personal=True)
