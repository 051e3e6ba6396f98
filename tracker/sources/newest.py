"""A live source read on a thread of its own, so that a slow reader gets the newest frame and never a backlog."""

import threading
import time
from collections import deque
from collections.abc import Callable

from tracker.core.errors import SourceError, explained
from tracker.sources.base import Frame, Source
from tracker.sources.camera import PROMPT_WAIT

STALL = 5.0  # seconds without a frame, once there has been one
OPENING = 30.0 + PROMPT_WAIT  # seconds before the first frame
CLOSING = 0.5  # seconds to wait for the device; a stalled one is let go when its read returns


class Newest(Source):
    """Frames are numbered as they are taken, and timed from the first that is."""

    live = True

    def __init__(self, name: str, opener: Callable[[], Source], backlog: int = 1) -> None:
        """The newest `backlog` frames are kept."""
        self.name = name
        self._changed = threading.Condition()
        self._frames: deque[Frame] = deque(maxlen=backlog)
        self._error: SourceError | None = None
        self._closed = self.ended = False
        self._taken, self._origin, self._deadline = 0, 0.0, time.monotonic() + OPENING
        self._thread = threading.Thread(target=self._capture, args=(opener,), name="capture", daemon=True)
        self._thread.start()

    def _capture(self, opener: Callable[[], Source]) -> None:
        try:
            with opener() as source:
                self.rate, started = source.rate, time.monotonic()
                while not self._closed and (frame := source.read()):
                    if not source.live:  # a file on a server is played at its own pace
                        with self._changed:
                            self._changed.wait_for(lambda: self._closed, started + frame.timestamp - time.monotonic())
                    with self._changed:
                        self._frames.append(frame)
                        self._deadline = time.monotonic() + STALL
                        self._changed.notify_all()
        except SourceError as error:
            self._error = error
        except Exception as error:  # whatever a driver raises is a fault, and not the end
            self._error = SourceError(f"{self.name}: {explained(error)}")
        finally:
            with self._changed:
                self.ended = True
                self._changed.notify_all()

    def poll(self, timeout: float) -> Frame | None:
        """The oldest kept frame that is not yet taken, or None if there is none within `timeout` seconds."""
        with self._changed:
            self._changed.wait_for(lambda: self._frames or self.ended, timeout)
            frame = self._frames.popleft() if self._frames else None
        if frame is None:
            if self._error:
                raise self._error
            if time.monotonic() > self._deadline:
                raise SourceError(f"{self.name} has stalled: no frame for {STALL if self._taken else OPENING:.0f} s")
            return None
        self._origin, self._taken = self._origin if self._taken else frame.timestamp, self._taken + 1
        return frame._replace(number=self._taken, timestamp=frame.timestamp - self._origin)

    def read(self) -> Frame | None:
        while True:
            ended = self.ended
            if (frame := self.poll(0.2)) or ended:
                return frame

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join(CLOSING)
