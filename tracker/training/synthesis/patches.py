"""Batches of patches for a close-up. An eye's are all of the right one, of faces that are mirrored or not."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.stats import rankdata

from tracker.core import scheme
from tracker.model.geometry import compose, invert, similarity, transform
from tracker.networks.parts import MOUTH, Part, placed, standard_patch
from tracker.training.labels.photographs import Kind
from tracker.training.synthesis.faces import Faces, drawing_weights
from tracker.training.synthesis.targets import Targets

VIEWS, CUTS = 48, 4  # in a batch, and the patches cut from each
WIDTHS = 13.0, 120.0  # of the faces, in pixels
LARGE_BIAS = 0.7  # the power of an even draw that places a width between them, on a log scale
SHARES = {
    Kind.MANUAL: 0.04, Kind.STUDIO: 0.05, Kind.FAIRFACE: 0.46, Kind.PROFILE: 0.015, Kind.RELABELLED: 0.015,
    Kind.VARIED: 0.06, Kind.RENDERED: 0.05, Kind.GRIMACING: 0.31,
}  # fmt: skip
MISPLACED = np.array([0.035, 0.04, 0.016, 0.018])  # the spread of a patch's log scale, angle, x and y
FAR_OFF = 0.12  # the share of patches that are misplaced by three times as much
MADE_UP = 0.4  # the share of mouths that are given other lips
GLASSES = 0.2  # the share of eyes that are given glasses
NARROW = 0.028  # face widths between the lids, under which no gaze shows
MOST_RARITY = 8.0
UNCOVERED = 0.45, 0.85  # the shares of a part's edge in sight, between which it comes to count as seen
TURNED_AWAY = 0.25, 0.5  # likewise, where the head itself hides it


class PatchTruth(NamedTuple):
    """Lengths are in face widths, in the patch's axes."""

    points: np.ndarray
    visible: np.ndarray
    seen: np.ndarray  # from 0 to 1, or NaN if unknown
    shapes: np.ndarray
    shape_weights: np.ndarray
    gaze: np.ndarray
    gaze_weights: np.ndarray


class Patches:
    def __init__(self, faces: Faces, targets: Targets, part: Part, batch: float = 1.0) -> None:
        """`batch` is times the usual number of patches."""
        self.faces, self._targets, self.part, self._views = faces, targets, part, round(VIEWS * batch)
        self._edge = np.r_[part.upper, part.lower]
        shapes = faces.labels["shape"]
        mirrored = shapes[:, scheme.MIRROR] * np.array([-1, 1], np.float32)
        self._gaps = np.array([(one[:, part.lower, 1] - one[:, part.upper, 1]).mean(1) for one in (shapes, mirrored)])
        # Strong expressions and narrow eyes are rare among photographs, and are drawn more often.
        own, photographed = targets.shapes[:, part.shapes], faces.labels["kind"] == Kind.FAIRFACE
        own = (own - own[photographed].mean(axis=0)) / (own[photographed].std(axis=0) + 0.03)
        rarity = np.where(photographed, np.minimum(0.5 + np.square(own).mean(axis=1) * 1.5, MOST_RARITY), 1)
        rarity *= 0.3 + targets.sharpness  # a webcam's face is sharper than most, whose labels are worse too
        if part is MOUTH:  # full lips are the ones that pass for an open mouth
            fullness = (shapes[:, [62, 57], 1] - shapes[:, [51, 66], 1]).sum(axis=1)
            rarity *= 0.6 + 2 * (rankdata(fullness) / len(fullness)) ** 4
        else:
            rarity *= 1 + 1.5 * (self._gaps.min(axis=0) < NARROW)
        self._cumulative = drawing_weights(faces, SHARES, rarity).cumsum()[:-1]

    def batch(self, random: Generator) -> tuple[np.ndarray, PatchTruth]:
        """(count, 1, size, size) float16 patches, and their truth."""
        numbers = self._cumulative.searchsorted(random.random(self._views)).tolist()
        widths = WIDTHS[0] * (WIDTHS[1] / WIDTHS[0]) ** random.random(self._views) ** LARGE_BIAS
        return self.of(numbers, widths.tolist(), random)

    def of(self, numbers: list[int], widths: list[float], random: Generator) -> tuple[np.ndarray, PatchTruth]:
        rows = [row for number, width in zip(numbers, widths, strict=True) for row in self._cuts(number, width, random)]
        patches, *truth = (np.array(column, np.float32) for column in zip(*rows, strict=True))
        return patches[:, None].astype(np.float16), PatchTruth(*truth)

    def _cuts(self, number: int, width: float, random: Generator) -> list[tuple]:
        part, targets, label, mirrored = self.part, self._targets, self.faces.labels[number], random.random() < 0.5
        order, flip = (scheme.MIRROR, (-1.0, 1.0)) if mirrored else (np.arange(scheme.POINTS), (1.0, 1.0))
        side, face = int(width * part.span * 1.4) + 5, similarity(width, random.normal(0, 0.15), 0.0, 0.0)
        middle = (label["shape"][order[part.anchors]].mean(axis=0) * flip + (0, part.drop)) @ face[:, :2].T
        face[:, 2] = side / 2 - random.random(2) - middle
        glasses = part is not MOUTH and random.random() < GLASSES
        view = self.faces.view(
            face, side, random, person=(number, mirrored), made_up=MADE_UP * (part is MOUTH), glasses=glasses
        )
        facing = float(label["visible"][order[self._edge]].mean())
        seen = _ramp(view.visible[self._edge].mean() / (facing + 1e-3), *UNCOVERED) * _ramp(facing, *TURNED_AWAY)
        if part is not MOUTH and seen:
            seen *= targets.unshaded[number]
        shapes = np.array(scheme.MIRRORED_EXPRESSIONS)[part.shapes] if mirrored else part.shapes
        gazing = part is not MOUTH and self._gaps[int(mirrored), number] > NARROW
        gaze, rows, true = targets.gaze[number, int(mirrored)] * flip, [], placed(part, view.points, face)
        same = view.visible[part.points], seen, targets.shapes[number, shapes], targets.shape_weights[number, shapes]
        for _ in range(CUTS):
            scale, angle, x, y = (
                random.standard_normal(4) * MISPLACED * (1 + 2 * (random.random() < FAR_OFF))
            ).tolist()
            placement = compose(true, similarity(math.exp(scale), angle, x, y))
            patch = standard_patch(view.picture, placement, part.size, part.span)
            turned = similarity(1.0, -angle, 0.0, 0.0)[:, :2] @ gaze
            points = transform(invert(placement), view.points)[part.points]
            rows.append((patch, points, *same, turned, gazing * targets.gaze_weights[number]))
        return rows


def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)
