"""What the live outputs share: an address, datagrams that never hold up tracking, and re-centring."""

import math
import re
import socket
from abc import ABC, abstractmethod
from contextlib import suppress
from typing import ClassVar

from tracker.core.errors import OutputError
from tracker.core.results import Face, Pose, Result
from tracker.sources.base import Frame

LOOPBACK = "127.0.0.1"


class Sender(ABC):
    """A `Sink` that sends the first face over UDP. Without a face it sends nothing."""

    name: ClassVar[str]  # of its options, `--NAME` and `--NAME-to`, and of its address in the settings file
    title: ClassVar[str]  # the program that listens
    sends: ClassVar[str]  # what that gets, as in "Send head pose"
    port: ClassVar[int]
    key: ClassVar[str | None] = None  # the window's shortcut

    def __init__(self, target: str = "") -> None:
        """`target` is HOST, HOST:PORT or :PORT. Looking up a host can take seconds."""
        parts = re.fullmatch(r"([\w.-]*)(?::(\d{1,5}))?", target.strip())
        if not parts or parts[1].isdecimal() or not 0 < int(parts[2] or self.port) < 2**16:
            raise OutputError(f"{target!r} is not an address for {self.title}; write HOST, HOST:PORT or :PORT")
        try:
            self._address = socket.gethostbyname(parts[1] or LOOPBACK), int(parts[2] or self.port)
        except (OSError, UnicodeError) as error:
            raise OutputError(f"cannot find the {self.title} host {parts[1]}") from error
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._centre: Pose | None = None  # the first pose, as a listener that centres itself also takes it

    @classmethod
    def default_target(cls) -> str:
        return f"{LOOPBACK}:{cls.port}"

    @abstractmethod
    def packet(self, face: Face, centre: Pose) -> bytes:
        """`centre` is the pose that counts as straight ahead."""

    def recentre(self) -> None:
        """Take the next pose as straight ahead."""
        self._centre = None

    def write(self, frame: Frame, result: Result) -> None:
        if result.faces and math.isfinite(sum((face := result.faces[0]).pose)):
            self._centre = self._centre or face.pose
            with suppress(OSError):  # a lost datagram must not stop tracking
                self._socket.sendto(self.packet(face, self._centre), self._address)

    def close(self, complete: bool) -> None:
        self._socket.close()
