"""Drawing faces' marks and ids into a picture."""

import cv2
import numpy as np

from tracker.core.results import Face, Result
from tracker.model.geometry import invert, reduction
from tracker.outputs.marks import DEFAULT_LAYERS, Colour, colour_of, marks

SHORT_SIDE = 360  # a smaller picture is enlarged under its overlay, which could not be seen otherwise
SUBPIXEL_BITS = 4
NET_OPACITY = 0.45
FONT = cv2.FONT_HERSHEY_DUPLEX


def overlaid(picture: np.ndarray, result: Result, layers: frozenset[str] = DEFAULT_LAYERS) -> np.ndarray:
    """A BGR copy with the faces drawn on it."""
    zoom = max(1, min(-(-SHORT_SIDE // min(picture.shape[:2])), 4096 // max(picture.shape)))
    picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
    to_picture = invert(reduction(zoom))
    for face in result.faces:
        unit = max(float(np.ptp(face.points[:, 0])) * zoom / 200, 0.5)
        for mark in marks(face, layers):
            colour, lines = mark.colour[::-1], [_fixed(to_picture, line) for line in mark.lines or []]
            cv2.polylines(picture, lines, False, colour, max(1, round(unit * mark.weight)), cv2.LINE_AA, SUBPIXEL_BITS)
            if mark.net is not None:
                draw_net(picture, to_picture, mark.net, mark.colour)
            radius = round(unit * mark.weight * 2**SUBPIXEL_BITS / 2)
            for dot in _fixed(to_picture, mark.dots).tolist() if mark.dots is not None else []:
                cv2.circle(picture, dot, radius, colour, 1 if mark.hollow else -1, cv2.LINE_AA, SUBPIXEL_BITS)
    for face in result.faces:
        _draw_id(picture, face, zoom)
    return picture


def draw_net(picture: np.ndarray, to_picture: np.ndarray, net: np.ndarray, colour: Colour) -> None:
    """A mark's `net`, into a BGR or BGRA picture."""
    if not len(ends := _fixed(to_picture, net)):
        return
    left, top = ((ends.min(axis=(0, 1)) >> SUBPIXEL_BITS) - 1).clip(0)
    right, bottom = ((ends.max(axis=(0, 1)) >> SUBPIXEL_BITS) + 3).clip(0)
    if (part := picture[top:bottom, left:right]).size:
        ends -= np.array([left, top], np.int32) << SUBPIXEL_BITS
        drawn = cv2.polylines(part.copy(), list(ends), False, (*colour[::-1], 255), 1, cv2.LINE_AA, SUBPIXEL_BITS)
        cv2.addWeighted(drawn, NET_OPACITY, part, 1 - NET_OPACITY, 0, part)


def _fixed(matrix: np.ndarray, points: np.ndarray) -> np.ndarray:
    return np.asarray(((points @ matrix[:, :2].T + matrix[:, 2]) * 2**SUBPIXEL_BITS).round(), np.int32)


def _draw_id(picture: np.ndarray, face: Face, zoom: int) -> None:
    """On a plate above the face, at a size that suits the picture however small the face is."""
    text, scale = str(face.id), max(min(picture.shape[:2]) / 900, 0.5)
    thickness, pad = round(1.6 * scale), round(7 * scale)
    (width, height), _ = cv2.getTextSize(text, FONT, scale, thickness)
    left, top, _, tall = np.multiply(face.box, zoom)
    x = int(np.clip(left, pad, picture.shape[1] - width - pad))
    y = int(np.clip(top - 0.25 * tall - 2 * pad, height + pad, picture.shape[0] - pad))
    cv2.rectangle(picture, (x - pad, y - height - pad), (x + width + pad, y + pad), colour_of(face.id)[::-1], -1)
    cv2.putText(picture, text, (x, y), FONT, scale, (0, 0, 0), thickness, cv2.LINE_AA)
