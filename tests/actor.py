"""A flat synthetic face that talks, blinks and sways, whose true points are known."""

import math

import cv2
import numpy as np

from tracker.core import scheme
from tracker.core.head import FACE_MM, shipped_head
from tracker.core.rotations import rotation
from tracker.model.file import shipped_model
from tracker.model.geometry import similarity, transform
from tracker.model.warp import triangulate, warp_image
from tracker.training.aam.portrait import render
from tracker.training.demo import BLINKS, SECONDS
from tracker.training.synthesis.mouths import JAW_DROP, paint_mouth
from tracker.training.synthesis.painting import paint_lashes

SIZE, WIDTH = (480, 640), 190.0
PLACEMENT = similarity(WIDTH, 0, 320, 262)
BLINK_LENGTH = 0.11


def _ellipse(centre: tuple[float, float], axes: tuple[float, float]) -> np.ndarray:
    angles = np.linspace(0, 2 * math.pi, 24, endpoint=False)
    return np.asarray(np.c_[np.cos(angles), np.sin(angles)] * axes + centre)


def _soft(outline: np.ndarray, softness: float) -> np.ndarray:
    mask = cv2.fillPoly(np.zeros(SIZE, np.float32), [transform(PLACEMENT, outline).astype(np.int32)], (1,))
    return cv2.GaussianBlur(mask, (0, 0), softness)


def _portrait() -> np.ndarray:
    """The model's mean face, on a drawn head and shoulders."""
    model, picture = shipped_model(), np.tile(np.linspace(205, 165, SIZE[0], dtype=np.float32)[:, None], SIZE[1])
    reference = model.mesh.reference
    for outline, shade, softness in (
        (_ellipse((0, 1.45), (1.25, 0.72)), 62, 2), (_ellipse((0, 0.5), (0.34, 0.48)), 108, 3),
        (_ellipse((0, -0.42), (0.62, 0.66)), 48, 3), (_ellipse((0, -0.42), (0.46, 0.42)), 168, 5),
    ):  # fmt: skip
        picture += _soft(outline, softness) * (shade - picture)
    face, _ = render(model, transform(PLACEMENT, model.mesh.vertices(reference)), model.textures[0], SIZE)
    face = 1.8 * face - 0.8 * cv2.GaussianBlur(face, (0, 0), 5)  # a mean of many faces is soft
    outline = np.vstack([reference[:17], reference[26:16:-1] - (0, 0.07)])
    return np.asarray((picture + _soft(outline, 4) * (135 + 48 * face - picture)).clip(0, 255), np.uint8)


class Actor:
    def __init__(self) -> None:
        self._picture, reference = _portrait(), shipped_model().mesh.reference
        lashes, head, frame = (
            reference[scheme.UPPER_LIDS] - (0, 0.016),
            _ellipse((0, -0.2), (0.72, 0.98)),
            _ellipse((0, 0), (1.3, 1.4)),
        )
        self._rest = np.vstack([reference, lashes, head, frame])
        depth = shipped_head().landmarks.mean[:, 2] / FACE_MM
        self._depth = np.r_[depth, depth[scheme.UPPER_LIDS], np.full(len(head), depth[0])] - depth[0]
        self._triangles = triangulate(self._rest)

    def frame(self, time: float) -> tuple[np.ndarray, np.ndarray]:
        """The grey picture at a time in seconds, and its true points."""
        phase, shape, moving = 2 * math.pi * time / SECONDS, self._rest.copy(), len(self._depth)
        talk = max(math.sin(9 * phase), 0) ** 2 * (0.7 + 0.3 * math.sin(4 * phase))
        shut = max(math.exp(-(((time - blink) / BLINK_LENGTH) ** 4)) for blink in BLINKS)
        shape[: scheme.POINTS, 1] += (0.1 * talk - 0.012) * JAW_DROP
        drop = 0.9 * shut * (shape[scheme.LOWER_LIDS] - shape[scheme.UPPER_LIDS])
        shape[scheme.UPPER_LIDS] += drop
        shape[scheme.POINTS : scheme.POINTS + 4] += drop
        shape[scheme.IBUG_POINTS : scheme.POINTS] += drop[[0, 2]] * 0.6
        turn = rotation(0.14 * math.sin(2 * phase), 0.33 * math.sin(phase), 0.07 * math.sin(3 * phase))
        shape[:moving] = (np.c_[shape[:moving], self._depth] @ turn.T)[:, :2]
        vertices = transform(PLACEMENT, shape)
        picture, _ = warp_image(self._picture, transform(PLACEMENT, self._rest), vertices, self._triangles, SIZE)
        if talk > 0.05:
            paint_mouth(picture, vertices, WIDTH, np.random.default_rng(3))
        for eye in (scheme.RIGHT_EYE, scheme.LEFT_EYE) if shut > 0.7 else ():
            paint_lashes(picture, vertices[eye], WIDTH, np.random.default_rng(3))
        return picture, vertices[: scheme.POINTS]
