"""New faces from labelled ones: other poses, shut eyes, open mouths, sideways glances, glasses."""

import cv2
import numpy as np
from numpy.random import Generator

from tracker.model import scheme
from tracker.model.geometry import fit_similarity, invert, scale_of, transform
from tracker.model.warp import triangulate, warp_image
from tracker.training.depth import rough_depth
from tracker.training.networks.stills import Still, Stills

DEPTH = rough_depth()
SUBPIXEL_BITS = 4
_AROUND = np.linspace(0, 2 * np.pi, 14, endpoint=False)
_CIRCLE = np.c_[np.cos(_AROUND), np.sin(_AROUND)]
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
        _glance(image, points, random.normal(0, 0.13), random.normal(0, 0.13) * (random.random() < 0.1))
    before = transform(invert(placement), points)[: scheme.IBUG_POINTS]
    after, opened, shut = express(before, random)
    pupils = transform(invert(placement), points[scheme.IBUG_POINTS :])
    lashes = [shape[scheme.UPPER_LIDS] - (0, 0.016) for shape in (before, after)]  # these move as a strip
    source = np.vstack([before, lashes[0], FOREHEAD, pupils])
    target = np.vstack([after, lashes[1], FOREHEAD, pupils + _eye_shift(before, after)])
    target = _reshape(target, random)
    source, target = (
        transform(placement, np.vstack([s[:-2], _CIRCLE * 1.1, _CIRCLE * 2, s[-2:]])) for s in (source, target)
    )
    image = warp_image(image, source[:-2], target[:-2], triangulate(target[:-2]), image.shape)
    points = np.vstack([target[: scheme.IBUG_POINTS], target[-2:]])
    width = scale_of(placement)
    if opened:
        paint_mouth(image, points, width, random)
    if random.random() < 0.14:
        _paint_whiskers(image, points, width, random)
    for eye in shut:
        paint_lashes(image, points[eye], width, random)
    if random.random() < 0.1:
        _paint_glasses(image, points, width, random)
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


def _fixed(points: np.ndarray) -> np.ndarray:
    return np.asarray(np.round(points * 2**SUBPIXEL_BITS), np.int32)


def _blend(image: np.ndarray, paint: np.ndarray, polygon: np.ndarray) -> None:
    """Show `paint` inside a polygon, with a soft edge."""
    mask = np.zeros_like(image)
    cv2.fillPoly(mask, [_fixed(polygon)], (255,), cv2.LINE_AA, SUBPIXEL_BITS)
    share = cv2.GaussianBlur(mask, (3, 3), 0.7).astype(np.float32) / 255
    image[:] = cv2.blendLinear(paint, image, share, 1 - share)


def _skin(image: np.ndarray, point: np.ndarray) -> float:
    return float(cv2.getRectSubPix(image, (9, 9), (float(point[0]), float(point[1]))).mean())


def _glance(image: np.ndarray, points: np.ndarray, shift: float, squint: float) -> None:
    """Slide each iris sideways by `shift` eye widths, stretching the white beside it."""
    columns = np.arange(image.shape[1], dtype=np.float32)
    for eye, pupil, side in ((scheme.RIGHT_EYE, scheme.RIGHT_PUPIL, 1), (scheme.LEFT_EYE, scheme.LEFT_PUPIL, -1)):
        start, end, middle = points[eye[0], 0], points[eye[3], 0], points[pupil, 0]
        radius = 0.2 * (end - start)
        moved = np.clip(middle + (shift + side * squint) * (end - start), start + 1.15 * radius, end - 1.15 * radius)
        if radius < 2 or not start + radius < middle < end - radius:
            continue
        knots = [[-1e4, start, centre - radius, centre + radius, end, 1e4] for centre in (moved, middle)]
        across = np.interp(columns, knots[0], knots[1]).clip(0, len(columns) - 1.001)
        whole, part = across.astype(int), across % 1
        _blend(image, (image[:, whole] * (1 - part) + image[:, whole + 1] * part).astype(np.uint8), points[eye])
        points[pupil, 0] = moved


def paint_mouth(image: np.ndarray, points: np.ndarray, width: float, random: Generator) -> None:
    skin = _skin(image, points[29])
    inside = np.full_like(image, int(skin * random.uniform(0.05, 0.35)))
    teeth = min(skin * random.uniform(0.75, 1.5), 245)
    gap = np.linalg.norm(points[66] - points[62])
    tongue = (skin * random.uniform(0.15, 0.7),)
    cv2.circle(inside, points[66].astype(int).tolist(), int(gap * random.uniform(0.2, 0.6)), tongue, -1)
    inside = cv2.GaussianBlur(inside, (7, 7), 0)
    for lip, chance, height, light in (([60, 67, 66, 65, 64], 0.45, 0.1, 0.8), ([60, 61, 62, 63, 64], 0.7, 0.13, 1)):
        if random.random() < chance:
            thickness = max(1, int(min(width * height, float(gap)) * random.uniform(0.25, 1)))
            row = points[lip] + (points[lip].mean(axis=0) - points[lip]) * random.uniform(0.1, 0.4)
            cv2.polylines(inside, [_fixed(row)], False, (teeth * light,), thickness, cv2.LINE_AA, SUBPIXEL_BITS)
    shadow = (skin * random.uniform(0.2, 0.6),)
    cv2.polylines(inside, [_fixed(points[60:68])], True, shadow, 1, cv2.LINE_AA, SUBPIXEL_BITS)
    _blend(image, cv2.GaussianBlur(inside, (3, 3), 0), points[60:68])


def _paint_whiskers(image: np.ndarray, points: np.ndarray, width: float, random: Generator) -> None:
    """A moustache, and often a beard."""
    mask = np.zeros_like(image)
    corners = points[[48, 54]] + (points[[48, 54]] - points[[54, 48]]) * random.uniform(0, 0.2)
    top = points[35:30:-1] + (points[53:48:-1] - points[35:30:-1]) * random.uniform(0.1, 0.5)
    cv2.fillPoly(mask, [_fixed(np.vstack([corners[0], points[48:55], corners[1], top]))], (255,), shift=SUBPIXEL_BITS)
    if random.random() < 0.6:
        ear = int(random.integers(2, 7))
        cv2.fillPoly(
            mask, [_fixed(np.vstack([points[ear : 17 - ear], points[54:60], points[48]]))], (255,), shift=SUBPIXEL_BITS
        )
    cover = cv2.GaussianBlur(mask, (0, 0), width * 0.015) / 255
    cover *= (
        1
        - cv2.blur(cv2.fillPoly(np.zeros_like(image), [_fixed(points[48:60])], (255,), shift=SUBPIXEL_BITS), (2, 2))
        / 255
    )
    hairs = cv2.resize(random.uniform(0.7, 1.2, (64, 128)), image.shape[::-1])
    image[:] = image * (1 - cover * hairs * random.uniform(0.25, 0.8))


def paint_lashes(image: np.ndarray, eye: np.ndarray, width: float, random: Generator) -> None:
    """Cover what is left of a shut eye's white."""
    drawn = image.copy()
    dark = (_skin(image, eye.mean(axis=0)) * random.uniform(0.3, 0.8),)
    cv2.polylines(drawn, [_fixed(eye)], True, dark, max(1, round(width / 110)), cv2.LINE_AA, SUBPIXEL_BITS)
    image[:] = cv2.addWeighted(drawn, 0.7, image, 0.3, 0)


def _paint_glasses(image: np.ndarray, points: np.ndarray, width: float, random: Generator) -> None:
    drawn = image.copy()
    along = (points[45] - points[36]) / 0.62
    axes = np.array([along, (-along[1], along[0])])
    around = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.c_[np.cos(around), np.sin(around)]
    size = random.uniform(0.15, 0.19), random.uniform(0.08, 0.14)
    lens = (np.sign(circle) * np.abs(circle) ** random.uniform(0.4, 1) * size + (0, random.uniform(0, 0.04))) @ axes
    right, left = (lens + points[eye].mean(axis=0) for eye in (scheme.RIGHT_EYE, scheme.LEFT_EYE))
    if random.random() < 0.5:  # a reflection
        for rim in (right, left):
            glint = (
                rim[random.integers(24)] * 0.5
                + rim.mean(axis=0) * 0.5
                + (rim - rim.mean(axis=0)) * random.uniform(0.1, 0.5)
            )
            cv2.fillPoly(drawn, [_fixed(glint)], (random.uniform(150, 255),), cv2.LINE_AA, SUBPIXEL_BITS)
        drawn = cv2.addWeighted(drawn, 0.5, image, 0.5, 0)
    bars = [np.array(pair) for pair in ((right[23], left[13]), (right[13], points[0]), (left[23], points[16]))]
    shade, thickness = (255 * random.random() ** 3,), max(1, round(width * random.uniform(0.005, 0.03)))
    cv2.polylines(drawn, [_fixed(p) for p in (right, left, *bars)], True, shade, thickness, cv2.LINE_AA, SUBPIXEL_BITS)
    image[:] = cv2.addWeighted(drawn, 0.85, image, 0.15, 0)
