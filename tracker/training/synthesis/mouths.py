"""Mouths that the photographs lack: speaking, shouting, sneering, with any teeth and tongue."""

import cv2
import numpy as np
from numpy.random import Generator

from tracker.core import scheme
from tracker.training.synthesis.painting import SUBPIXEL_BITS, blend, fixed, skin_at

# How much of the jaw's drop each point follows.
JAW_DROP = np.zeros(scheme.POINTS)
JAW_DROP[2:15] = [0.08, 0.2, 0.38, 0.56, 0.72, 0.82, 0.85, 0.82, 0.72, 0.56, 0.38, 0.2, 0.08]
JAW_DROP[48:60] = [0.36, 0, -0.08, -0.08, -0.08, 0, 0.36, 0.8, 0.98, 1, 0.98, 0.8]
JAW_DROP[60:68] = [0.38, -0.06, -0.08, -0.06, 0.38, 0.96, 1, 0.96]
UPPER_LIP, LOWER_LIP = [49, 50, 51, 52, 53, 61, 62, 63], [55, 56, 57, 58, 59, 65, 66, 67]
OUTER, INNER = [49, 50, 51, 52, 53, 55, 56, 57, 58, 59], [61, 61, 62, 63, 63, 65, 65, 66, 67, 67]
INSIDE = slice(60, 68)
OPENED = 0.42  # the share of mouths


def move_mouth(shape: np.ndarray, random: Generator) -> bool:
    """Give a shape in face units another mouth. True if its inside must be painted."""
    gap = max(shape[66, 1] - shape[62, 1], 0)
    opened = random.random() < OPENED
    if opened:
        shape[:, 1] += (0.008 + 0.26 * random.random() ** 2.5) * JAW_DROP[: len(shape)]
        if random.random() < 0.5:  # the lips part further than the jaw, perhaps on one side, and bare the teeth
            for lip, reach in ((UPPER_LIP, -0.05), (LOWER_LIP, 0.055)):
                lean = (shape[lip, 0] - shape[lip, 0].mean()) * random.normal(0, 2.5)
                shape[lip, 1] += reach * random.random() * np.maximum(1 + lean, 0)
    elif random.random() < 0.4:
        shape[:, 1] += gap * random.uniform(-0.9, 0.6) * JAW_DROP[: len(shape)]
    if random.random() < 0.5:  # thinner or fuller lips
        fullness = np.exp(random.normal(0.1, 0.27) + np.repeat(random.normal(0, 0.12, 2), 5)) - 1
        growth = (shape[OUTER, 1] - shape[INNER, 1]) * fullness
        shape[OUTER, 1] += growth.clip(-0.03, 0.055)
    if random.random() < 0.5:  # pucker or stretch, pull aside, lift or drop the corners
        across = shape[48:, 0] - shape[48:, 0].mean()
        shape[48:, 0] += across * np.clip(random.normal(-0.04, 0.12), -0.35, 0.18) + random.normal(0, 0.014)
        shape[48:, 1] += across**2 * random.normal(0.15, 0.55) + across * random.normal(0, 0.055)
    return opened


def swell_lips(image: np.ndarray, points: np.ndarray, random: Generator) -> None:
    """Make an upright face's lips fuller, in the picture and in its points. Very full ones pass for an open mouth."""
    nose, top, upper, lower, bottom, chin = np.maximum.accumulate(points[[33, 51, 62, 66, 57, 8], 1])
    growth = random.uniform(0, 0.9) * random.uniform(0.5, 1, 2)
    up, down = (
        min(growth[0] * (upper - top), 0.6 * (top - nose)),
        min(growth[1] * (bottom - lower), 0.5 * (chin - bottom)),
    )
    knots, shifts = (nose, top - up, upper, lower, bottom + down, chin), (0, -up, 0, 0, down, 0)
    middle, reach = points[[48, 54], 0].mean(), 0.62 * abs(points[54, 0] - points[48, 0]) + 1

    def across(x: np.ndarray) -> np.ndarray:
        return np.asarray(np.maximum(1 - ((x - middle) / reach) ** 4, 0))

    rows, columns = (np.arange(size, dtype=np.float32) for size in image.shape)
    sources = (rows[:, None] - np.outer(np.interp(rows, knots, shifts), across(columns))).astype(np.float32)
    image[:] = cv2.remap(image, np.broadcast_to(columns, image.shape), sources, cv2.INTER_LINEAR)
    for point in points[48:68]:
        point[1] = np.interp(point[1], sources[:, int(min(max(point[0], 0), len(columns) - 1))], rows)


def lips_without_seam(shape: np.ndarray, random: Generator) -> np.ndarray:
    """Where to take an opened mouth's lips from, so that the dark line between them falls inside it."""
    shape, inner, outer = shape.copy(), [61, 62, 63, 65, 66, 67], [50, 51, 52, 56, 57, 58]
    shape[inner] += (shape[outer] - shape[inner]) * np.repeat(random.uniform(0, 0.35, 2), 3)[:, None]
    return shape


def paint_mouth(image: np.ndarray, points: np.ndarray, width: float, random: Generator) -> None:
    skin, gap = skin_at(image, points[29]), float(np.linalg.norm(points[66] - points[62]))
    inside = np.full_like(image, int(skin * random.uniform(0.03, 0.35)))
    span = points[64] - points[60]
    axes = np.array([np.linalg.norm(span) * random.uniform(0.2, 0.4), gap * random.uniform(0.2, 0.75)])
    tongue = (skin * (0.1 + 0.7 * random.random() ** 1.5),)
    centre = points[66] + (points[62] - points[66]) * random.uniform(0, 0.3)
    cv2.ellipse(inside, (centre.tolist(), (2 * axes).tolist(), np.degrees(np.arctan2(span[1], span[0]))), tongue, -1)
    inside = cv2.GaussianBlur(inside, (0, 0), width * random.uniform(0.005, 0.02))
    enamel, clenched = min(skin * random.uniform(0.75, 1.7), 250), random.random() < 0.2
    for lip, chance, height, light in (([60, 67, 66, 65, 64], 0.5, 0.07, 0.8), ([60, 61, 62, 63, 64], 0.7, 0.08, 1)):
        if clenched or random.random() < chance:
            tall = min(width * height, gap * 0.5) if clenched else min(width * height, gap) * random.uniform(0.2, 0.9)
            inward = np.array([span[1], -span[0]]) / np.linalg.norm(span) * (1 if light < 1 else -1)
            _paint_teeth(inside, points[lip], inward * tall, enamel * light, random)
    shadow = (skin * random.uniform(0.1, 0.6),)
    rim = points[INSIDE] if random.random() < 0.5 else points[60:65]
    cv2.polylines(inside, [fixed(rim)], len(rim) > 5, shadow, 1, cv2.LINE_AA, SUBPIXEL_BITS)
    blend(image, cv2.GaussianBlur(inside, (3, 3), random.uniform(0.4, 0.9)), points[INSIDE])


def _paint_teeth(inside: np.ndarray, lip: np.ndarray, tall: np.ndarray, enamel: float, random: Generator) -> None:
    """A row along a lip's five points, reaching `tall` into the mouth and fading toward the corners."""
    reach, count = random.uniform(0.55, 1), int(random.integers(6, 11))
    places = np.sin(np.linspace(-1.2, 1.2, count + 1)) * reach
    knots = [-1, -0.36, 0, 0.36, 1]
    roots = np.column_stack([np.interp(places, knots, lip[:, axis]) for axis in range(2)])
    tips = roots + tall - (roots - lip[2] - np.outer(places, lip[4] - lip[0]) / 2) * random.uniform(0, 0.8)
    fading, crack = random.uniform(0.2, 0.8), random.uniform(0.5, 1)
    for i in range(count):
        tooth = np.array([roots[i] - tall, roots[i + 1] - tall, tips[i + 1], tips[i]])
        shade = enamel * (1 - fading * (2 * (i + 0.5) / count - 1) ** 2) * random.uniform(0.9, 1)
        cv2.fillConvexPoly(inside, fixed(tooth), (shade,), cv2.LINE_AA, SUBPIXEL_BITS)
        cv2.polylines(inside, [fixed(tooth[[0, 3]])], False, (shade * crack,), 1, cv2.LINE_AA, SUBPIXEL_BITS)
