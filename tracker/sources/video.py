"""Video files and streams, through PyAV."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import islice

import av

from tracker.errors import SourceError
from tracker.limits import MAX_FRAME_PIXELS, check_frame_size
from tracker.sources.base import DEFAULT_RATE, Frame, Source
from tracker.sources.upright import Upright

TEXT_CODECS = {"ansi", "bintext", "xbin", "idf"}  # FFmpeg would draw a text file as a video
TIMEOUT = 8.0  # seconds of silence from a stream
SHORTFALL = 0.25  # seconds by which a file may end before the length that it declares
HOLE_BYTES, HOLE_FRAMES = 1024, 4.5  # more than headers between packets, and more than frames are reordered
INDEX_CHECK = 4  # frames that are decoded to check the packets' times against
DECODE_AHEAD = 12  # frames within which decoding on is quicker than seeking


class Video(Source):
    def __init__(self, location: str, name: str, remote: bool = False, threads: int = 1) -> None:
        self.name, self._location, self._remote, self._threads = name, location, remote, threads
        self._times: list[int] = []  # every frame's, if the file tells them reliably
        self._counted = False
        self._upright: Upright | None = None
        self._origin: int | None = None
        self._open()
        stream = self._stream
        self.rate = float(stream.average_rate or stream.guessed_rate or DEFAULT_RATE)
        self.live = remote and not self._container.duration
        self.length = stream.frames or round((self._container.duration or 0) / av.time_base * self.rate) or None

    def _open(self) -> None:
        options = {"max_pixels": str(MAX_FRAME_PIXELS)}
        try:
            self._container = av.open(
                self._location, options=options, metadata_errors="ignore", timeout=TIMEOUT if self._remote else None
            )
        except (av.FFmpegError, OSError) as error:
            # The cause is dropped because it quotes the URL, password and all.
            raise SourceError(f"{self.name}: {_explain(error, 'not a video, or a damaged one')}") from None
        try:
            self._stream = self._choose_stream()
        except SourceError:
            self.close()
            raise
        self._stream.codec_context.options = options
        self._stream.thread_count, self._stream.thread_type = self._threads, "AUTO"
        self._frames, self._done, self._timestamp = self._decode(), 0, 0.0
        self._next: av.VideoFrame | None = None

    def _choose_stream(self) -> av.VideoStream:
        streams = [s for s in self._container.streams.video if not s.disposition & av.stream.Disposition.attached_pic]
        best = self._container.streams.best("video")
        if not streams:
            raise SourceError(f"{self.name}: holds no video")
        stream = next((s for s in streams if s is best), streams[0])
        if stream.codec_context is None:
            raise SourceError(f"{self.name}: its video codec is not supported")
        if stream.codec_context.name in TEXT_CODECS:
            raise SourceError(f"{self.name}: a text file, not a video")
        check_frame_size(stream.codec_context.width, stream.codec_context.height, self.name)
        return stream

    def _decode(self) -> Iterator[av.VideoFrame]:
        """Frames before the first whole one are skipped, as in a recording that starts between keyframes."""
        started, end = False, 0
        for packet in self._packets():
            end = max(end, (packet.pts or packet.dts or 0) + (packet.duration or 0))
            try:
                frames = packet.decode() if packet.size or packet.dts is None else []
            except av.InvalidDataError:
                if started and not self.live:
                    raise
                continue
            for frame in frames:
                if frame.is_corrupt and not self.live:
                    if started:
                        raise self._stopped("the video is damaged")
                    continue
                started = True
                yield frame
        if not started and not self._done:
            raise SourceError(f"{self.name}: holds no frame that can be decoded")
        declared = self._declared_end()
        if declared and float(end * (self._stream.time_base or 0)) < declared - SHORTFALL - 1 / self.rate:
            raise self._stopped(f"the video is cut short: it should last {declared - self._start():.1f} s")

    def _packets(self) -> Iterator[av.Packet]:
        """Matroska's reader steps over damage in silence: a hole in both bytes and time gives it away."""
        if self._remote or "matroska" not in self._container.format.name:
            yield from self._container.demux(self._stream)
            return
        read, last, hole = None, None, False
        for packet in self._container.demux():
            if packet.pos is not None:
                hole |= read is not None and packet.pos - read > HOLE_BYTES
                # An alpha plane is stored beside its packet, and its size is not told.
                read = (
                    None
                    if packet.has_sidedata("matroska_block_additional")
                    else max(read or 0, packet.pos) + packet.size
                )
            if packet.stream.index == self._stream.index:
                if (
                    hole
                    and last is not None
                    and packet.pts
                    and (packet.pts - last) * packet.time_base > HOLE_FRAMES / self.rate
                ):
                    raise self._stopped("the video is damaged")
                last, hole = max(packet.pts or 0, last or 0), False
                yield packet

    def _start(self) -> float:
        return float((self._stream.start_time or 0) * (self._stream.time_base or 0))

    def _declared_end(self) -> float | None:
        """Only from containers that state a length; the others' is a guess from the file's size."""
        stream, kind = self._stream, self._container.format.name
        if "matroska" in kind:
            if stated := re.fullmatch(r"(\d+):(\d+):([\d.]+)", stream.metadata.get("DURATION", "")):
                return 3600 * int(stated[1]) + 60 * int(stated[2]) + float(stated[3])
            return (self._container.duration or 0) / av.time_base if len(self._container.streams) == 1 else None
        if stream.frames and stream.time_base and (kind == "avi" or "mp4" in kind):
            return self._start() + float((stream.frames if kind == "avi" else stream.duration or 0) * stream.time_base)
        return None

    def _stopped(self, cause: str) -> SourceError:
        return SourceError(f"{self.name}: stopped after frame {self._done} ({self._timestamp:.2f} s): {cause}")

    def _pull(self) -> av.VideoFrame | None:
        frame, self._next = self._next, None
        try:
            return frame or next(self._frames, None)
        except (av.FFmpegError, OSError) as error:
            raise self._stopped(_explain(error, "the video is damaged")) from None

    def _advance(self) -> av.VideoFrame | None:
        if (frame := self._pull()) is None:
            return None
        if self._upright is None:
            self._upright = Upright(frame, float(self._stream.sample_aspect_ratio or 1), self.name)
            self._origin = frame.pts
        stated = -1.0
        if frame.pts is not None and self._origin is not None and (unit := self._stream.time_base):
            stated = (frame.pts - self._origin) * unit.numerator / unit.denominator
        if self._done:
            self._timestamp = stated if stated > self._timestamp else self._timestamp + 1 / self.rate
        self._done += 1
        return frame

    def read(self) -> Frame | None:
        if (frame := self._advance()) is None or self._upright is None:
            return None
        return Frame(self._done, self._timestamp, self._upright.grey(frame), partial(self._upright.colour, frame))

    def count(self) -> int | None:
        """Reads the file's packets, without decoding them, for the time of every frame."""
        if self._remote:
            return None
        if not self._counted:
            with Video(self._location, self.name) as copy:
                firsts = [frame.pts for frame in islice(iter(copy._pull, None), INDEX_CHECK)]
            with Video(self._location, self.name) as copy:
                times = list(copy._packet_times())
            # AVI numbers its packets in the order of decoding, which is not that of showing.
            reordered = self._container.format.name == "avi" and self._stream.codec_context.has_b_frames
            self._times = [] if reordered else frame_times(times, firsts)
            self._counted, self.length = True, len(self._times or times)
        return self.length

    def _packet_times(self) -> Iterator[int | None]:
        try:
            yield from (p.pts for p in self._container.demux(self._stream) if p.size and not p.is_discard)
        except av.FFmpegError:
            return  # `read` reports the damage when it gets there

    def seek(self, number: int) -> None:
        before = min(number, self.count() or number) - 1
        if not 0 <= before - self._done <= DECODE_AHEAD and not self._jump(before) and before < self._done:
            self.close()
            self._open()
        while self._done < before and self._advance():
            pass

    def _jump(self, before: int) -> bool:
        """Go to a keyframe with at most `before` frames ahead of it. If that fails, decoding restarts."""
        if not self._times or self._upright is None:
            return False
        for margin in (0, 30, 300):
            if before - margin <= 0:
                break
            try:
                self._container.seek(self._times[before - margin], stream=self._stream)
                self._frames, self._next = self._decode(), None
                frame = self._pull()
            except (av.FFmpegError, SourceError):
                continue
            if (
                frame
                and frame.pts is not None
                and frame.key_frame
                and 0 < (done := bisect_left(self._times, frame.pts)) <= before
            ):
                self._next, self._done, self._timestamp = frame, done, 0.0
                return True
        self.close()
        self._open()
        return True

    def close(self) -> None:
        self._container.close()


def _explain(error: av.FFmpegError | OSError, invalid: str) -> str:
    if isinstance(error, av.ExitError):
        return f"no data for {TIMEOUT:.0f} s"
    return invalid if isinstance(error, av.InvalidDataError | av.EOFError) else str(error.strerror)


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
