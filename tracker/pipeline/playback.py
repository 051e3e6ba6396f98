"""Deciding which frame of an open source comes next, and when."""

import math
from time import perf_counter

from tracker.core.errors import SourceEndedError
from tracker.sources.address import Address
from tracker.sources.base import Frame
from tracker.sources.camera import CameraMode
from tracker.sources.newest import Newest

DECODER_THREADS = 2  # so that 4K plays at its own pace
POLL = 0.05  # seconds that a live source may hold up a command
LATE = 0.25  # seconds behind, after which playback stops trying to catch up


class Playback:
    def __init__(self, address: Address, mode: CameraMode) -> None:
        """Raises `SourceError`. A camera or stream is opened on its own thread."""
        self.source = Newest(address.name, address.open) if address.url else address.open(mode, DECODER_THREADS)
        self.playing, self.ended = not self.source.still, False
        self.current: Frame | None = None
        self.jumped = False  # `current` does not follow from the frame before it
        self.target: int | None = None if self.source.live else 1  # a frame to show at once
        self._ahead: Frame | None = None
        self._clock: tuple[float, float] | None = None  # a moment, and the timestamp that was due then

    def play(self, playing: bool) -> None:
        if playing and self.ended and self.target is None:
            self.target = 1
        self.playing, self._clock = (playing or self.source.live) and not self.source.still, None

    def go_to(self, number: int) -> None:
        self.target, self._clock = max(number, 1), None

    def wait(self, speed: float) -> float:
        """Seconds until `take` should be called; infinite while paused."""
        if self.source.live or self.target is not None:
            return 0
        if not self.playing:
            return math.inf
        self._ahead = self._ahead or self.source.read()
        if self._ahead is None or self._clock is None:
            return 0
        return self._clock[0] + (self._ahead.timestamp - self._clock[1]) / speed - perf_counter()

    def take(self, speed: float, loop: bool) -> Frame | None:
        """The frame that is due, which becomes `current`; None if there is none yet, or at the end."""
        if isinstance(self.source, Newest):
            ended, frame = self.source.ended, self.source.poll(POLL)
            if ended and not frame:
                raise SourceEndedError(f"{self.source.name} has ended")
        else:
            late = self.wait(speed) < -LATE
            frame = self._take_from_file(loop)
            if frame and (late or self._clock is None):
                self._clock = perf_counter(), frame.timestamp
        if frame:
            self.jumped = bool(self.current and frame.number != self.current.number + 1)
            self.current = frame
        return frame

    def _take_from_file(self, loop: bool) -> Frame | None:
        target, self.target = self.target, None
        if target is not None and target != (self.current.number if self.current else 0) + 1:
            self._ahead = None
            self.source.seek(min(target, self.source.count() or target))
        frame, self._ahead = self._ahead or self.source.read(), None
        self.ended = frame is None
        if self.ended and self.playing and loop and self.current and self.current.number > 1:
            self.go_to(1)
        elif self.ended:
            self.playing = False
        return frame
