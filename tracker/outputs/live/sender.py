"""What every live output has: an address, and datagrams that never hold up tracking."""

import re
import socket
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from tracker.core.errors import OutputError
from tracker.outputs.motion import Motion, Puppeteer, Style

LOOPBACK = "127.0.0.1"
FAULT_MEMORY = 3  # packets for which a fault stands: the system reports a closed port only on every other one


class Status(NamedTuple):
    """A live output's sign of life. UDP has no receipts, so a packet that is sent may not have been read."""

    address: str  # HOST:PORT, as looked up
    packets: int  # sent so far
    error: str | None  # why the latest ones could not be, in words for the user


class Sender(ABC):
    """One protocol over UDP. `Live` feeds it."""

    name: ClassVar[str]  # of its options, `--NAME` and `--NAME-to`, and of its address in the settings file
    title: ClassVar[str]  # the program that listens, or its protocol
    sends: ClassVar[str]  # what that gets, as in "Send head pose"
    listeners: ClassVar[str]  # the programs that it is for
    port: ClassVar[int]
    key: ClassVar[str | None] = None  # the window's shortcut

    def __init__(self, target: str = "") -> None:
        """`target` is HOST, HOST:PORT or :PORT. Raises `OutputError`. Looking up a host can take seconds."""
        parts = re.fullmatch(r"([\w.-]*)(?::(\d{1,5}))?", target.strip())
        if not parts or parts[1].isdecimal() or not 0 < int(parts[2] or self.port) < 2**16:
            raise OutputError(f"{target!r} is not an address for {self.title}; write HOST, HOST:PORT or :PORT")
        try:
            self._address = socket.gethostbyname(parts[1] or LOOPBACK), int(parts[2] or self.port)
        except (OSError, UnicodeError) as error:
            raise OutputError(f"cannot find the {self.title} host {parts[1]}") from error
        self.packet(Puppeteer(Style()).update(None, 0.0), Style())  # so that no frame waits for a kernel or an import
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        # A connected socket hears of a closed port, but would not survive a change of network.
        self._connected = self._address[0] == LOOPBACK
        if self._connected:
            self._socket.connect(self._address)
        self._packets, self._fault, self._fault_until = 0, "", 0

    @classmethod
    def default_target(cls) -> str:
        return f"{LOOPBACK}:{cls.port}"

    @property
    def status(self) -> Status:
        error = self._fault if self._packets < self._fault_until else None
        return Status("{}:{}".format(*self._address), self._packets, error)

    @abstractmethod
    def packet(self, motion: Motion, style: Style) -> bytes | None:
        """None sends nothing."""

    def send(self, motion: Motion, style: Style) -> None:
        if (packet := self.packet(motion, style)) is None:
            return
        try:
            self._socket.send(packet) if self._connected else self._socket.sendto(packet, self._address)
        except OSError as error:  # a lost datagram must not stop tracking
            self._fault = "nothing is listening" if isinstance(error, ConnectionError) else str(error.strerror)
            self._fault_until = self._packets + FAULT_MEMORY
        else:
            self._packets += 1

    def close(self) -> None:
        self._socket.close()
