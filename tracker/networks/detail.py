"""A small face, seen more finely than any one frame shows it: super-resolution by back-projection.

What misleads the aligner on a tiny face is aliasing, far more than noise. As a head moves by fractions of a pixel, the
frames sample it in different places. Each is laid over the earlier ones by its fitted points, and what it says
differently is added to the picture.
"""

import math

import cv2
import numpy as np

from tracker.core.jit import inner, kernel
from tracker.fitting.blur import blurred
from tracker.fitting.reduce import reduce_region
from tracker.model.geometry import compose, fit_affine, invert, offset, reduction, scale_of, similarity, transform
from tracker.model.warp import warped
from tracker.networks.crop import standard_crop

SIZE, SPAN = 64, 1.7  # of the picture: pixels and face widths a side
MEMORY = 2.0  # seconds in which all but 1/e of a frame's detail fades
ASTRAY = 0.1  # face widths by which a turn may move the face in the picture, before that starts again
SHARPENING, RADIUS = 2.5, 0.35  # an unsharp mask's gain, and its σ in frame pixels, against the blur of a pixel's area
FROM_FACE = similarity(SIZE / SPAN, 0, (SIZE - 1) / 2, (SIZE - 1) / 2)


class Detail:
    def __init__(self, points: np.ndarray, placement: np.ndarray) -> None:
        self._picture = np.empty((SIZE, SIZE), np.float32)
        self._points: np.ndarray  # in the picture
        self._start(points, placement)

    def add(self, frame: np.ndarray, points: np.ndarray, placement: np.ndarray, interval: float) -> None:
        self._to_frame = fit_affine(self._points, points)
        if not offset(placement, compose(self._to_frame, FROM_FACE)) < ASTRAY:
            self._start(points, placement)
        _back_project(frame, self._to_frame, math.exp(-interval / MEMORY), self._picture)

    def correct(self, points: np.ndarray) -> None:
        """The points have moved on the latest frame, and the face has not."""
        self._points = transform(invert(self._to_frame), points)

    def crop(self, placement: np.ndarray) -> np.ndarray:
        """In place of the latest frame's `standard_crop`."""
        soft = blurred(self._picture, RADIUS / scale_of(self._to_frame))
        sharp = cv2.addWeighted(self._picture, 1 + SHARPENING, soft, -SHARPENING, 0, dtype=cv2.CV_8U)
        return standard_crop(sharp, compose(invert(self._to_frame), placement))

    def _start(self, points: np.ndarray, placement: np.ndarray) -> None:
        self._picture[:], self._to_frame = 0, compose(placement, invert(FROM_FACE))
        self.correct(points)


@kernel
def _back_project(frame: np.ndarray, to_frame: np.ndarray, kept: float, picture: np.ndarray) -> None:
    """Afterwards the picture agrees with the frame at the frame's pixels."""
    half = (SIZE - 1) / 2
    reach = 1 + half * max(abs(to_frame[0, 0]) + abs(to_frame[0, 1]), abs(to_frame[1, 0]) + abs(to_frame[1, 1]))
    left = math.floor((to_frame[0, 0] + to_frame[0, 1]) * half + to_frame[0, 2] - reach)
    top = math.floor((to_frame[1, 0] + to_frame[1, 1]) * half + to_frame[1, 2] - reach)
    side, to_region = math.ceil(2 * reach) + 1, compose(reduction(1, left, top), to_frame)
    # A literal 1 would have it compiled a second time.
    news = reduce_region(frame, left, top, side, side, np.int64(1))  # type: ignore[arg-type]
    _mix(news, 1.0, warped(picture, invert(to_region), side), -kept)
    _mix(picture, kept, warped(news, to_region, SIZE), 1.0)


@inner
def _mix(target: np.ndarray, own: float, other: np.ndarray, share: float) -> None:
    for y in range(len(target)):
        for x in range(len(target)):
            target[y, x] = np.float32(own) * target[y, x] + np.float32(share) * other[y, x]
