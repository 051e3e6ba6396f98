"""Drawing on a face what warping cannot give it: shut eyes, a glance, whiskers, glasses."""

import cv2
import numpy as np
from numpy.random import Generator

from tracker.core import scheme

SUBPIXEL_BITS = 4
UPPER_LIP = [48, 49, 50, 51, 52, 53, 54, 64, 63, 62, 61, 60]  # outlines
LOWER_LIP = [54, 55, 56, 57, 58, 59, 48, 60, 67, 66, 65, 64]


def fixed(points: np.ndarray) -> np.ndarray:
    return np.asarray(np.round(points * 2**SUBPIXEL_BITS), np.int32)


def stencil(size: tuple[int, ...], *polygons: np.ndarray) -> np.ndarray:
    """float32: 1 inside the polygons, with a slightly soft edge."""
    mask = np.zeros(size, np.uint8)
    cv2.fillPoly(mask, [fixed(polygon) for polygon in polygons], (255,), shift=SUBPIXEL_BITS)
    return cv2.GaussianBlur(mask, (3, 3), 0.6).astype(np.float32) / 255


def blend(image: np.ndarray, paint: np.ndarray, polygon: np.ndarray) -> None:
    """Show `paint` inside a polygon."""
    share = stencil(image.shape, polygon)
    image[:] = cv2.blendLinear(paint, image, share, 1 - share)


def skin_at(image: np.ndarray, point: np.ndarray) -> float:
    return float(cv2.getRectSubPix(image, (9, 9), (float(point[0]), float(point[1]))).mean())


def glance(image: np.ndarray, points: np.ndarray, shift: float, squint: float) -> None:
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
        blend(image, (image[:, whole] * (1 - part) + image[:, whole + 1] * part).astype(np.uint8), points[eye])
        points[pupil, 0] = moved


def paint_whiskers(image: np.ndarray, points: np.ndarray, width: float, random: Generator) -> None:
    """A moustache, and often a beard."""
    mask = np.zeros_like(image)
    corners = points[[48, 54]] + (points[[48, 54]] - points[[54, 48]]) * random.uniform(0, 0.2)
    top = points[35:30:-1] + (points[53:48:-1] - points[35:30:-1]) * random.uniform(0.1, 0.5)
    cv2.fillPoly(mask, [fixed(np.vstack([corners[0], points[48:55], corners[1], top]))], (255,), shift=SUBPIXEL_BITS)
    if (luck := random.random()) < 0.3:  # its ends hang down past the lips
        for corner, jaw in zip(corners, points[[6, 10]], strict=True):
            end = corner + (jaw - corner) * random.uniform(0.3, 0.9)
            cv2.line(
                mask, fixed(corner).tolist(), fixed(end).tolist(), (255,), int(width * 0.07) + 1, shift=SUBPIXEL_BITS
            )
    elif luck < 0.7:
        ear = int(random.integers(2, 7))
        cv2.fillPoly(
            mask, [fixed(np.vstack([points[ear : 17 - ear], points[54:60], points[48]]))], (255,), shift=SUBPIXEL_BITS
        )
    cover = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), width * 0.015) / 255
    cover *= 1 - stencil(image.shape, points[48:60])
    hairs = cv2.resize(random.uniform(0.7, 1.2, (64, 128)).astype(np.float32), image.shape[::-1])
    image[:] = image * (1 - cover * hairs * random.uniform(0.25, 0.8))


def tint_lips(image: np.ndarray, points: np.ndarray, random: Generator) -> None:
    """Lighter or darker lips. A lower lip that is paler toward the inside is common on dark skin, and is not teeth."""
    left, top = (points[48:60].min(axis=0) - 4).clip(0).astype(int)
    right, bottom = (points[48:60].max(axis=0) + 5).clip(0).astype(int)
    if not (mouth := image[top:bottom, left:right]).size:
        return
    upper, lower = (points[lip] - (left, top) for lip in (UPPER_LIP, LOWER_LIP))
    tint = random.normal(0.03, 0.2)
    gain = tint * stencil(mouth.shape, upper) + (0.6 * tint + random.normal(0.03, 0.2)) * stencil(mouth.shape, lower)
    if random.random() < 0.5:
        lower[1:6] += (lower[[10, 10, 9, 8, 8]] - lower[1:6]) * random.uniform(0, 0.55)
        gain += random.uniform(0.1, 0.5) * cv2.blur(stencil(mouth.shape, lower), (3, 3))
    mouth[:] = cv2.convertScaleAbs(mouth * np.exp(cv2.GaussianBlur(gain, (0, 0), 1) * (1 - float(mouth.mean()) / 230)))


def paint_lashes(image: np.ndarray, eye: np.ndarray, width: float, random: Generator) -> None:
    """Cover what is left of a shut eye's white."""
    drawn = image.copy()
    dark = (skin_at(image, eye.mean(axis=0)) * random.uniform(0.3, 0.8),)
    cv2.polylines(drawn, [fixed(eye)], True, dark, max(1, round(width / 110)), cv2.LINE_AA, SUBPIXEL_BITS)
    image[:] = cv2.addWeighted(drawn, 0.7, image, 0.3, 0)


def lenses(points: np.ndarray, random: Generator) -> list[np.ndarray]:
    """The right and the left one's outline, of 24 points."""
    along = (points[45] - points[36]) / 0.62
    axes = np.array([along, (-along[1], along[0])])
    around = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = np.c_[np.cos(around), np.sin(around)]
    size = random.uniform(0.15, 0.19), random.uniform(0.08, 0.14)
    lens = (np.sign(circle) * np.abs(circle) ** random.uniform(0.4, 1) * size + (0, random.uniform(0, 0.04))) @ axes
    return [lens + points[eye].mean(axis=0) for eye in (scheme.RIGHT_EYE, scheme.LEFT_EYE)]


def paint_glasses(image: np.ndarray, points: np.ndarray, width: float, random: Generator) -> None:
    drawn, (right, left) = image.copy(), lenses(points, random)
    if random.random() < 0.5:  # a reflection
        for rim in (right, left):
            glint = (
                rim[random.integers(24)] * 0.5
                + rim.mean(axis=0) * 0.5
                + (rim - rim.mean(axis=0)) * random.uniform(0.1, 0.5)
            )
            cv2.fillPoly(drawn, [fixed(glint)], (random.uniform(150, 255),), cv2.LINE_AA, SUBPIXEL_BITS)
        drawn = cv2.addWeighted(drawn, 0.5, image, 0.5, 0)
    bars = [np.array(pair) for pair in ((right[23], left[13]), (right[13], points[0]), (left[23], points[16]))]
    shade, thickness = (255 * random.random() ** 3,), max(1, round(width * random.uniform(0.005, 0.03)))
    cv2.polylines(drawn, [fixed(p) for p in (right, left, *bars)], True, shade, thickness, cv2.LINE_AA, SUBPIXEL_BITS)
    image[:] = cv2.addWeighted(drawn, 0.85, image, 0.15, 0)


def paint_fringe(image: np.ndarray, points: np.ndarray, width: float, random: Generator) -> None:
    """Hair or a hat, down to about the brows."""
    up = (points[27] - points[8]) / np.linalg.norm(points[27] - points[8]) * width
    ends = points[[0, 16]] + (points[[0, 16]] - points[[16, 0]]) * random.uniform(0, 0.12)
    edge = points[[17, 19, 21, 22, 24, 26]] + np.outer(
        random.uniform(-0.05, 0.15) + np.linspace(-1, 1, 6) * random.normal(0, 0.07) + random.normal(0, 0.02, 6), up
    )
    crown = points[27] + np.outer([0.4, 0.62, 0.62, 0.4], up) + np.outer([0.5, 0.22, -0.22, -0.5], ends[1] - ends[0])
    share = cv2.GaussianBlur(stencil(image.shape, np.vstack([ends[0], edge, ends[1], crown])), (0, 0), width * 0.015)
    strands = cv2.resize(random.uniform(0.7, 1.3, (6, 64)).astype(np.float32), image.shape[::-1])
    hair = cv2.convertScaleAbs(strands * (10 + 170 * random.random() ** 2.5))
    image[:] = cv2.blendLinear(hair, image, share, 1 - share)
