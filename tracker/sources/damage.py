"""Decoding on past damage, with a stand-in for each frame that is lost, so that later numbers and times stay true."""

from collections.abc import Iterator
from typing import NamedTuple

import av
from av.container import InputContainer

from tracker.sources.base import Damage
from tracker.sources.packets import CutShortError, checked_packets, declared_end, seconds

SHORTFALL = 0.25  # seconds by which a file may end before the length that it declares
REORDERING = 8  # frames by which a decoder's output may lag its input
LONGEST_HOLE = 600.0  # seconds; a larger step after damage is a broken timestamp, not that many lost frames


class Decoded(NamedTuple):
    frame: av.VideoFrame  # for a lost frame, a neighbour
    pts: int | None
    damage: Damage | None = None


class _Trouble:
    """Where the decoder stands: in whole video, or between some damage and the keyframe that ends its effects."""

    def __init__(self, stream: av.VideoStream, rate: float, indexed: bool) -> None:
        """In an `indexed` file every frame has a packet, even if it is unreadable. In others, holes are measured."""
        self._period, self._indexed = 1 / (rate * seconds(1, stream) or 1), indexed
        self._longest = LONGEST_HOLE * rate
        self._span: tuple[float, float] | None = None  # the times of the first and the last damaged packet
        self._awaited: list[int] = []  # the times of packets whose frames have not come out
        self._last: float | None = None
        self._suspect = 0  # frames to come among which a gap in time confirms that a hole in the bytes was damage
        self.begun = False  # a recording may start between keyframes, and what comes before the first is no damage

    def feed(self, packet: av.Packet, after_hole: bool) -> None:
        self._suspect = REORDERING if after_hole else self._suspect
        if packet.is_keyframe and not self.begun and packet.pts is not None and self._last is None:
            self.begun, self._last = True, packet.pts - self._period
        if self._indexed and self.begun and packet.pts is not None and not packet.is_discard:
            self._awaited.append(packet.pts)

    def note(self, *times: int | None) -> None:
        """Damage at a packet or frame with these times."""
        if self.begun:
            known: list[float] = [time for time in times if time is not None] or [self._last or 0]
            self._span = min([*known, *(self._span or ())]), max([*known, *(self._span or ())])

    def take(self, frame: av.VideoFrame) -> Iterator[Decoded]:
        """The frames that were lost before this one, and then itself."""
        if frame.is_corrupt and not self.begun:
            return
        self.begun, pts = True, frame.pts
        if frame.is_corrupt:
            self.note(pts)
        if pts is not None:
            yield from (Decoded(frame, lost, Damage.LOST) for lost in self.missing_before(pts))
        before = bool(self._span and pts is not None and pts < self._span[0])
        if self._span and frame.key_frame and not frame.is_corrupt and (pts is None or pts > self._span[1]):
            self._span = None
        concealed = Damage.CONCEALED if self._span and not before else None
        yield Decoded(frame, pts, Damage.LOST if frame.is_corrupt else concealed)

    def missing_before(self, pts: float) -> list[int]:
        last, self._last = self._last, pts
        awaited, self._awaited = sorted(t for t in self._awaited if t < pts), [t for t in self._awaited if t > pts]
        if self._suspect and last is not None and pts - last > 1.5 * self._period:
            self.note(round(last) + 1)
        self._suspect = max(self._suspect - 1, 0)
        if not self._span or last is None:
            return []
        if self._indexed:
            return [time for time in awaited if time > last]
        steps = (pts - last) / self._period
        return (
            [round(last + (pts - last) * n / round(steps)) for n in range(1, round(steps))]
            if steps < self._longest
            else []
        )


def decoded_frames(container: InputContainer, stream: av.VideoStream, rate: float) -> Iterator[Decoded]:
    """Raises `CutShortError` at the end of a file that lacks its end."""
    trouble, end, latest = _Trouble(stream, rate, "mp4" in container.format.name), 0, None
    for packet, after_hole in checked_packets(container, stream):
        end = max(end, (packet.pts or packet.dts or 0) + (packet.duration or 0))
        trouble.feed(packet, after_hole)
        if packet.is_corrupt:
            trouble.note(packet.pts, packet.dts)
        try:
            frames = stream.decode(packet) if packet.size or packet.dts is None else []
        except av.FFmpegError as error:
            if not isinstance(error, av.InvalidDataError | av.PermissionError | av.PatchWelcomeError):
                raise  # decoders report bad data with those three
            frames = []
            trouble.note(packet.pts, packet.dts)
        for latest in frames:
            yield from trouble.take(latest)
    declared = declared_end(container, stream)
    if declared and seconds(end, stream) < declared - SHORTFALL - 1 / rate:
        raise CutShortError(f"it should last {declared - seconds(stream.start_time, stream):.1f} s")
    if latest:
        yield from (Decoded(latest, lost, Damage.LOST) for lost in trouble.missing_before(end))
