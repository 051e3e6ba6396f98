"""Pictures with no upright human face in them."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import skimage.data
from numpy.random import Generator

from tracker.model.geometry import compose, invert, similarity
from tracker.sources.images import read_grey
from tracker.training.synthesis.camera import project
from tracker.training.synthesis.lookalikes import SIDE, animal, lettering

SAMPLE_PICTURES = (
    "brick", "cell", "chelsea", "clock", "coffee", "coins", "grass", "gravel", "hubble_deep_field",
    "immunohistochemistry", "moon", "page", "retina", "rocket", "text",
)  # fmt: skip
SCENES, PAGES, ANIMALS = 0.6, 0.15, 0.15  # synthetic pictures of each kind, for each photograph
SAMPLE_REPEATS = 0.006  # and how often each of scikit-image's is drawn


class Spot(NamedTuple):
    """A place in the clutter where a network might see a face."""

    picture: int
    placement: np.ndarray


class Clutter:
    """scikit-image's samples, synthetic scenes, lettering and animals, and photographs turned over.

    The photographs are turned because their margins often hold other people's faces.
    """

    def __init__(self, photographs: Sequence[Path]) -> None:
        random, count = np.random.default_rng(0), len(photographs)
        samples = [*(getattr(skimage.data, name)() for name in SAMPLE_PICTURES), skimage.data.stereo_motorcycle()[0]]
        greys = [cv2.cvtColor(p, cv2.COLOR_RGB2GRAY) if p.ndim == 3 else p for p in samples]
        wild = [read_grey(file) for file in photographs]
        turned = [np.rot90(image, 2) for image in wild] + [np.rot90(i, random.choice([1, 3])) for i in wild[::2]]
        natural = [np.ascontiguousarray(np.rot90(grey, turns)) for grey in greys for turns in range(4)]
        scenes = [_scene(turned + natural * 20, random) for _ in range(math.ceil(SCENES * count))]
        cat = greys[SAMPLE_PICTURES.index("chelsea")]
        self.pictures = [
            *map(np.ascontiguousarray, turned), *scenes, *(_faded(scene, random) for scene in scenes[::3]),
            *(lettering(random) for _ in range(math.ceil(PAGES * count))),
            *(animal(cat, scenes, random) for _ in range(math.ceil(ANIMALS * count))),
            *natural * math.ceil(SAMPLE_REPEATS * count),
        ]  # fmt: skip

    def spot(self, random: Generator) -> Spot:
        number = int(random.integers(len(self.pictures)))
        height, width = self.pictures[number].shape
        size = math.exp(random.uniform(math.log(10), math.log(min(height, width) / 2)))
        return Spot(number, similarity(size, random.normal(0, 0.3), *random.uniform(0.1, 0.9, 2) * (width, height)))

    def view(self, spot: Spot, placement: np.ndarray, side: int) -> np.ndarray:
        """With `spot` at `placement`."""
        return project(self.pictures[spot.picture], compose(placement, invert(spot.placement)), side)

    def texture(self, side: int, width: float, random: Generator) -> np.ndarray:
        """A background for a face `width` pixels wide."""
        return self.view(self.spot(random), similarity(width, 0, side / 2, side / 2), side)


def _faded(scene: np.ndarray, random: Generator) -> np.ndarray:
    """Almost a blank wall, in which normalising the contrast would find patterns."""
    soft = cv2.GaussianBlur(scene, (0, 0), random.uniform(1, 5))
    return np.asarray(random.uniform(20, 200) + soft * random.uniform(0.01, 0.15), np.uint8)


def _scene(textures: list[np.ndarray], random: Generator) -> np.ndarray:
    """Overlapping boxes, blobs, bars and lettering of every size, some flat and some textured."""
    scene = np.full((SIDE, SIDE), random.integers(256), np.uint8)
    for size in np.sort(4 / random.uniform(0.03, 1, random.integers(30, 300)) ** 1.1)[::-1]:
        x, y = random.integers(0, SIDE, 2).tolist()
        width, height = (size * random.uniform(0.3, 1.6, 2) + 1).astype(int).tolist()
        shade, kind = (random.uniform(0, 255),), random.random()
        if kind < 0.2 and size > 10:
            texture = textures[random.integers(len(textures))]
            top, left = random.integers(0, np.array(texture.shape) // 2)
            patch = texture[top : top + min(height * 2, SIDE - y), left : left + min(width * 2, SIDE - x)]
            scene[y : y + patch.shape[0], x : x + patch.shape[1]] = patch
        elif kind < 0.45:
            cv2.rectangle(scene, (x - width, y - height), (x, y), shade, -1 if kind < 0.38 else 2)
        elif kind < 0.8:
            cv2.ellipse(
                scene, (x, y), (width // 2, height // 2), random.uniform(0, 180), 0, 360, shade, -1, cv2.LINE_AA
            )
        elif kind < 0.93:
            cv2.line(
                scene, (x, y), (x + int(random.normal(0, 3 * size)), y + 3 * height), shade, 1 + width // 8, cv2.LINE_AA
            )
        else:
            word = "".join(map(chr, random.integers(48, 122, 5)))
            cv2.putText(scene, word, (x, y), int(random.integers(5)), size / 14, shade, 1 + width // 12, cv2.LINE_AA)
    shading = cv2.resize(random.uniform(0.5, 1.1, (7, 7)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    return np.asarray((cv2.GaussianBlur(scene, (0, 0), random.uniform(0.4, 1.6)) * shading).clip(0, 255), np.uint8)
