"""Who was held in which frames, and when they blinked: for the timeline, and the blink count."""

import math

from tracker.analysis import events
from tracker.core.results import Face, Result

UNSEEN, HELD, LOST, BLINK = range(4)
SAME_BLINK = 4  # frames between two blinks of a replayed stretch that are one and the same
RATE_AFTER = 5.0  # seconds with eyes in view, before which a blink rate means nothing


class Stay:
    """One person's frames."""

    def __init__(self, first: int) -> None:
        self.first, self.marks = first, bytearray()  # from that frame on: HELD, BLINK, or UNSEEN if they were not held
        self.frames = self.blinks = 0
        self.watched = 0.0  # seconds with an eye in view
        self._eyes, self._last = events.EyeEvents(0), 0

    @property
    def blink_rate(self) -> float | None:
        """In a minute."""
        return 60 * self.blinks / self.watched if self.watched >= RATE_AFTER else None

    def add(self, face: Face, number: int, timestamp: float, interval: float) -> None:
        if number < self.first:
            self.first, self.marks = number, bytearray(self.first - number) + self.marks
        place = number - self.first
        self.marks.extend(bytes(max(place + 1 - len(self.marks), 0)))
        if new := self.marks[place] == UNSEEN:
            self.marks[place], self.frames = HELD, self.frames + 1
            self.watched += 0 if math.isnan(face.eye_open_left) and math.isnan(face.eye_open_right) else interval
        if number != self._last:
            self._eyes = self._eyes if number == self._last + 1 else events.EyeEvents(face.id)
            event = self._eyes.update(face, timestamp)
            near = self.marks[max(place - SAME_BLINK, 0) : place + SAME_BLINK + 1]
            if event and event.event == events.BLINK and (new or BLINK not in near):
                self.marks[place], self.blinks = BLINK, self.blinks + 1
        self._last = number

    def remove(self, number: int) -> None:
        if 0 <= (place := number - self.first) < len(self.marks) and (mark := self.marks[place]):
            self.marks[place], self.watched = UNSEEN, self.watched * (1 - 1 / self.frames)
            self.frames, self.blinks = self.frames - 1, self.blinks - (mark == BLINK)


class Attendance:
    """One thread adds, and another reads. A frame that is tracked again counts once."""

    def __init__(self) -> None:
        self.marks = bytearray()  # for each frame: UNSEEN, or whether anybody was HELD or all were LOST
        self.people: dict[int, Stay] = {}  # by id
        self._last = 0, 0.0  # a frame's number and time

    def add(self, result: Result, live: bool = False, related: bool = True) -> None:
        """A `live` source's frames are counted here, as its own numbers start anew. Photographs are not `related`."""
        number = len(self.marks) + 1 if live else result.frame
        interval = max(result.timestamp - self._last[1], 0) if number == self._last[0] + 1 else 0.0
        self._last = number, result.timestamp
        self.marks.extend(bytes(max(number - len(self.marks), 0)))
        if self.marks[number - 1] == HELD:
            for person in self.people.keys() - {face.id for face in result.faces}:
                self.people[person].remove(number)
                if not self.people[person].frames:
                    del self.people[person]
        self.marks[number - 1] = HELD if result.faces else LOST
        for face in result.faces if related else ():
            stay = self.people[face.id] = self.people.get(face.id) or Stay(number)
            stay.add(face, number, result.timestamp, interval)
