"""H.264 video with the source's own timing: clean, or with the overlay."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from tracker.core.results import Result
from tracker.core.settings import Settings
from tracker.model.geometry import invert, reduction, transform
from tracker.outputs.files.writer import Writer
from tracker.outputs.marks import DEFAULT_LAYERS, marks
from tracker.sources.base import Frame

TICK = Fraction(1, 90_000)
SHORT_SIDE = 360  # a smaller picture is enlarged under its overlay, which could not be seen otherwise
SUBPIXEL_BITS = 4
# Every frame is a fragment of its own and is flushed, so the file plays up to wherever it was cut off.
FRAGMENTED = {"movflags": "frag_every_frame+empty_moov+default_base_moof", "flush_packets": "1"}


class Encoder:
    def __init__(self, path: Path, fragmented: bool = False, metadata: dict[str, str] | None = None) -> None:
        self._container = av.open(
            f"file:{path.absolute()}", "w", format="mp4", options=FRAGMENTED if fragmented else {}
        )
        self._container.metadata.update(metadata or {})
        self._options = {"preset": "superfast" if fragmented else "veryfast", "crf": "18", "tune": "zerolatency"}
        self._stream: av.VideoStream | None = None
        self._last = -1

    def add(self, picture: np.ndarray, timestamp: float) -> None:
        """An odd width or height is padded by a pixel, which 4:2:0 needs."""
        height, width = picture.shape[:2]
        if height % 2 or width % 2:
            picture = cv2.copyMakeBorder(picture, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        frame = av.VideoFrame.from_ndarray(picture, format="bgr24")
        if self._stream is None:
            self._stream = self._container.add_stream(
                "libx264", 30, self._options, width=frame.width, height=frame.height, time_base=TICK
            )
            self._stream.codec_context.time_base = TICK
            self._stream.codec_context.colorspace = 6  # BT.601, which the conversion from BGR uses
        self._last = frame.pts = max(round(timestamp / TICK), self._last + 1)
        frame.time_base = TICK
        self._container.mux(self._stream.encode(frame))

    def close(self) -> None:
        with self._container:
            if self._stream:
                self._container.mux(self._stream.encode())


class RecordingWriter(Writer):
    ending, saves_pictures = ".mp4", True

    def begin(self) -> None:
        self._encoder = Encoder(self.draft, fragmented=True)

    def add(self, frame: Frame, result: Result) -> None:
        self._encoder.add(frame.colour(), result.timestamp)

    def end(self) -> None:
        self._encoder.close()


class OverlayWriter(RecordingWriter):
    name, title, ending = "overlay", "Video with the overlay", "_overlay.mp4"

    def add(self, frame: Frame, result: Result) -> None:
        self._encoder.add(overlaid(frame.colour(), result, self.settings), result.timestamp)


def overlaid(
    picture: np.ndarray, result: Result, settings: Settings, layers: frozenset[str] = DEFAULT_LAYERS
) -> np.ndarray:
    """A BGR copy with the faces drawn on it."""
    camera = settings.camera(*picture.shape[:2])
    zoom = max(1, min(-(-SHORT_SIDE // min(picture.shape[:2])), 4096 // max(picture.shape)))
    picture = cv2.resize(picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_NEAREST)
    to_fixed = invert(reduction(zoom)) * 2**SUBPIXEL_BITS
    for face in result.faces:
        unit = max(float(np.ptp(face.points[:, 0])) * zoom / 200, 0.5)
        for mark in marks(face, camera, layers):
            colour = mark.colour[::-1]
            lines = [transform(to_fixed, line).round().astype(np.int32) for line in mark.lines or []]
            cv2.polylines(picture, lines, False, colour, max(1, round(unit * mark.weight)), cv2.LINE_AA, SUBPIXEL_BITS)
            radius = round(unit * mark.weight * 2**SUBPIXEL_BITS / 2)
            for dot in transform(to_fixed, mark.dots).round().astype(int).tolist() if mark.dots is not None else []:
                cv2.circle(picture, dot, radius, colour, -1, cv2.LINE_AA, SUBPIXEL_BITS)
        corner = (face.points.min(axis=0) * zoom - (0, 6 * unit)).astype(int).tolist()
        cv2.putText(
            picture,
            str(face.id),
            corner,
            cv2.FONT_HERSHEY_SIMPLEX,
            0.7 * unit,
            (255, 255, 255),
            max(1, round(unit)),
            cv2.LINE_AA,
        )
    return picture
