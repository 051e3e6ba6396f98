"""Video files and streams, through PyAV."""

import time
from bisect import bisect_left
from collections.abc import Generator, Iterator
from functools import partial
from itertools import islice

import av
from av.container import InputContainer

from tracker.core.errors import SourceError
from tracker.core.limits import MAX_FRAME_PIXELS, check_frame_size
from tracker.sources.base import DEFAULT_RATE, Frame, Source
from tracker.sources.damage import Decoded, decoded_frames
from tracker.sources.packets import CutShortError, checked_packets, frame_times, seconds
from tracker.sources.sound import sound_of
from tracker.sources.upright import Upright

TEXT_CODECS = {"ansi", "bintext", "xbin", "idf"}  # FFmpeg would draw a text file as a video
TIMELESS = {"mpjpeg", "mjpeg", "jpeg_pipe", "h264", "hevc"}  # formats that carry no times
LIMITS = {"max_pixels": str(MAX_FRAME_PIXELS)}
OPTIONS = LIMITS | {"rtsp_flags": "prefer_tcp"}  # firewalls often block RTSP's UDP
TIMEOUT = 8.0  # seconds of silence from a stream
INDEX_CHECK = 4  # frames that are decoded to check the packets' times against
DECODE_AHEAD = 12  # frames within which decoding on is quicker than seeking


class Video(Source):
    def __init__(self, location: str, name: str, remote: bool = False, threads: int = 1) -> None:
        self.name, self._location, self._remote, self._threads = name, location, remote, threads
        self._times: list[int] = []  # every frame's, if the file tells them reliably
        self._counted = False
        self._upright: Upright | None = None
        self._origin: int | None = None
        self._first_arrival = 0.0
        self._open()
        self.size = self._container.size if remote and (self._container.size or 0) > 0 else None
        self.timeless = remote and not self.size and self._container.format.name in TIMELESS
        if (
            self.timeless
        ):  # start anew, and drop what FFmpeg reads ahead to learn the format: it would arrive all at once
            self.close()
            self._open(fflags="nobuffer", fpsprobesize="0")
        self.live = remote and not (self._container.duration or self.size)
        self.length = self._stream.frames or round((self._container.duration or 0) / av.time_base * self.rate) or None

    def _connect(self, **options: str) -> InputContainer:
        try:
            timeout = TIMEOUT if self._remote else None
            return av.open(self._location, options=OPTIONS | options, timeout=timeout)
        except (av.FFmpegError, OSError) as error:
            # The cause is dropped because it quotes the URL, password and all.
            raise SourceError(f"{self.name}: {_explain(error, 'not a video, or a damaged one')}") from None

    def _open(self, **options: str) -> None:
        self._container = self._connect(**options)
        try:
            self._stream = self._choose_stream()
        except SourceError:
            self.close()
            raise
        # JPEG's decoder only tells of damage if it is asked to give up, which costs no later frame.
        decoder = self._stream.codec_context
        decoder.options = {**LIMITS, **({"err_detect": "explode"} if decoder.name == "mjpeg" else {})}
        decoder.thread_count, decoder.thread_type = self._threads, "AUTO"
        self.rate = float(self._stream.average_rate or self._stream.guessed_rate or DEFAULT_RATE)
        self._frames, self._done, self._timestamp = decoded_frames(self._container, self._stream, self.rate), 0, 0.0
        self._next: Decoded | None = None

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

    def _stopped(self, cause: str) -> SourceError:
        return SourceError(f"{self.name}: stopped after frame {self._done} ({self._timestamp:.2f} s): {cause}")

    def _pull(self) -> Decoded | None:
        frame, self._next = self._next, None
        try:
            return frame or next(self._frames, None)
        except CutShortError as error:
            raise self._stopped(f"the video is cut short: {error}") from None
        except (av.FFmpegError, OSError) as error:
            raise self._stopped(_explain(error, "the video is damaged")) from None

    def _advance(self) -> Decoded | None:
        if (frame := self._pull()) is None:
            if self._upright is None:
                raise SourceError(f"{self.name}: holds no frame that can be decoded")
            return None
        if self._upright is None:
            self._upright = Upright(frame.frame, float(self._stream.sample_aspect_ratio or 1), self.name)
            self._origin, self._first_arrival = frame.pts, time.monotonic()
        stated = -1.0
        if self.timeless:
            stated = time.monotonic() - self._first_arrival
        elif frame.pts is not None and self._origin is not None and (unit := self._stream.time_base):
            stated = (frame.pts - self._origin) * unit.numerator / unit.denominator
        if self._done:
            self._timestamp = (
                stated if stated > self._timestamp else self._timestamp + (1e-4 if self.timeless else 1 / self.rate)
            )
        self._done += 1
        return frame

    def read(self) -> Frame | None:
        if (frame := self._advance()) is None or self._upright is None:
            return None
        grey, colour = self._upright.grey(frame.frame), partial(self._upright.colour, frame.frame)
        return Frame(self._done, self._timestamp, grey, colour, frame.damage)

    def sound(self) -> Generator[av.AudioFrame] | None:
        """Call it after the first frame is read."""
        readable = self.size or (self.files and self.files[0].is_file())
        if not (readable and self._container.streams.audio and self._container.streams.audio[0].codec_context):
            return None
        return sound_of(self._connect(), seconds(self._origin, self._stream))

    def count(self) -> int | None:
        """Reads the file's packets, without decoding them, for the time of every frame."""
        if self._remote:
            return None
        if not self._counted:
            with Video(self._location, self.name) as copy:
                firsts = [frame.pts for frame in islice(iter(copy._pull, None), INDEX_CHECK)]
            with Video(self._location, self.name) as copy:
                packets = list(copy._packets())
            times, holed = [pts for pts, _ in packets], any(broken for _, broken in packets)
            # AVI numbers its packets in the order of decoding, which is not that of showing.
            reordered = self._container.format.name == "avi" and self._stream.codec_context.has_b_frames
            self._times = [] if reordered or holed else frame_times(times, firsts)
            self._counted, self.length = True, max(len(self._times or times), holed * (self.length or 0))
        return self.length

    def _packets(self) -> Iterator[tuple[int | None, bool]]:
        """Each one's time, and whether there is damage at it."""
        checked = checked_packets(self._container, self._stream)
        try:
            yield from ((p.pts, hole or p.is_corrupt) for p, hole in checked if p.size and not p.is_discard)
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
                self._frames, self._next = decoded_frames(self._container, self._stream, self.rate), None
                frame = self._pull()
            except av.FFmpegError, SourceError:
                continue
            if (
                frame
                and frame.pts is not None
                and frame.frame.key_frame
                and not frame.damage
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
