"""From the detector's candidates to faces that the aligner vouches for."""

import math
from collections.abc import Sequence

import numpy as np

from tracker.core.observation import Alignment
from tracker.core.settings import NETWORK
from tracker.detection import tuning
from tracker.detection.contrast import FACE_WIDTH
from tracker.detection.detector import Candidate, Detector, shipped_detector
from tracker.detection.hog import HogDetector
from tracker.detection.tiles import FACTORS
from tracker.model.geometry import angle_of, offset, scale_of
from tracker.networks.aligner import Aligner, shipped_aligner
from tracker.networks.detail import Detail

MAX_PASSES = 3  # of the aligner over a candidate, each from the last one's result, before the two that judge it


def in_view(frame: np.ndarray, placement: np.ndarray) -> bool:
    (height, width), ((a, _, x), (b, _, y)) = frame.shape, placement.tolist()
    return 0 <= x < width and 0 <= y < height and tuning.MIN_WIDTH <= math.hypot(a, b) < 2 * max(width, height)


def odds_needed(frame: np.ndarray, candidate: Candidate, others: Sequence[np.ndarray]) -> float:
    """By a new face. It is the likelier, the more of the `others` that are placed in the frame have about its size."""
    peers = sum(1 / tuning.PEER_SIZE < scale_of(other) / candidate.width < tuning.PEER_SIZE for other in others)
    places = max(frame.size / candidate.width**2 / (1 + peers), 1)
    odds = tuning.NEW_ODDS + tuning.NEW_ODDS_GROWTH * math.log(places)
    if candidate.width > tuning.PLAIN_WIDTH:
        odds = max(odds, tuning.PLAIN_ODDS)
    return odds + tuning.TURNED_ODDS * bool(candidate.turns)


def _is_face(frame: np.ndarray, alignment: Alignment, odds: float, error: float = tuning.MAX_ERROR) -> bool:
    return alignment.face > odds and alignment.error < error and in_view(frame, alignment.placement)


class Finder:
    def __init__(self, detector: Detector, aligner: Aligner) -> None:
        self.detector, self.aligner = detector, aligner

    def confirm(self, frame: np.ndarray, candidate: Candidate, odds: float, new: bool = True) -> Alignment | None:
        """The face at a candidate, if the aligner, with some credit to the detector, gives it these log odds.

        One that is not `new` is expected there, and may be blurred by the very movement that lost it.
        """
        placement, hopeless = candidate.placement, tuning.HOPELESS_ODDS if new else -math.inf
        for _ in range(MAX_PASSES):
            alignment = self.aligner.align(frame, placement, quick=True)
            if alignment.face < hopeless or not in_view(frame, alignment.placement):
                return None
            moved, placement = offset(placement, alignment.placement), alignment.placement
            if moved < tuning.SETTLED:
                break
        alignment = self.aligner.averaged(frame, placement, 2)
        usual = tuning.USUAL_ERROR * min(tuning.CLEAR_WIDTH / alignment.width, 1) ** tuning.CLARITY_POWER
        odds += (tuning.ERROR_ODDS if new else tuning.RETURN_ERROR_ODDS) * (alignment.error - usual)
        odds -= tuning.DETECTOR_CREDIT * candidate.score
        odds += tuning.TINY_ODDS * max(tuning.TINY_WIDTH - alignment.width, 0)
        return alignment if _is_face(frame, alignment, max(odds, tuning.HELD_ODDS)) else None

    def check(
        self, frame: np.ndarray, expected: np.ndarray, last: np.ndarray, view: int, detail: Detail | None
    ) -> Alignment | None:
        """A held face: at its `expected` placement, or else anywhere near its `last` one."""
        alignment = self.aligner.align(frame, expected, view, detail=detail)
        if offset(expected, alignment.placement) > tuning.SETTLED and in_view(frame, alignment.placement):
            alignment = self.aligner.align(frame, alignment.placement, view, detail=detail)
        held = alignment if _is_face(frame, alignment, tuning.HELD_ODDS) else None
        if held and held.face > tuning.FIRM_ODDS:
            return held
        candidates = self._candidates_near(frame, last)
        if held and (not candidates or offset(candidates[0].placement, held.placement) < tuning.AGREEING):
            return held
        odds = held.face if held else tuning.HELD_ODDS
        face = self._first_confirmed(frame, candidates, odds) or held or self._streaked(frame, candidates)
        # A doubtful face of another size is more likely a collar or a hand than the one that was held.
        resized = face and abs(math.log(face.width / scale_of(last))) > tuning.RESIZED
        return None if face and resized and face.face < tuning.FIRM_ODDS else face

    def _streaked(self, frame: np.ndarray, candidates: list[Candidate]) -> Alignment | None:
        """A held face that a sudden move has smeared. The detector, which sees it coarsely anyway, vouches for it."""
        if not candidates or candidates[0].score < tuning.STREAKED_SCORE:
            return None
        alignment = self.aligner.averaged(frame, candidates[0].placement, 2)
        agrees = offset(candidates[0].placement, alignment.placement) < tuning.AGREEING
        return alignment if agrees and _is_face(frame, alignment, tuning.STREAKED_ODDS, tuning.STREAKED_ERROR) else None

    def _candidates_near(self, frame: np.ndarray, placement: np.ndarray) -> list[Candidate]:
        width, turns = scale_of(placement), round(angle_of(placement) / (math.pi / 2)) % 4
        best = self.detector.scan_near(frame, placement[0, 2], placement[1, 2], width, turns)[:2]
        return [candidate for candidate in best if 0.6 < candidate.width / width < 1.6]

    def near(self, frame: np.ndarray, placement: np.ndarray) -> Alignment | None:
        """A face that has jumped away from `placement`."""
        return self._first_confirmed(frame, self._candidates_near(frame, placement), tuning.RETURNING_ODDS)

    def _first_confirmed(self, frame: np.ndarray, candidates: list[Candidate], odds: float) -> Alignment | None:
        for candidate in candidates:
            if alignment := self.confirm(frame, candidate, odds, new=False):
                return alignment
        return None

    def at(self, frame: np.ndarray, x: float, y: float) -> Alignment | None:
        """The face, of any size and at any angle, that covers a pixel."""
        widths = [FACE_WIDTH * factor for factor in FACTORS if FACE_WIDTH * factor < 1.5 * min(frame.shape)]
        for turns in range(4):
            near = {candidate for width in widths for candidate in self.detector.scan_near(frame, x, y, width, turns)}
            for candidate in sorted((c for c in near if math.hypot(c.x - x, c.y - y) < c.width), reverse=True)[:4]:
                if alignment := self.confirm(
                    frame, candidate, tuning.RETURNING_ODDS + tuning.TURNED_ODDS * bool(turns)
                ):
                    return alignment
        return None


def shipped_finder(detector: str = NETWORK) -> Finder:
    return Finder(shipped_detector() if detector == NETWORK else HogDetector(), shipped_aligner())
