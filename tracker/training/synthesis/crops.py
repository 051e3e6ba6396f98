"""Batches of crops for the aligners. A batch depends only on its generator, so any process can make any of them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tracker.model.geometry import compose, invert, scale_of, similarity, transform
from tracker.networks.crop import SPAN, standard_crop
from tracker.training.synthesis import camera
from tracker.training.synthesis.clutter import Spot
from tracker.training.synthesis.faces import Faces, FaceView

BATCH, NEGATIVES = 96, 9  # crops in all, and those without a face
# Spread of (log scale, angle, x, y): a crop placed by the tracker, and one placed by the detector.
TRACKED, DETECTED = np.array([0.04, 0.05, 0.03, 0.03]), np.array([0.13, 0.33, 0.1, 0.1])
DETECTED_SHARE = 0.16
CUT_OFF = 0.1  # the share of faces near which the frame ends
HARD, ASTRAY = 0.6, 0.25  # shares of the negatives that are hard ones, and that are misplaced faces


class Truth(NamedTuple):
    """Of each face in a batch. Lengths are in face units of its crop."""

    points: np.ndarray
    visible: np.ndarray
    covered: np.ndarray
    pose: np.ndarray  # yaw, tilt, roll, log scale, x, y
    amounts: np.ndarray
    lean: np.ndarray


def layout(width: float, error: np.ndarray, random: Generator) -> tuple[np.ndarray, np.ndarray, int]:
    """Where a face is, where its crop is, and the side of a view that holds the crop."""
    roll, (scale, angle, x, y) = random.normal(0, 0.12), (random.standard_normal(4).clip(-2.5, 2.5) * error).tolist()
    side = int(width * math.exp(scale) * SPAN * (math.cos(roll) + abs(math.sin(roll)))) + 4
    crop = similarity(width * math.exp(scale), roll, *(side / 2 - random.random(2)))
    return compose(crop, similarity(math.exp(-scale), angle, x, y)), crop, side


def batch_of(faces: Sequence[tuple[FaceView, np.ndarray, np.ndarray]]) -> tuple[np.ndarray, Truth]:
    """The crops and their truth, from views with the face's placement and the crop's."""
    rows = []
    for view, face, crop in faces:
        back = invert(crop)
        (a, _, x), (b, _, y) = compose(back, face).tolist()
        pose = view.yaw, view.tilt, math.atan2(b, a), math.log(math.hypot(a, b)), x, y
        rows.append((transform(back, view.points), view.visible, view.covered, pose, view.amounts, view.lean))
    crops = np.array([standard_crop(view.picture, crop) for view, _, crop in faces])
    return crops, Truth(*(np.array(column, np.float32) for column in zip(*rows, strict=True)))


class Crops:
    def __init__(
        self, faces: Faces, widths: tuple[float, float], hard_negatives: Sequence[Spot], batch: float = 1.0
    ) -> None:
        """Faces are `widths` pixels wide, drawn evenly on a log scale. `hard_negatives` are what fools the detector.

        `batch` is times the usual number of crops.
        """
        self._faces, self._negatives = round((BATCH - NEGATIVES) * batch), math.ceil(NEGATIVES * batch)
        self.faces, self.widths, self._hard_negatives = faces, widths, hard_negatives

    def batch(self, random: Generator) -> tuple[np.ndarray, Truth]:
        """(count, 1, size, size) uint8 crops, of which the faces come first."""
        crops, truth = batch_of([self._face(random) for _ in range(self._faces)])
        return np.concatenate([crops, [self._no_face(random) for _ in range(self._negatives)]])[:, None], truth

    def _layout(self, error: np.ndarray, random: Generator) -> tuple[np.ndarray, np.ndarray, int]:
        low, high = self.widths
        return layout(low * (high / low) ** random.random(), error, random)

    def _face(self, random: Generator) -> tuple[FaceView, np.ndarray, np.ndarray]:
        face, crop, side = self._layout(DETECTED if random.random() < DETECTED_SHARE else TRACKED, random)
        view = self.faces.view(face, side, random)
        if random.random() < CUT_OFF:
            turns, edge = int(random.integers(4)), int(side * random.uniform(0.05, 0.35))
            turned = np.rot90(view.picture, turns)
            turned[:edge] = turned[edge] if random.random() < 0.7 else 0
            across = view.points[:, 1 - turns % 2]
            view = view._replace(visible=view.visible * ((side - 1 - across if turns in (1, 2) else across) >= edge))
        return view, face, crop

    def _no_face(self, random: Generator) -> np.ndarray:
        (place, crop, side), luck, clutter = self._layout(TRACKED * 1.5, random), random.random(), self.faces.clutter
        if luck < ASTRAY:
            return standard_crop(self.faces.astray(place, side, random), crop)
        if luck < ASTRAY + HARD and self._hard_negatives:  # the hardest come first, and are drawn most
            spot = self._hard_negatives[int(len(self._hard_negatives) * random.random() ** 2)]
        else:
            spot = clutter.spot(random)
        return standard_crop(camera.record(clutter.view(spot, place, side), scale_of(place), random), crop)


def held_out(faces: Faces, numbers: Sequence[int], width: float) -> tuple[np.ndarray, Truth]:
    """These faces at one width, through a perfect camera, in crops such as the tracker places."""
    random, side = np.random.default_rng(0), int(1.7 * width) + 4
    face = similarity(width, 0, side / 2, side / 2)
    offsets = (random.standard_normal((len(numbers), 4)) * TRACKED / 2).tolist()
    crops = [compose(face, similarity(math.exp(scale), angle, x, y)) for scale, angle, x, y in offsets]
    return batch_of([(faces.plain(n, face, side), face, crop) for n, crop in zip(numbers, crops, strict=True)])
