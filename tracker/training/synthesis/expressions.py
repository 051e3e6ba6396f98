"""New faces from labelled ones, by warping: shut eyes, open mouths, sideways glances, glasses."""

import numpy as np
from numpy.random import Generator

from tracker.core import scheme
from tracker.model.geometry import scale_of, transform
from tracker.model.warp import triangulate, warp_image
from tracker.training.synthesis.mouths import lips_without_seam, move_mouth, paint_mouth
from tracker.training.synthesis.painting import glance, paint_fringe, paint_glasses, paint_lashes, paint_whiskers

_AROUND = np.linspace(0, 2 * np.pi, 14, endpoint=False)
_CIRCLE = np.c_[np.cos(_AROUND), np.sin(_AROUND)]
FOREHEAD = np.array([(-0.36, -0.72), (-0.13, -0.8), (0.13, -0.8), (0.36, -0.72)])
SURROUND = np.vstack([FOREHEAD, 1.1 * _CIRCLE, 2 * _CIRCLE])  # vertices that stay put while a face is warped


def vary(image: np.ndarray, shape: np.ndarray, placement: np.ndarray, random: Generator) -> tuple[np.ndarray, ...]:
    """The picture and the points of the same person with another expression. `shape` is in face units."""
    image, points, width = image.copy(), transform(placement, shape), scale_of(placement)
    if random.random() < 0.45:
        glance(image, points, random.normal(0, 0.13), random.normal(0, 0.13) * (random.random() < 0.1))
    before = shape[: scheme.IBUG_POINTS]
    after, opened, shut = express(before, random)
    lashes = [one[scheme.UPPER_LIDS] - (0, 0.016) for one in (before, after)]  # these move as a strip
    source = transform(
        placement, np.vstack([lips_without_seam(before, random) if opened else before, lashes[0], SURROUND])
    )
    target = transform(placement, np.vstack([after, lashes[1], SURROUND]))
    image, _ = warp_image(image, source, target, triangulate(target), image.shape)
    points = np.vstack([target[: scheme.IBUG_POINTS], points[scheme.IBUG_POINTS :] + width * _eye_shift(before, after)])
    if opened:
        paint_mouth(image, points, width, random)
    if random.random() < 0.14:
        paint_whiskers(image, points, width, random)
    for eye in shut:
        paint_lashes(image, points[eye], width, random)
    if random.random() < 0.1:
        paint_glasses(image, points, width, random)
    if random.random() < 0.07:
        paint_fringe(image, points, width, random)
    return image, points


def _eye_shift(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """A pupil keeps between the lids as they close."""
    return np.array([(after[eye] - before[eye]).mean(axis=0) for eye in (scheme.RIGHT_EYE, scheme.LEFT_EYE)])


def express(shape: np.ndarray, random: Generator) -> tuple[np.ndarray, bool, list[list[int]]]:
    """A new expression in face units; whether its mouth needs an inside; the eyes that it shuts."""
    shape = shape.copy()
    opened = move_mouth(shape, random)
    if random.random() < 0.35:
        shape[17:27, 1] -= random.uniform(-0.03, 0.06) + np.repeat(random.normal(0, 0.006, 2), 5)
    shut = []
    closing = random.choice([0, random.uniform(-0.3, 0.8), 0.93], p=[0.65, 0.22, 0.13])
    for eye in [scheme.RIGHT_EYE, scheme.LEFT_EYE]:
        if random.random() < 0.93:  # else a wink
            gap = shape[[eye[5], eye[4]]] - shape[eye[1:3]]
            shape[eye[1:3]] += 0.85 * closing * gap
            shape[[eye[5], eye[4]]] -= 0.15 * closing * gap
            shut += [eye] if closing > 0.9 else []
    return shape, opened, shut
