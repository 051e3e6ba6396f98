"""The text datagrams of the iFacialMocap phone app. They are sent unasked: the receiver holds the handshake's port."""

import math
import re

from tracker.core.scheme import EXPRESSIONS
from tracker.outputs.live.sender import Sender
from tracker.outputs.motion import Motion, Style

NAMES = [re.sub(r"(?<!^jaw)(?<!^mouth)(?:(L)eft|(R)ight)$", r"_\1\2", name) for name in EXPRESSIONS]
FORM = "".join(f"{name}-%d|" for name in NAMES).encode() + (
    b"tongueOut-0|=head#%.2f,%.2f,%.2f,%.4f,%.4f,%.4f|rightEye#%.2f,%.2f,0|leftEye#%.2f,%.2f,0|"
)


class IFacialMocap(Sender):
    name, title, sends, port = "ifacialmocap", "iFacialMocap", "face and head", 49983
    listeners = "VSeeFace, Warudo or VNyan"

    def packet(self, motion: Motion, style: Style) -> bytes:
        """Shapes in per cent, then degrees and metres in right-handed axes: to the avatar's left, up and forward."""
        (yaw, pitch, roll), (x, y, z), right, left = motion.turn, motion.shift, motion.right_eye, motion.left_eye
        return FORM % (
            *(100 * motion.shapes + 0.5).astype(int).tolist(),
            *map(math.degrees, (pitch, -yaw, -roll)),
            *(x / 1000, -y / 1000, -z / 1000),
            *map(math.degrees, (right[1], -right[0], left[1], -left[0])),
        )
