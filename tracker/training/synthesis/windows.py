"""Batches for the detector."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from tracker.detection.contrast import FACE_WIDTH, local_contrast
from tracker.model.geometry import similarity
from tracker.training.synthesis import camera
from tracker.training.synthesis.faces import Faces

SIDE, SCENE_SIDE = 40, 88  # pixels, of a view of one face and of a view of clutter
FACES, ASTRAY, SCENES = 72, 16, 12  # views in a batch
SIZE_RANGE = 0.26  # a little over half a pyramid step, on a log scale
ROLL = 0.3  # radians, of a face; the search turns the frame for those that lie further over


class Windows(NamedTuple):
    """Pictures are (count, 1, side, side) of local contrast."""

    faces: np.ndarray
    places: np.ndarray  # (count, 3): each face's x and y, and the log of its width over FACE_WIDTH
    astray: np.ndarray  # only the middle window of each is sure to show no face
    scenes: np.ndarray


def windows(faces: Faces, random: Generator) -> Windows:
    places = np.c_[random.uniform(15.5, 23.5, (FACES, 2)), random.uniform(-SIZE_RANGE, SIZE_RANGE, FACES)]
    placements = [similarity(FACE_WIDTH * math.exp(size), random.normal(0, ROLL), x, y) for x, y, size in places]
    middle = similarity(FACE_WIDTH, 0, (SIDE - 1) / 2, (SIDE - 1) / 2)
    scenes = [faces.clutter.texture(SCENE_SIDE, FACE_WIDTH * random.uniform(1, 1.6), random) for _ in range(SCENES)]
    return Windows(
        _contrasts([faces.view(one, SIDE, random, random.random() < 0.75).picture for one in placements]),
        places.astype(np.float32),
        _contrasts([faces.astray(middle, SIDE, random) for _ in range(ASTRAY)]),
        _contrasts([camera.record(scene, FACE_WIDTH, random) for scene in scenes]),
    )


def _contrasts(pictures: list[np.ndarray]) -> np.ndarray:
    return np.array([local_contrast(picture.astype(np.float32)) for picture in pictures])[:, None]
