"""Bringing the lids, pupils, brows and lips to where the close-ups see them."""

import numpy as np

from tracker.core.jit import inner, kernel
from tracker.core.observation import Alignment, Reading
from tracker.networks.parts import PARTS
from tracker.tracking import tuning


def steered(points: np.ndarray, reading: Reading, width: float) -> np.ndarray:
    """A fit's points, of a face `width` pixels wide. Where the face is as a whole stays the fit's to say."""
    return _steered(points, *reading[:3], width, tuning.FIT_ERROR, tuning.STEERING_SURPRISE, True)


def refined(alignment: Alignment, reading: Reading) -> np.ndarray:
    """The aligner's points. The close-ups are as good a judge of where the face is, so here they may move it."""
    error = tuning.ALIGNER_ERROR * alignment.error
    return _steered(alignment.points, *reading[:3], alignment.width, error, tuning.STEERING_SURPRISE, False)


@kernel
def _steered(
    points: np.ndarray, read: np.ndarray, errors: np.ndarray, seen: np.ndarray, width: float, own_error: float,
    surprise: float, in_place: bool
) -> np.ndarray:  # fmt: skip
    """Each point goes as far as the two errors' sizes warrant. A part that is far off has moved, and goes further."""
    result, offsets = points.copy(), _offsets(points, read, errors, seen, in_place)
    for number in range(len(PARTS)):
        part, squares = PARTS[number], 0.0
        for i in part.points:
            squares += (offsets[i, 0] ** 2 + offsets[i, 1] ** 2) / len(part.points)
        for i in part.points:
            variance = own_error**2 + surprise * (offsets[i, 0] ** 2 + offsets[i, 1] ** 2 + squares) / 2 / width**2
            for axis in range(2):
                result[i, axis] += seen[number] * variance / (variance + errors[i] ** 2) * offsets[i, axis]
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
