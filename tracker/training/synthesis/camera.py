"""A poor camera: few pixels, uneven light, blur, noise and compression, and things in the way."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from tracker.core.jit import kernel
from tracker.model.geometry import compose, invert, reduction, scale_of
from tracker.training.synthesis.painting import SUBPIXEL_BITS, fixed, lenses, stencil

GRAIN = np.random.default_rng(0).standard_normal(1 << 18).astype(np.float32)
SUPERSAMPLED_BELOW = 72  # pixels a side; in larger views aliasing is too fine to matter
HALVED_BELOW = 0.6  # view pixels a picture pixel, below which a warp alone would alias


def project(picture: np.ndarray, to_view: np.ndarray, side: int) -> np.ndarray:
    """The (side, side) uint8 view of a picture, each pixel the mean of the area that it covers."""
    fine = 2 if side < SUPERSAMPLED_BELOW else 1
    matrix = compose(invert(reduction(fine)), to_view)
    while scale_of(matrix) < HALVED_BELOW and min(picture.shape) >= 32:
        height, width = picture.shape[0] // 2, picture.shape[1] // 2
        picture = cv2.resize(picture[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        matrix = compose(matrix, invert(reduction(2)))
    view = cv2.warpAffine(picture, matrix, (side * fine, side * fine), borderMode=cv2.BORDER_REPLICATE)
    return view if fine == 1 else cv2.resize(view, (side, side), interpolation=cv2.INTER_AREA)


def cover(view: np.ndarray, texture: np.ndarray, centre: np.ndarray, width: float, random: Generator) -> np.ndarray:
    """Put a hand or an object in front of the face. Returns its uint8 mask."""
    mask = np.zeros_like(view)
    x, y = centre + random.normal(0, 0.33, 2) * width
    angle, palm = random.uniform(0, 2 * math.pi), width * random.uniform(0.08, 0.3)
    axes = int(palm * 16 * random.uniform(1, 1.8)), int(palm * 16)
    cv2.ellipse(mask, (int(x * 16), int(y * 16)), axes, math.degrees(angle), 0, 360, (255,), -1, cv2.LINE_AA, 4)
    if random.random() < 0.7:
        skin = float(cv2.getRectSubPix(view, (3, 3), (float(centre[0]), float(centre[1]))).mean())
        texture = cv2.addWeighted(texture, 0.15, texture, 0, skin * random.uniform(0.6, 1.3) - 0.15 * texture.mean())
        texture = _with_fingers(texture, mask, np.array([x, y]), angle, width, random)
    share = mask.astype(np.float32) / 255
    view[:] = cv2.blendLinear(texture, view, share, 1 - share)
    return mask


def _with_fingers(
    skin: np.ndarray, mask: np.ndarray, palm: np.ndarray, angle: float, width: float, random: Generator
) -> np.ndarray:
    """Four round fingers side by side, with shadows between them. They are added to the `mask`."""
    shade, thick, fan = np.full_like(mask, 200), width * random.uniform(0.09, 0.14), 0.25 * random.random() ** 2
    length, crease, shine = width * random.uniform(0.3, 0.7), random.uniform(60, 170), random.uniform(200, 255)
    for place in (-1.5, -0.5, 0.5, 1.5):
        along = np.array([math.cos(angle + fan * place), math.sin(angle + fan * place)])
        root = palm + place * thick * along[::-1] * (-1, 1) - along * length * 0.3
        start, end = fixed(np.array([root, root + along * length * random.uniform(1, 1.3)])).tolist()
        for canvas, value, share in ((mask, 255, 1), (shade, crease, 1), (shade, 195, 0.75), (shade, shine, 0.35)):
            cv2.line(canvas, start, end, (value,), max(1, round(share * thick)), cv2.LINE_AA, SUBPIXEL_BITS)
    return cv2.multiply(skin, cv2.GaussianBlur(shade, (0, 0), 0.3 + width * 0.008), scale=1 / 200)


def wear_mask(view: np.ndarray, texture: np.ndarray, points: np.ndarray, random: Generator) -> np.ndarray:
    """Put a cloth over the nose and mouth. Returns its uint8 mask."""
    first, mask = int(random.integers(1, 4)), np.zeros_like(view)
    outline = points[[*range(first, 17 - first), int(random.integers(28, 31)), 30, 51, 57]]
    outline = outline + (outline - outline.mean(axis=0)) * random.uniform(0.02, 0.1)
    cv2.fillConvexPoly(mask, cv2.convexHull((16 * outline).astype(np.int32)), (255,), cv2.LINE_AA, 4)
    pattern, share = 0.6 * random.random() ** 3, mask.astype(np.float32) / 255
    folds = cv2.resize(random.uniform(0.8, 1, (int(random.integers(4, 24)), 4)).astype(np.float32), view.shape)
    cloth = cv2.convertScaleAbs(folds * (pattern * texture + (1 - pattern) * random.uniform(15, 255)))
    view[:] = cv2.blendLinear(cloth, view, share, 1 - share)
    return mask


def wear_shades(view: np.ndarray, texture: np.ndarray, points: np.ndarray, random: Generator) -> np.ndarray:
    """Put opaque lenses over the eyes, which may mirror something. Returns their uint8 mask."""
    share, mirroring = stencil(view.shape, *lenses(points, random)), 0.8 * random.random() ** 3
    glass = cv2.convertScaleAbs(texture, alpha=mirroring, beta=0.5 * view.mean() * random.random() ** 2)
    view[:] = cv2.blendLinear(glass, view, share, 1 - share)
    return cv2.convertScaleAbs(share, alpha=255)


def glare(view: np.ndarray, texture: np.ndarray, points: np.ndarray, width: float, random: Generator) -> None:
    """Clear glasses that mirror a screen or a window. The eyes still show."""
    rims, level = lenses(points, random), float(view.mean())
    pane = rims[0][::6] * (size := random.uniform(0.2, 1.2)) + (1 - size) * rims[0].mean(axis=0)
    pane = pane + random.normal(0, 0.035, (4, 2)) * width + random.normal(0, 0.05, 2) * width
    shine = cv2.GaussianBlur(stencil(view.shape, pane), (0, 0), 0.3 + width * random.uniform(0, 0.025))
    pattern = 1 + random.uniform(0, 1) * (texture / np.float32(128) - 1)
    view[:] = cv2.convertScaleAbs(
        view + stencil(view.shape, *rims) * shine * pattern * (level * random.uniform(0.1, 0.8))
    )
    veil = stencil(view.shape, *rims) * np.float32(0.7 * random.random() ** 1.5)
    view[:] = cv2.blendLinear(np.full_like(view, min(level * random.uniform(0.8, 1.3), 255)), view, veil, 1 - veil)
    thickness, shade = max(1, round(width * random.uniform(0.005, 0.03))), (2 * level * random.random() ** 3,)
    cv2.polylines(view, [fixed(rim) for rim in rims], True, shade, thickness, cv2.LINE_AA, SUBPIXEL_BITS)


@kernel
def _expose(view: np.ndarray, tones: np.ndarray, light: np.ndarray, grain: np.ndarray, noise: float) -> np.ndarray:
    exposed = np.empty_like(view)
    side = len(view)
    for y in range(side):
        for x in range(side):
            value = tones[view[y, x]] * light[y, x] + noise * grain[y * side + x]
            exposed[y, x] = min(max(value + 0.5, 0), 255)
    return exposed


def record(view: np.ndarray, width: float, random: Generator) -> np.ndarray:
    """What the camera makes of a square view in which a face is `width` pixels wide."""
    side, luck = len(view), random.random(7)
    if luck[0] < 0.16:
        view = cv2.GaussianBlur(view, (0, 0), random.uniform(0.3, 0.55 + width / 70))
    elif luck[0] < 0.26:
        length = width * (0.04 + 0.55 * random.random() ** 2.5)
        size = 2 * int(length / 2) + 3
        streak = np.zeros((size, size), np.uint8)
        reach = np.array([math.cos(luck[1] * math.pi), math.sin(luck[1] * math.pi)]) * length / 2
        ends = [((size // 2 + end) * 16).astype(int).tolist() for end in (reach, -reach)]
        cv2.line(streak, ends[0], ends[1], (255,), 1, cv2.LINE_AA, 4)
        streak = np.maximum(streak, streak[::-1, ::-1])
        view = cv2.filter2D(view, -1, (streak / streak.sum()).astype(np.float32))
    elif luck[0] < 0.38:  # a webcam's sharpening
        amount = random.uniform(0.3, 1.2)
        view = cv2.addWeighted(view, 1 + amount, cv2.GaussianBlur(view, (0, 0), 1), -amount, 0)
    knots = int(random.integers(2, 7))
    light = np.exp(random.normal(0, 0.4 * luck[2] ** 2, (knots, knots))).astype(np.float32)
    gain = random.uniform(0.15, 0.6) if luck[3] < 0.2 else random.uniform(0.7, 1.25) + 0.6 * (luck[3] > 0.93)
    tones = (np.linspace(0, 1, 256) ** math.exp(random.normal(0.05, 0.28)) * 255 + 30 * luck[4] ** 3) * gain
    grain = GRAIN[random.integers(len(GRAIN) - side * side) :]
    view = _expose(view, tones, cv2.resize(light, (side, side)), grain, 5 * luck[5] ** 1.5 * min(1, gain + 0.4))
    if luck[6] < 0.18:
        quality = int(random.uniform(25 if width > 30 else 55, 95))
        view = np.asarray(cv2.imdecode(cv2.imencode(".jpg", view, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0))
    return view
