"""What a video's packets tell: their times, and whether any are broken or missing."""

import re
from collections.abc import Iterator

import av
from av.container import InputContainer

HOLE_BYTES = 1024  # more than the headers between two packets
AVI_HEADER = 8  # bytes between where an AVI's index puts a packet and where its data starts
Checked = Iterator[tuple[av.Packet, bool]]


class CutShortError(Exception):
    """FFmpeg would have ended in silence."""


def seconds(time: int | None, stream: av.VideoStream) -> float:
    return float((time or 0) * (stream.time_base or 0))


def checked_packets(container: InputContainer, stream: av.VideoStream) -> Checked:
    """The stream's packets, each with whether bytes were skipped before it: some readers step over damage."""
    if "matroska" in container.format.name:
        return _matroska_packets(container, stream)
    if container.format.name == "avi":
        return _avi_packets(container, stream)
    return ((packet, False) for packet in container.demux(stream))


def _matroska_packets(container: InputContainer, stream: av.VideoStream) -> Checked:
    read, hole = None, False
    for packet in container.demux():
        if packet.pos is not None:
            hole |= read is not None and packet.pos - read > HOLE_BYTES
            alpha = packet.has_sidedata("matroska_block_additional")  # stored beside the packet, at a size not told
            read = None if alpha else max(read or 0, packet.pos) + packet.size
        if packet.stream_index == stream.index:
            yield packet, hole
            hole = False


def _avi_packets(container: InputContainer, stream: av.VideoStream) -> Checked:
    """The reader times packets by counting them, so after a hole only the file's index knows their true times."""
    times, lost = {entry.pos + AVI_HEADER: entry.timestamp for entry in stream.index_entries}, 0
    for packet in container.demux(stream):
        before = lost
        if packet.dts is not None:
            lost = max(times.get(packet.pos or -1, packet.dts + lost) - packet.dts, 0)
            packet.dts, packet.pts = packet.dts + lost, None if packet.pts is None else packet.pts + lost
        yield packet, lost > before


def declared_end(container: InputContainer, stream: av.VideoStream) -> float | None:
    """Only from containers that state a length; the others' is a guess from the file's size."""
    kind = container.format.name
    if "matroska" in kind:
        if stated := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
            return 3600 * int(stated[1]) + 60 * int(stated[2]) + float(stated[3])
        return (container.duration or 0) / av.time_base if len(container.streams) == 1 else None
    if stream.frames and (kind == "avi" or "mp4" in kind):
        return seconds((stream.start_time or 0) + (stream.frames if kind == "avi" else stream.duration or 0), stream)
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
