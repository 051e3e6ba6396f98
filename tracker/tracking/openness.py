"""How open the eyes and the mouth are, scaled to the person. Gaps are in face widths."""

import numpy as np

from tracker.jit import inner, kernel

EYE_OPEN = 0.058  # between the lids, until the person shows otherwise
SHUT_SHARE = 0.33  # of that: the lids' points never quite meet
LEAST_EYE_OPEN = 0.03  # so that eyes kept shut do not come to count as open
EYE_QUANTILE = 0.7  # the person's open eye is the gap that this share of frames stays under
EYE_PACE = 0.0002  # a frame: the scale settles in seconds, and a blink does not move it
FIRST_PACE = 0.03  # divided by the frame's number, so that it starts fast
MOUTH_SHUT, MOUTH_OPEN = 0.025, 0.16  # between the lips, until the person shows less or more
MOUTH_PACE = 0.2


def new_scales() -> np.ndarray:
    """The right and left eye when open, the mouth when shut and open, and the frames seen."""
    return np.array([EYE_OPEN, EYE_OPEN, MOUTH_SHUT, MOUTH_OPEN, 0])


@inner
def _gap(points: np.ndarray, upper: int, lower: int, count: int, placement: np.ndarray) -> float:
    """The mean downward distance from `count` points that count up to as many that count down."""
    a, b, gap = placement[0, 0], placement[1, 0], 0.0
    for i in range(count):
        gap += a * (points[lower - i, 1] - points[upper + i, 1]) - b * (points[lower - i, 0] - points[upper + i, 0])
    return gap / (count * (a * a + b * b))


@kernel
def openness(points: np.ndarray, placement: np.ndarray, scales: np.ndarray) -> tuple[float, float, float]:
    """Of the right eye, the left eye and the mouth, from 0 to 1. Updates the person's `scales`."""
    gaps = _gap(points, 37, 41, 2, placement), _gap(points, 43, 47, 2, placement)
    lips = max(_gap(points, 61, 67, 3, placement), 0)
    right, left = (
        (gaps[0] / scales[0] - SHUT_SHARE) / (1 - SHUT_SHARE),
        (gaps[1] / scales[1] - SHUT_SHARE) / (1 - SHUT_SHARE),
    )
    mouth = (lips - scales[2]) / (scales[3] - scales[2])
    scales[4] += 1
    pace = EYE_PACE + FIRST_PACE / (scales[4] + 4)
    for eye in range(2):
        scales[eye] = max(scales[eye] + pace * (EYE_QUANTILE - (gaps[eye] < scales[eye])), LEAST_EYE_OPEN)
    scales[2] += MOUTH_PACE * min(lips + 0.008 - scales[2], 0)
    scales[3] += MOUTH_PACE * max(lips - scales[3], 0)
    return min(max(right, 0.0), 1.0), min(max(left, 0.0), 1.0), min(max(mouth, 0.0), 1.0)
