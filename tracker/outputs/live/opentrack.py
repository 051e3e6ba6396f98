"""Head pose for opentrack's "UDP over network" input, which holds the last pose while nothing comes."""

import math
import struct

from tracker.outputs.live.sender import Sender
from tracker.outputs.motion import Motion, Style


class Opentrack(Sender):
    name, title, sends, port, key = "opentrack", "opentrack", "head pose", 4242, "Ctrl+T"
    listeners = "opentrack"

    def packet(self, motion: Motion, style: Style) -> bytes | None:
        """X, Y, Z of the pivot in cm, then yaw, pitch and roll in degrees."""
        if not motion.seen:
            return None
        yaw, pitch, roll, x, y, z = motion.seen
        return struct.pack("<6d", x / 10, -y / 10, z / 10, math.degrees(yaw), -math.degrees(pitch), math.degrees(roll))
