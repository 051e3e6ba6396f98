"""Telling whether a face is one that has been seen before, and whether the picture has cut."""

from functools import cache

import cv2
import numpy as np

from tracker.jit import kernel
from tracker.model.file import shipped_model
from tracker.model.mesh import Canvas
from tracker.tracking.texture import texture_of

GRID = 14  # samples a side in a frame's thumbnail
CUT = 0.7  # consecutive thumbnails that correlate less belong to different shots
CUT_DROP = 0.3  # if the correlation also fell by this much: a shaken camera keeps it low
SAME_PERSON = 0.76  # the likeness that is needed when nothing else speaks for it
SAME_PLACE = 0.55  # and for a face in the same shot, where the last one has just been
SIGNATURE_WIDTH, LOOKS = 27, 12  # texels a face; signatures kept of a person
DETAIL, SHADING = 0.02, 0.1  # face widths; likeness is judged between these scales


def new_thumbnail() -> np.ndarray:
    """A frame's samples, then how well they correlated with those of the frame before."""
    return np.zeros(GRID * GRID + 1)


@kernel
def is_cut(frame: np.ndarray, thumbnail: np.ndarray) -> bool:
    """Whether the frame is suddenly unlike the last one's `thumbnail`, which is then replaced by this one's."""
    (height, width), count = frame.shape, GRID * GRID
    old = new = olds = news = both = 0.0
    for i in range(count):
        before, now = thumbnail[i], 0.0
        for spot in range(4):  # spread over the cell, so that fine texture on the move does not count
            row, column = 4 * (i // GRID) + 1 + spot // 2 * 2, 4 * (i % GRID) + 1 + spot % 2 * 2
            now += frame[row * height // (4 * GRID), column * width // (4 * GRID)] / 4
        thumbnail[i] = now
        old, new, olds, news, both = (
            old + before,
            new + now,
            olds + before * before,
            news + now * now,
            both + before * now,
        )
    noise = 25.0 * count  # noise alone, on a blank picture, is no cut
    variances = (olds - old * old / count + noise) * (news - new * new / count + noise)
    usual, thumbnail[count] = thumbnail[count], (both - old * new / count + noise) / np.sqrt(variances)
    return thumbnail[count] < min(CUT, usual - CUT_DROP) or thumbnail[count] < CUT / 2


@cache
def _canvas() -> Canvas:
    return Canvas(shipped_model().mesh, SIGNATURE_WIDTH)


def signature(frame: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The face's shape-free detail, without its lighting, as a unit vector."""
    texture = texture_of(frame, points, _canvas())
    fine, coarse = (cv2.GaussianBlur(texture, (0, 0), scale * SIGNATURE_WIDTH) for scale in (DETAIL, SHADING))
    band = fine - coarse
    values = (band / (cv2.blur(np.abs(band), (SIGNATURE_WIDTH // 3,) * 2) + 0.5))[_canvas().inside]
    return np.asarray(values / (np.linalg.norm(values) + 1e-6))


class Looks:
    """A few varied signatures of one person."""

    def __init__(self) -> None:
        self._kept: list[np.ndarray] = []

    def __len__(self) -> int:
        return len(self._kept)

    def add(self, new: np.ndarray) -> None:
        if len(self._kept) >= LOOKS:
            del self._kept[int(np.argmax(np.array(self._kept) @ new))]
        self._kept.append(new)

    def likeness(self, seen: np.ndarray) -> float:
        """The best correlation with any of them."""
        return max((float(kept @ seen) for kept in self._kept), default=0.0)
