"""The live outputs that are on, as one sink."""

import time
from typing import Self

from tracker.core.results import Result
from tracker.outputs.live.sender import Sender, Status
from tracker.outputs.motion import EASED, LEAVING, Motion, Puppeteer, Style
from tracker.sources.base import DEFAULT_RATE, Frame


class Live:
    """A `Sink` that sends each frame's first face to every sender, with one centre and one `Style`.

    `style`, `status` and `recentre` may be used from any thread, and the rest from one at a time.
    """

    def __init__(self, style: Style | None = None) -> None:
        self._puppeteer, self._motion, self._timestamp = Puppeteer(style or Style()), Motion(), 0.0
        self.senders: dict[str, Sender] = {}  # replaced, never changed

    @property
    def style(self) -> Style:
        return self._puppeteer.style

    @style.setter
    def style(self, style: Style) -> None:
        self._puppeteer.style = style

    @property
    def status(self) -> dict[str, Status]:
        """Of each output that is on, by its name."""
        return {name: sender.status for name, sender in self.senders.items()}

    def attach(self, name: str, sender: Sender | None) -> None:
        """Start or replace an output, which re-centres them all; or stop one, which leaves its avatar at rest."""
        old, others = self.senders.get(name), {key: one for key, one in self.senders.items() if key != name}
        self.senders = others | {name: sender} if sender else others
        if old:
            if old.status.packets:
                old.send(Motion(self._motion.time), self.style)
            old.close()
        if sender:
            self.recentre()  # opentrack takes its first packet for straight ahead, so that must be ours too

    def recentre(self) -> None:
        """Take the next pose as straight ahead."""
        self._puppeteer.recentre()

    def send(self, result: Result) -> None:
        if self.senders:
            self._send(self._puppeteer.update(result.faces[0] if result.faces else None, result.timestamp))
            self._timestamp = result.timestamp or 0.0

    def write(self, frame: Frame, result: Result) -> None:
        self.send(result)

    def ease_out(self) -> None:
        """Bring the avatars to rest when frames have stopped coming. It takes up to a second."""
        for _ in range(round(EASED * LEAVING * DEFAULT_RATE) + 1):
            eased = [one for one in self.senders.values() if one.packet(Motion(), self.style) and not one.status.error]
            if not (eased and any([*self._motion.shapes, *self._motion.turn])):
                return
            time.sleep(1 / DEFAULT_RATE)
            self._timestamp += 1 / DEFAULT_RATE
            self._send(self._puppeteer.update(None, self._timestamp))

    def _send(self, motion: Motion) -> None:
        self._motion, style = motion, self.style
        for sender in self.senders.values():
            sender.send(motion, style)

    def close(self, complete: bool = True) -> None:
        try:
            self.ease_out()
        finally:
            for name in self.senders:
                self.attach(name, None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
