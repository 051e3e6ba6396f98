"""Live head pose for opentrack's "UDP over network" input."""

import math
import re
import socket
import struct
from contextlib import suppress

import numpy as np

from tracker.errors import OutputError
from tracker.tracking.pose import rotation
from tracker.tracking.results import Pose, Result

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 4242
DEFAULT_TARGET = f"{DEFAULT_HOST}:{DEFAULT_PORT}"


def packet(pose: Pose, centre: Pose) -> bytes:
    """X, Y, Z in cm, then yaw, pitch and roll in degrees, from `centre`."""
    r = rotation(*pose[3:]) @ rotation(*centre[3:]).T
    x, y, z = np.subtract(pose[:3], centre[:3]) / 10
    angles = math.atan2(r[0, 2], r[2, 2]), math.asin(min(max(r[1, 2], -1), 1)), math.atan2(r[1, 0], r[1, 1])
    return struct.pack("<6d", x, -y, z, *map(math.degrees, angles))


class Opentrack:
    def __init__(self, target: str = DEFAULT_TARGET) -> None:
        """`target` is HOST, HOST:PORT or :PORT."""
        parts = re.fullmatch(r"([\w.-]*)(?::(\d{1,5}))?", target.strip())
        if not parts or parts[1].isdecimal() or not 0 < int(parts[2] or DEFAULT_PORT) < 2**16:
            raise OutputError(f"{target!r} is not an address for opentrack; write HOST, HOST:PORT or :PORT")
        try:
            self._address = socket.gethostbyname(parts[1] or DEFAULT_HOST), int(parts[2] or DEFAULT_PORT)
        except (OSError, UnicodeError) as error:
            raise OutputError(f"cannot find the opentrack host {parts[1]}") from error
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._centre: Pose | None = Pose(0, 0, 0, 0, 0, 0)

    def recentre(self) -> None:
        """Take the next pose as straight ahead."""
        self._centre = None

    def send(self, result: Result) -> None:
        """The first face's pose. Without a face, nothing: opentrack then holds the last pose."""
        if result.faces and math.isfinite(sum(pose := result.faces[0].pose)):
            self._centre = self._centre or pose
            with suppress(OSError):  # a lost datagram must not stop tracking
                self._socket.sendto(packet(pose, self._centre), self._address)

    def close(self) -> None:
        self._socket.close()
