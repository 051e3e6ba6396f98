"""New faces from labelled ones: other poses, shut eyes, open mouths, sideways glances, glasses."""

import numpy as np
from numpy.random import Generator

from tracker.model import scheme
from tracker.model.geometry import fit_similarity, invert, scale_of, transform
from tracker.model.warp import triangulate, warp_image
from tracker.training.depth import rough_depth
from tracker.training.networks.painting import glance, paint_glasses, paint_lashes, paint_mouth, paint_whiskers
from tracker.training.networks.stills import Still, Stills

DEPTH = rough_depth()
_AROUND = np.linspace(0, 2 * np.pi, 14, endpoint=False)
_CIRCLE = np.c_[np.cos(_AROUND), np.sin(_AROUND)]
SURROUND = np.vstack([1.1 * _CIRCLE, 2 * _CIRCLE])  # vertices that stay put while a face is warped
FOREHEAD = np.array([(-0.36, -0.68), (-0.13, -0.76), (0.13, -0.76), (0.36, -0.68)])
# How much of the jaw's drop each point follows.
JAW_DROP = np.zeros(scheme.POINTS)
JAW_DROP[2:15] = [0.08, 0.2, 0.38, 0.56, 0.72, 0.82, 0.85, 0.82, 0.72, 0.56, 0.38, 0.2, 0.08]
JAW_DROP[48:60] = [0.36, 0, -0.08, -0.08, -0.08, 0, 0.36, 0.8, 0.98, 1, 0.98, 0.8]
JAW_DROP[60:68] = [0.38, -0.06, -0.08, -0.06, 0.38, 0.96, 1, 0.96]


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
    source = np.vstack([before, lashes[0], FOREHEAD, pupils])
    target = np.vstack([after, lashes[1], FOREHEAD, pupils + _eye_shift(before, after)])
    target = _reshape(target, random)
    source, target = (transform(placement, np.vstack([s[:-2], SURROUND, s[-2:]])) for s in (source, target))
    image = warp_image(image, source[:-2], target[:-2], triangulate(target[:-2]), image.shape)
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
    return Still(image, points, still.studio)


def _eye_shift(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """A pupil keeps between the lids as they close."""
    return np.array([(after[eye] - before[eye]).mean(axis=0) for eye in (scheme.RIGHT_EYE, scheme.LEFT_EYE)])


def express(shape: np.ndarray, random: Generator) -> tuple[np.ndarray, bool, list[list[int]]]:
    """A new expression in face units; whether its mouth needs an inside; the eyes that it shuts."""
    shape = shape.copy()
    opened = random.random() < 0.4
    drop = 0.01 + 0.2 * random.random() ** 2 if opened else 0.0
    if not opened and random.random() < 0.2:
        drop = -random.random() * max(shape[66, 1] - shape[62, 1], 0) * 0.9
    shape[:, 1] += drop * JAW_DROP[: len(shape)]
    if opened and random.random() < 0.5:  # the lips part further than the jaw, and bare the teeth
        shape[[49, 50, 51, 52, 53, 61, 62, 63], 1] -= random.uniform(0, 0.035)
        shape[[55, 56, 57, 58, 59, 65, 66, 67], 1] += random.uniform(0, 0.04)
    if random.random() < 0.4:  # thinner or fuller lips
        outer, inner = [49, 50, 51, 52, 53, 55, 56, 57, 58, 59], [61, 61, 62, 63, 63, 65, 65, 66, 67, 67]
        shape[outer, 1] += (shape[outer, 1] - shape[inner, 1]) * random.uniform(-0.4, 0.4)
    if random.random() < 0.4:  # pucker or stretch, pull aside, lift or drop the corners
        across = shape[48:, 0] - shape[48:, 0].mean()
        shape[48:, 0] += across * random.uniform(-0.28, 0.12) + random.normal(0, 0.01)
        shape[48:, 1] += across**2 * random.normal(0.1, 0.5) + across * random.normal(0, 0.04)
    if random.random() < 0.35:
        shape[17:27, 1] -= random.uniform(-0.018, 0.05) + np.repeat(random.normal(0, 0.006, 2), 5)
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
    for _ in range(5):
        pull = np.exp(-((shape - random.uniform(-0.5, 0.5, 2)) ** 2).sum(axis=1) / (2 * 0.22**2))
        shape = shape + pull[:, None] * random.normal(0, 0.016, 2)
    return shape
