"""The datagrams of Unreal's Live Link Face app."""

import struct

from tracker.outputs.arkit import LIVE_LINK_RATE, live_link_values
from tracker.outputs.live.sender import Sender
from tracker.outputs.motion import Motion, Style

VERSION = 6
DEVICE = b"72616674-7261-636B-0000-000000000000"  # readers count on a UUID's 36 characters
SUBJECT = b"Webcam"  # one Blender add-on cuts off the packet of a longer name
START = struct.pack("!B", VERSION) + b"".join(struct.pack("!i", len(text)) + text for text in (DEVICE, SUBJECT))


class LiveLink(Sender):
    name, title, sends, port = "livelink", "Live Link Face", "face and head", 11111
    listeners = "Unreal or Blender"

    def packet(self, motion: Motion, style: Style) -> bytes:
        values, (frame, part) = live_link_values(motion), divmod(motion.time * LIVE_LINK_RATE % 2**31, 1)
        timing = struct.pack("!if2iB", int(frame), part, LIVE_LINK_RATE, 1, len(values))
        return START + timing + values.astype(">f4").tobytes()
