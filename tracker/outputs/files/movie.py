"""H.264 video with the source's own timing: clean, or with the overlay."""

from collections.abc import Generator
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from tracker.core.results import Result
from tracker.outputs.files.writer import Writer
from tracker.outputs.overlay import overlaid
from tracker.sources import sound
from tracker.sources.base import Frame
from tracker.sources.upright import letterboxed

TICK = Fraction(1, 90_000)
SOUND_LEAD = 0.04  # seconds of sound that are written past a frame's time, to last while it is shown
Sound = Generator[av.AudioFrame]
# Every frame is a fragment of its own and is flushed, so the file plays up to wherever it was cut off.
FRAGMENTED = {"movflags": "frag_every_frame+empty_moov+default_base_moof", "flush_packets": "1"}


class Encoder:
    def __init__(
        self, path: Path, fragmented: bool = False, metadata: dict[str, str] | None = None, audio: Sound | None = None
    ) -> None:
        options = FRAGMENTED if fragmented else {}
        self._container = av.open(f"file:{path.absolute()}", "w", format="mp4", options=options)
        self._container.metadata.update(metadata or {})
        self._options = {"preset": "superfast" if fragmented else "veryfast", "crf": "18", "tune": "zerolatency"}
        self._video: av.VideoStream | None = None
        self._audio: av.AudioStream | None = None
        self._sound, self._heard, self._last = audio, 0, -1  # the samples that are written, and the last frame's ticks

    def add(self, picture: np.ndarray, timestamp: float) -> None:
        """A picture of another size than the first is fitted into that one's."""
        if self._video is None:
            self._video, self._size = self._open_streams(*picture.shape[:2]), picture.shape[1::-1]
        if picture.shape[1::-1] != self._size:
            picture = letterboxed(picture, self._size)
        if any(padding := [side % 2 for side in self._size]):  # 4:2:0 needs even sides
            picture = cv2.copyMakeBorder(picture, 0, padding[1], 0, padding[0], cv2.BORDER_REPLICATE)
        frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
        self._last = frame.pts = max(round(timestamp / TICK), self._last + 1)
        frame.time_base = TICK
        self._container.mux(self._video.encode(frame))
        self._add_sound(timestamp + SOUND_LEAD)

    def _open_streams(self, height: int, width: int) -> av.VideoStream:
        width, height = width + width % 2, height + height % 2
        video = self._container.add_stream("libx264", 30, self._options, time_base=TICK, width=width, height=height)
        video.codec_context.time_base = TICK
        video.codec_context.colorspace = 6  # BT.601, which the conversion from BGR uses
        if self._sound:
            self._audio = self._container.add_stream("aac", sound.RATE, layout=sound.LAYOUT)
        return video

    def _add_sound(self, until: float) -> None:
        while self._audio and self._sound and self._heard < until * sound.RATE and (frame := next(self._sound, None)):
            frame.pts, frame.time_base = self._heard, Fraction(1, sound.RATE)
            self._heard += frame.samples
            self._container.mux(self._audio.encode(frame))

    def close(self) -> None:
        with self._container:
            if self._sound:
                self._sound.close()
            for stream in (self._video, self._audio):
                self._container.mux(stream.encode() if stream else [])


class RecordingWriter(Writer):
    ending, saves_pictures = ".mp4", True

    def begin(self) -> None:
        self._encoder = Encoder(self.draft, fragmented=True)

    def add(self, frame: Frame, result: Result) -> None:
        self._encoder.add(frame.colour(), result.timestamp)

    def end(self) -> None:
        self._encoder.close()


class OverlayWriter(Writer):
    name, title, ending, saves_pictures = "overlay", "Video or picture with the overlay", "_overlay.mp4", True

    @classmethod
    def ending_for(cls, still: bool) -> str:
        return "_overlay.png" if still else cls.ending

    def begin(self) -> None:
        self._encoder = None if self.source.still else Encoder(self.draft, fragmented=True, audio=self.source.sound())

    def add(self, frame: Frame, result: Result) -> None:
        picture = overlaid(frame.colour(), result)
        if self._encoder:
            self._encoder.add(picture, result.timestamp)
        else:
            self.draft.write_bytes(cv2.imencode(".png", picture)[1].tobytes())

    def end(self) -> None:
        if self._encoder:
            self._encoder.close()
