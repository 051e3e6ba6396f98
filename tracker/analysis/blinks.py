"""Counting blinks: every eye that can be seen shuts, and soon opens again."""

import math

from tracker.core.results import Face

SHUT, OPEN = 0.3, 0.5  # openness under which an eye is shut, and over which it is open again
LONGEST = 0.6  # seconds; eyes that stay shut for longer are resting


class BlinkCounter:
    def __init__(self) -> None:
        self.count = 0
        self._was_open = False
        self._shut_at: float | None = None

    def update(self, face: Face, timestamp: float, continued: bool) -> None:
        """`continued` is False if the face was absent from the frame before."""
        eyes = [value for value in (face.eye_open_right, face.eye_open_left) if not math.isnan(value)]
        if not (continued and eyes):
            self._was_open, self._shut_at = False, None
        if eyes and max(eyes) > OPEN:
            self.count += self._shut_at is not None and timestamp - self._shut_at <= LONGEST
            self._was_open, self._shut_at = True, None
        elif eyes and max(eyes) < SHUT and self._was_open:
            self._was_open, self._shut_at = False, timestamp
