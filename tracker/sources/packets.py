"""What a video's packets tell: its frames, their times, and whether any are missing."""

import re
from collections.abc import Iterator

import av
from av.container import InputContainer

DAMAGED = "the video is damaged"
SHORTFALL = 0.25  # seconds by which a file may end before the length that it declares
HOLE_BYTES = 1024  # more than the headers between two packets
HOLE_FRAMES = 4.5  # more than frames are reordered


class DamageError(Exception):
    """FFmpeg would have gone on, or ended, in silence."""


def whole_frames(
    container: InputContainer, stream: av.VideoStream, rate: float, remote: bool
) -> Iterator[av.VideoFrame]:
    """Damaged frames are skipped in a stream, and at the start of a recording that begins between keyframes."""
    strict, end = False, 0
    matroska = "matroska" in container.format.name and not remote
    for packet in _without_holes(container, stream, rate) if matroska else container.demux(stream):
        end = max(end, (packet.pts or packet.dts or 0) + (packet.duration or 0))
        try:
            frames = stream.decode(packet) if packet.size or packet.dts is None else []
        except av.InvalidDataError:
            if strict:
                raise
            continue
        for frame in frames:
            if not frame.is_corrupt:
                strict = not remote
                yield frame
            elif strict:
                raise DamageError(DAMAGED)
    declared = _declared_end(container, stream)
    if declared and _seconds(end, stream) < declared - SHORTFALL - 1 / rate:
        raise DamageError(
            f"the video is cut short: it should last {declared - _seconds(stream.start_time, stream):.1f} s"
        )


def _seconds(time: int | None, stream: av.VideoStream) -> float:
    return float((time or 0) * (stream.time_base or 0))


def _without_holes(container: InputContainer, stream: av.VideoStream, rate: float) -> Iterator[av.Packet]:
    """Matroska's reader steps over damage: a hole in both bytes and time gives it away."""
    read, last, hole = None, None, False
    for packet in container.demux():
        if packet.pos is not None:
            hole |= read is not None and packet.pos - read > HOLE_BYTES
            alpha = packet.has_sidedata("matroska_block_additional")  # stored beside the packet, at a size not told
            read = None if alpha else max(read or 0, packet.pos) + packet.size
        if packet.stream.index == stream.index:
            if hole and last is not None and _seconds((packet.pts or 0) - last, stream) > HOLE_FRAMES / rate:
                raise DamageError(DAMAGED)
            last, hole = max(packet.pts or 0, last or 0), False
            yield packet


def _declared_end(container: InputContainer, stream: av.VideoStream) -> float | None:
    """Only from containers that state a length; the others' is a guess from the file's size."""
    kind = container.format.name
    if "matroska" in kind:
        if stated := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
            return 3600 * int(stated[1]) + 60 * int(stated[2]) + float(stated[3])
        return (container.duration or 0) / av.time_base if len(container.streams) == 1 else None
    if stream.frames and (kind == "avi" or "mp4" in kind):
        return _seconds((stream.start_time or 0) + (stream.frames if kind == "avi" else stream.duration or 0), stream)
    return None


def frame_times(packets: list[int | None], firsts: list[int | None]) -> list[int]:
    """Every frame's time from the packets' times; none unless they agree with the first decoded frames."""
    times, checks = (sorted(time for time in group if time is not None) for group in (packets, firsts))
    if not checks or len(set(times)) < len(packets) or checks != firsts:
        return []
    times = [time for time in times if time >= checks[0]]
    if times[: len(checks)] != checks and len(checks) > 1:  # interlaced video may have a packet for each field
        fields, times = times, times[:1]
        for time in fields:
            if time - times[-1] > 0.75 * (checks[1] - checks[0]):
                times.append(time)
    return times if times[: len(checks)] == checks else []
