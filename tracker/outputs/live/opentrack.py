"""Head pose for opentrack's "UDP over network" input, which holds the last pose while nothing comes."""

import math
import struct

import numpy as np

from tracker.core.results import Face, Pose
from tracker.outputs.live.sender import Sender

PIVOT = np.array([0, 0, 100])  # mm behind the face, as in opentrack's own tracker: a turn alone moves nothing


class Opentrack(Sender):
    name, title, sends, port, key = "opentrack", "opentrack", "head pose", 4242, "Ctrl+T"

    def packet(self, face: Face, centre: Pose) -> bytes:
        """X, Y, Z of the pivot in cm, then yaw, pitch and roll in degrees."""
        now, ahead = face.pose.matrix, centre.matrix
        r, (x, y, z) = now @ ahead.T, (np.subtract(face.pose[:3], centre[:3]) + (now - ahead) @ PIVOT) / 10
        angles = math.atan2(r[0, 2], r[2, 2]), math.asin(min(max(r[1, 2], -1), 1)), math.atan2(r[1, 0], r[1, 1])
        return struct.pack("<6d", x, -y, z, *map(math.degrees, angles))
