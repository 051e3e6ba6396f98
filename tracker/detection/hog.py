"""dlib's HOG detector, which finds faces from 80 pixels wide that are seen from about the front."""

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np

from tracker.detection.detector import Candidate
from tracker.detection.tiles import TileSchedule

LEAST_SIDE, MOST_SIDE = 640, 1920  # pixels along the frame: a smaller one is enlarged to this, and a larger one reduced
NEAR_WIDTH = 110  # pixels to which a face is scaled when it is sought near one place
LENIENCE = -0.3  # on dlib's own threshold; the aligner has the last word
ODDS = 4.0  # log odds that a unit of dlib's score counts as, from that threshold up


class HogDetector:
    """dlib's keeps state while it runs, so each tracker has its own."""

    def __init__(self) -> None:
        import dlib  # only for those who choose it

        self._detector: Any = dlib.get_frontal_face_detector()

    def sweep(
        self, frame: np.ndarray, schedule: TileSchedule, pixels: float, turns: int, least_width: float
    ) -> Iterator[list[Candidate]]:
        """The whole frame, whatever the budget: HOG cannot take one size of face at a time."""
        zoom = min(max(max(frame.shape), LEAST_SIDE), MOST_SIDE) / max(frame.shape)
        zoom = min(zoom, NEAR_WIDTH / least_width) if least_width else zoom
        yield [one for one in self._scan(frame, 0, 0, zoom, turns) if one.width >= least_width]

    def scan_near(self, frame: np.ndarray, x: float, y: float, width: float, turns: int = 0) -> list[Candidate]:
        (left, right), (top, bottom) = ((max(int(c - 2 * width), 0), max(int(c + 2 * width), 0)) for c in (x, y))
        return sorted(self._scan(frame[top:bottom, left:right], left, top, NEAR_WIDTH / width, turns), reverse=True)

    def _scan(self, picture: np.ndarray, left: int, top: int, zoom: float, turns: int) -> list[Candidate]:
        if min(picture.shape) * zoom < 1:
            return []
        scaled = cv2.resize(
            picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        )
        upright, found = np.ascontiguousarray(np.rot90(scaled, turns)), []
        for box, score, _ in zip(*self._detector.run(upright, 0, LENIENCE), strict=True):
            centre = complex(box.dcenter().x + 0.5, box.dcenter().y + 0.5) - complex(*upright.shape[::-1]) / 2
            centre = (centre * 1j**turns + complex(*scaled.shape[::-1]) / 2) / zoom + complex(left - 0.5, top - 0.5)
            found.append(Candidate(ODDS * (score - LENIENCE), centre.real, centre.imag, box.width() / zoom, turns))
        return found
