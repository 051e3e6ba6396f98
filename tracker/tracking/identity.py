"""Telling whether a face is the one that a track has learned, and whether the picture has cut."""

import cv2
import numpy as np

from tracker.jit import kernel
from tracker.tracking.follower import Follower
from tracker.tracking.texture import texture_of

GRID = 14  # samples a side in a frame's thumbnail
CUT = 0.6  # consecutive thumbnails that correlate less belong to different shots
SAME_PERSON = 0.76  # the likeness that is needed when nothing else speaks for it
SAME_PLACE = 0.55  # and for a face in the same shot, where the last one has just been
DETAIL, SHADING = 0.02, 0.1  # face widths; likeness is judged between these scales


@kernel
def is_cut(frame: np.ndarray, thumbnail: np.ndarray) -> bool:
    """Whether the frame is unlike the last one's `thumbnail`, which is then replaced by this one's."""
    height, width = frame.shape
    old = new = olds = news = both = 0.0
    for i in range(GRID * GRID):
        before = thumbnail[i]
        thumbnail[i] = now = float(frame[(2 * (i // GRID) + 1) * height // (2 * GRID), (2 * (i % GRID) + 1) * width // (2 * GRID)])
        old, new, olds, news, both = old + before, new + now, olds + before * before, news + now * now, both + before * now
    count, noise = GRID * GRID, 25.0 * GRID * GRID  # noise alone, on a blank picture, is no cut
    return both - old * new / count + noise < CUT * np.sqrt((olds - old * old / count + noise) * (news - new * new / count + noise))


def likeness(follower: Follower, frame: np.ndarray, points: np.ndarray) -> float:
    """The best correlation between the face at `points` and any keyframe learned; 0 if there is none."""
    model, exemplars = follower.personal.model, follower.personal.exemplars

    def signature(texture: np.ndarray) -> np.ndarray:
        band = cv2.GaussianBlur(texture, (0, 0), DETAIL * model.width) - cv2.GaussianBlur(texture, (0, 0), SHADING * model.width)
        values = (band / (cv2.blur(np.abs(band), (model.width // 3,) * 2) + 0.5))[model.canvas.inside]
        return np.asarray(values / (np.linalg.norm(values) + 1e-6))

    seen = signature(texture_of(frame, points[: model.points], model.canvas))
    return max((float(seen @ signature(exemplar.texture)) for exemplar in exemplars), default=0.0)
