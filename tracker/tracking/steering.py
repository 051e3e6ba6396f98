"""Bringing the lids, pupils, brows and lips to where the close-ups see them."""

import numpy as np

from tracker.core.jit import inner, kernel
from tracker.core.observation import Alignment, Reading
from tracker.core.scheme import POINTS
from tracker.model.geometry import scale_of
from tracker.networks.parts import PARTS, gap
from tracker.tracking import tuning

UPPER_SHARE = 0.75  # of a change in an eye's gap, which is the upper lid's
# Times the close-ups' expected errors. A fit follows brows well by itself, and inner lips and pupils poorly.
DOUBTS = np.ones(POINTS)
DOUBTS[17:27], DOUBTS[60:68], DOUBTS[68:] = 1.4, 0.6, 0.8


def steered(points: np.ndarray, reading: Reading, placement: np.ndarray) -> np.ndarray:
    """A fit's points. Where the face is as a whole stays the fit's to say."""
    return _steered(points, placement, *reading[:5], tuning.FIT_ERROR, tuning.STEERING_SURPRISE, True)


def refined(alignment: Alignment, reading: Reading) -> np.ndarray:
    """The aligner's points. The close-ups are as good a judge of where the face is, so here they may move it."""
    error = tuning.ALIGNER_ERROR * alignment.error
    return _steered(alignment.points, alignment.placement, *reading[:5], error, tuning.STEERING_SURPRISE, False)


@kernel
def _steered(
    points: np.ndarray, placement: np.ndarray, read: np.ndarray, errors: np.ndarray, seen: np.ndarray,
    gaps: np.ndarray, gap_errors: np.ndarray, own_error: float, surprise: float, in_place: bool,
) -> np.ndarray:  # fmt: skip
    """Each point goes as far as the two errors' sizes warrant. A part that is far off has moved, and goes further."""
    result, offsets, width = points.copy(), _offsets(points, read, errors, seen, in_place), scale_of(placement)
    for number in range(len(PARTS)):
        part, squares = PARTS[number], 0.0
        for i in part.points:
            squares += (offsets[i, 0] ** 2 + offsets[i, 1] ** 2) / len(part.points)
        for i in part.points:
            variance = own_error**2 + surprise * (offsets[i, 0] ** 2 + offsets[i, 1] ** 2 + squares) / 2 / width**2
            share = seen[number] * variance / (variance + (DOUBTS[i] * errors[i]) ** 2)
            for axis in range(2):
                result[i, axis] += share * offsets[i, axis]
    for eye in range(2):  # the gap between two lids is read better than either's place, and must be drawn as read
        part, left = PARTS[eye], gaps[eye] - gap(PARTS[eye], result, placement)
        change = seen[eye] * left**3 / (left**2 + gap_errors[eye] ** 2)
        for k in range(len(part.upper)):
            for axis in range(2):
                result[part.upper[k], axis] -= UPPER_SHARE * change * placement[axis, 1]
                result[part.lower[k], axis] += (1 - UPPER_SHARE) * change * placement[axis, 1]
    return result


@inner
def _offsets(points: np.ndarray, read: np.ndarray, errors: np.ndarray, seen: np.ndarray, in_place: bool) -> np.ndarray:
    """From the points to those that were read; if the face is to stay `in_place`, without what all share."""
    offsets = np.empty_like(points)
    for axis in range(2):
        shared = total = 1e-9
        for number in range(len(PARTS)):
            for i in PARTS[number].points:
                weight = seen[number] / errors[i] ** 2
                shared, total = shared + weight * (read[i, axis] - points[i, axis]), total + weight
        for i in range(len(points)):
            offsets[i, axis] = read[i, axis] - points[i, axis] - in_place * shared / total
    return offsets
