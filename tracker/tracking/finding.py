"""From the detector's candidates to faces that the aligner vouches for."""

import math

import numpy as np

from tracker.model.geometry import scale_of
from tracker.tracking.aligner import Alignment, align, align_well
from tracker.tracking.detector import FACE_WIDTH, FACTORS, Candidate, scan_near

MIN_WIDTH = 8.0  # pixels; the networks know nothing smaller
HOPELESS = -2.0  # log odds after one pass, below which a second is not worth its time
KNOWN_FACE = -0.5  # log odds that a face needs in order to be kept
RETURNING_FACE = 2.0  # to be taken up again where it was lost
NEW_FACE, NEW_FACE_GROWTH = 2.0, 0.7  # to be taken up anywhere: more, with the log of the places where it could be
SURE_FACE = 5.0  # a track that has never reached this may be a pattern on the wall
USUAL_ERROR, ERROR_ODDS = 0.038, 150.0  # the aligner is less sure of its points on clutter: log odds a face width
MAX_ERROR = 0.06  # face widths; the aligner expects more only of a face that it cannot place
SETTLED = 0.07  # face widths between a crop and its result, within which another pass gains nothing


def offset(first: np.ndarray, second: np.ndarray) -> float:
    """How far apart two placements are, in face widths."""
    (a, _, x), (b, _, y) = (first - second).tolist()
    return math.sqrt((a * a + b * b) / 4 + x * x + y * y) / scale_of(first)


def in_view(frame: np.ndarray, placement: np.ndarray) -> bool:
    (height, width), ((a, _, x), (b, _, y)) = frame.shape, placement.tolist()
    return 0 <= x < width and 0 <= y < height and MIN_WIDTH <= math.hypot(a, b) < 2 * max(width, height)


def is_face(frame: np.ndarray, alignment: Alignment, odds: float = KNOWN_FACE) -> bool:
    return alignment.face > odds and alignment.error < MAX_ERROR and in_view(frame, alignment.placement)


def realign(frame: np.ndarray, placement: np.ndarray, view: int = 0) -> Alignment:
    """Align, and again from the result if the crop was off."""
    alignment = align(frame, placement, view)
    if offset(placement, alignment.placement) > SETTLED and in_view(frame, alignment.placement):
        return align(frame, alignment.placement, view)
    return alignment


def odds_needed(frame: np.ndarray, width: float) -> float:
    return NEW_FACE + NEW_FACE_GROWTH * math.log(max(frame.size / width**2, 1))


def confirm(frame: np.ndarray, candidate: Candidate, odds: float) -> Alignment | None:
    """The face at a candidate, if the aligner, with some credit to the detector, gives it these log odds."""
    placement = candidate.placement
    for _ in range(2):
        alignment = align(frame, placement, quick=True)
        if alignment.face < HOPELESS or not in_view(frame, alignment.placement):
            return None
        placement = alignment.placement
    alignment = align_well(frame, placement, 2)
    doubt = ERROR_ODDS * (alignment.error - USUAL_ERROR)
    return alignment if is_face(frame, alignment, max(odds - 0.5 * candidate.score + doubt, KNOWN_FACE)) else None


def find_near(frame: np.ndarray, placement: np.ndarray, odds: float) -> Alignment | None:
    """A face that has jumped away from `placement`."""
    x, y, width = placement[0, 2], placement[1, 2], scale_of(placement)
    for candidate in scan_near(frame, x, y, width)[:2]:
        if 0.6 < candidate.width / width < 1.6 and (alignment := confirm(frame, candidate, odds)):
            return alignment
    return None


def find_at(frame: np.ndarray, x: float, y: float) -> Alignment | None:
    """The face, of any size, that covers a pixel."""
    widths = [FACE_WIDTH * factor for factor in FACTORS if FACE_WIDTH * factor < 1.5 * min(frame.shape)]
    candidates = {candidate for width in widths for candidate in scan_near(frame, x, y, width)}
    for candidate in sorted((c for c in candidates if math.hypot(c.x - x, c.y - y) < c.width), reverse=True)[:4]:
        if alignment := confirm(frame, candidate, RETURNING_FACE):
            return alignment
    return None
