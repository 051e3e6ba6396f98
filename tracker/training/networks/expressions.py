"""New faces from labelled ones: other poses, shut eyes, open mouths, sideways glances, glasses."""

import numpy as np
from numpy.random import Generator

from tracker.model import scheme
from tracker.model.geometry import fit_similarity, invert, scale_of, transform
from tracker.model.warp import triangulate, warp_image
from tracker.training.depth import rough_depth
from tracker.training.networks.mouths import lips_without_seam, move_mouth, paint_mouth
from tracker.training.networks.painting import glance, paint_fringe, paint_glasses, paint_lashes, paint_whiskers
from tracker.training.networks.stills import Still, Stills

DEPTH = rough_depth()
_AROUND = np.linspace(0, 2 * np.pi, 14, endpoint=False)
_CIRCLE = np.c_[np.cos(_AROUND), np.sin(_AROUND)]
SURROUND = np.vstack([1.1 * _CIRCLE, 2 * _CIRCLE])  # vertices that stay put while a face is warped
FOREHEAD = np.array([(-0.36, -0.68), (-0.13, -0.76), (0.13, -0.76), (0.36, -0.68)])


def vary(still: Still, stills: Stills, random: Generator) -> Still:
    """The same person with another pose and expression, and slightly other proportions."""
    placement = fit_similarity(stills.reference, still.points)
    image, points = still.image.copy(), still.points.copy()
    if random.random() < 0.45:
        glance(image, points, random.normal(0, 0.13), random.normal(0, 0.13) * (random.random() < 0.1))
    before = transform(invert(placement), points)[: scheme.IBUG_POINTS]
    after, opened, shut = express(before, random)
    pupils = transform(invert(placement), points[scheme.IBUG_POINTS :])
    lashes = [shape[scheme.UPPER_LIDS] - (0, 0.016) for shape in (before, after)]  # these move as a strip
    source = np.vstack([lips_without_seam(before, random) if opened else before, lashes[0], FOREHEAD, pupils])
    target = np.vstack([after, lashes[1], FOREHEAD, pupils + _eye_shift(before, after)])
    target = _reshape(target, random)
    source, target = (transform(placement, np.vstack([s[:-2], SURROUND, s[-2:]])) for s in (source, target))
    image, _ = warp_image(image, source[:-2], target[:-2], triangulate(target[:-2]), image.shape)
    points = np.vstack([target[: scheme.IBUG_POINTS], target[-2:]])
    width = scale_of(placement)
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
    return Still(image, points, still.studio)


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


def _reshape(shape: np.ndarray, random: Generator) -> np.ndarray:
    """Turn the head a little and bend its proportions. `shape` is 68 points, lashes, forehead, pupils."""
    depth = np.r_[DEPTH[:68], DEPTH[scheme.UPPER_LIDS], 0.16, 0.04, 0.04, 0.16, DEPTH[68:]] - 0.3
    turn = np.clip(random.normal(0, (0.13, 0.13)), -0.3, 0.3)
    yaw = (shape[30, 0] - shape[[1, 15], 0].mean()) * 1.6
    if abs(yaw - turn[0]) > 0.65:  # the far cheek would have to fold
        turn[0] = 0
    shape = shape * np.cos(turn) + depth[:, None] * np.sin(turn)
    shape = shape * (1, np.exp(random.normal(0, 0.025)))
    for _ in range(7):
        pull = np.exp(-((shape - random.uniform(-0.5, 0.5, 2)) ** 2).sum(axis=1) / (2 * 0.22**2))
        shape = shape + pull[:, None] * random.normal(0, 0.016, 2)
    return shape
