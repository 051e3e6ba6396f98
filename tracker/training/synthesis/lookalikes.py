"""Things that pass for a face and are not one: lettering, and animals."""

from collections.abc import Sequence
from pathlib import Path
from string import ascii_letters, digits

import cv2
import matplotlib
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

SIDE = 256  # of every synthetic picture
FONTS = sorted(Path(matplotlib.get_data_path(), "fonts/ttf").glob("DejaVuS*[!y].ttf"))
LETTERS = list(ascii_letters + digits + "OoQ0869BDGaeg  .:-")  # round ones, which look like eyes, come twice
CAT_FACE = np.array([(172, 115), (318, 137), (265, 243)], np.float32)  # eyes and nose, in scikit-image's picture


def lettering(random: Generator) -> np.ndarray:
    paper, top = int(random.integers(256)), -10.0
    page, size = Image.new("L", (SIDE, SIDE), paper), 10 * 9 ** random.random()
    while top < SIDE:
        font = ImageFont.truetype(FONTS[random.integers(len(FONTS))], size * random.uniform(0.7, 1.3))
        ink = (paper + int(random.integers(50, 206))) % 256
        ImageDraw.Draw(page).text((-random.uniform(0, size), top), "".join(random.choice(LETTERS, 60)), ink, font)
        top += font.size * random.uniform(0.8, 1.5)
    return np.array(page)


def animal(cat: np.ndarray, scenes: Sequence[np.ndarray], random: Generator) -> np.ndarray:
    """A furry head with two eyes and a muzzle: the one real cat bent out of shape, or a drawn one."""
    apart, drop = random.uniform(18, 36), random.uniform(25, 75)
    spots = np.array([(-apart, -20), (apart, -20), (random.normal(0, 6), drop - 20)], np.float32) + SIDE / 2
    if random.random() < 0.4:
        matrix = cv2.getAffineTransform(CAT_FACE, spots[[1, 0, 2]] if random.random() < 0.5 else spots)
        head = cv2.warpAffine(cv2.GaussianBlur(cat, (0, 0), 0.8), matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)
    else:
        head = _drawn_head(spots, random)
    share: np.ndarray = np.zeros((SIDE, SIDE), np.float32)
    cv2.ellipse(share, ((SIDE / 2, SIDE / 2), (apart * random.uniform(4, 7), random.uniform(130, 200)), 0), (1,), -1)
    share = cv2.blur(share, (7, 7))
    return cv2.blendLinear(head, scenes[int(random.integers(len(scenes)))], share, 1 - share)


def _drawn_head(spots: np.ndarray, random: Generator) -> np.ndarray:
    coat = random.uniform(50, 210)
    half = cv2.resize(random.normal(1, 0.25, (int(random.integers(6, 20)), 6)), (SIDE // 2, SIDE), None, 0, 0, 2)
    head, (x, y) = (coat * np.hstack([half, half[:, ::-1]])).astype(np.float32), spots[2].tolist()
    cv2.ellipse(head, ((x, y + 8), random.uniform(35, 75, 2).tolist(), 0), (coat * random.uniform(0.5, 1.5),), -1)
    fur = cv2.resize(random.normal(1, random.uniform(0.1, 0.35), random.integers(40, 200, 2)), (SIDE, SIDE))
    head = (cv2.GaussianBlur(head, (0, 0), 3) * fur).astype(np.float32)
    size, iris, dark = random.uniform(12, 26), coat * random.uniform(0.1, 1.1), (coat * random.uniform(0, 0.3),)
    for eye in spots[:2].tolist():
        for share, shade in ((1.25, dark), (1, (iris,)), (0.45, dark)):
            cv2.ellipse(head, (eye, (share * size, share * size * 0.9), 0), shade, -1)
    cv2.ellipse(head, ((x, y), random.uniform((14, 10), (36, 24)).tolist(), 0), dark, -1)
    jaw = np.array([(x - 25, y + 22), (x, y + 18), (x, y), (x, y + 18), (x + 25, y + 22)], np.int32)
    cv2.polylines(head, [jaw], False, dark, 2)
    return cv2.convertScaleAbs(cv2.GaussianBlur(head, (0, 0), 0.9))
