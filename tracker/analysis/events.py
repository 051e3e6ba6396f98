"""Blinks, winks and shut eyes, from one person's eye openness over time."""

import math
from typing import NamedTuple

from tracker.core.results import Face

BLINK, EYES_SHUT, WINKS = "blink", "eyes_shut", ("wink_right", "wink_left")
SHUT, OPEN = 0.3, 0.5  # openness under which an eye is shut, and over which it is open again
LONGEST_BLINK = 0.6  # seconds; eyes that stay shut for longer are resting
WINK_GAP = 0.75  # by which the other eye is more open as a wink starts; a lopsided squint has less
SHORTEST_WINK = 0.15  # seconds; in a blink, one eye may lead the other for less


class Event(NamedTuple):
    face_id: int
    event: str
    start: float  # the time of its first frame
    end: float  # that of the first frame after it


class EyeEvents:
    """Of one person. Where only one eye can be seen, it stands for both."""

    def __init__(self, face_id: int) -> None:
        self._id = face_id
        self._state: str | None = None  # "open", `EYES_SHUT` or one of `WINKS`; None while no eye is seen
        self._since, self._start_seen = 0.0, False
        self.watched = False  # whether an eye has been seen in two frames running, without which none can blink

    def update(self, face: Face | None, timestamp: float) -> Event | None:
        """The event that this frame ends. `face` is None if the person has gone."""
        before, state = self._state, self._read(face.eye_open_right, face.eye_open_left) if face else None
        self.watched |= bool(before and state)
        if state == before:
            return None
        start, whole = self._since, self._start_seen and state is not None
        self._state, self._since, self._start_seen = state, timestamp, before is not None
        length = round(timestamp - start, 3)
        if before == EYES_SHUT and (whole or length > LONGEST_BLINK):
            return Event(self._id, EYES_SHUT if length > LONGEST_BLINK else BLINK, start, timestamp)
        return Event(self._id, before, start, timestamp) if before in WINKS and length >= SHORTEST_WINK else None

    def _read(self, right: float, left: float) -> str | None:
        if math.isnan(right) and math.isnan(left):
            return None
        right, left = left if math.isnan(right) else right, right if math.isnan(left) else left
        if max(right, left) <= OPEN and (self._state == EYES_SHUT or right + left < 2 * SHUT):
            return EYES_SHUT
        for wink, own, other in zip(WINKS, (right, left), (left, right), strict=True):
            if own <= OPEN if self._state == wink else own < SHUT and other > own + WINK_GAP:
                return wink
        return "open"


class Events:
    """Of everybody."""

    def __init__(self) -> None:
        self.people: dict[int, EyeEvents] = {}
        self._present: list[int] = []
        self._timestamp = self._interval = 0.0

    def update(self, faces: tuple[Face, ...], timestamp: float) -> list[Event]:
        """The events that this frame ends."""
        seen: dict[int, Face | None] = dict.fromkeys(self._present) | {face.id: face for face in faces}
        self._present = [face.id for face in faces]
        self._timestamp, self._interval = timestamp, timestamp - self._timestamp
        self.people |= {number: EyeEvents(number) for number in self._present if number not in self.people}
        return [event for number, face in seen.items() if (event := self.people[number].update(face, timestamp))]

    def finish(self) -> list[Event]:
        """Those that the source's end cuts short."""
        return self.update((), self._timestamp + self._interval)
