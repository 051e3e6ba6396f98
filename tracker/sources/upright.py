"""From a decoder's frames to the picture that a player would show."""

from typing import Any

import av
import cv2
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter

from tracker.core.limits import check_frame_size

LUMA_FIRST = {"gray", "nv12", "nv21", *(f"yuv{j}{k}p" for j in ("", "j") for k in (410, 411, 420, 422, 440, 444))}
HIGH_RANGE = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)  # PQ and HLG
TO_STANDARD_RANGE = {"dst_color_trc": ColorTrc.BT709, "dst_color_primaries": ColorPrimaries.BT709}
BLEND_FIELDS = np.array([[0.25], [0.5], [0.25]])


class Upright:
    """Blends interlaced fields, squares the pixels, keeps the first frame's size, and applies its rotation tag."""

    def __init__(self, first: av.VideoFrame, aspect: float, name: str) -> None:
        self._aspect, self._name, self._reformatter = aspect, name, VideoReformatter()
        self._size = max(round(first.width * aspect), 1), first.height
        check_frame_size(*self._size, name)
        tag = first.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = np.frombuffer(bytes(tag), np.int32)[:5].tolist() if tag else (1, 0, 0, 0, 1)
        self._transposed = abs(b) > abs(a)
        across, down = (c, b) if self._transposed else (a, d)
        self._flip = {(True, False): 1, (False, True): 0, (True, True): -1}.get((across < 0, down < 0))

    def grey(self, frame: av.VideoFrame) -> np.ndarray:
        check_frame_size(frame.width, frame.height, self._name)
        luma = frame if frame.format.name in LUMA_FIRST else self._reformatter.reformat(frame, format="gray", threads=1)
        plane = luma.planes[0]
        if plane.line_size < 0:  # stored bottom-up
            return self._shown(luma.to_ndarray(format="gray"), frame)
        return self._shown(
            np.ndarray((frame.height, frame.width), np.uint8, memoryview(plane), 0, (plane.line_size, 1)), frame
        )

    def colour(self, frame: av.VideoFrame) -> np.ndarray:
        """High dynamic range is mapped to an ordinary screen's; as it is stored, it would look washed out."""
        mapped: dict[str, Any] = TO_STANDARD_RANGE if frame.color_trc in HIGH_RANGE else {}
        return self._shown(self._reformatter.reformat(frame, format="bgr24", threads=1, **mapped).to_ndarray(), frame)

    def _shown(self, picture: np.ndarray, frame: av.VideoFrame) -> np.ndarray:
        if frame.interlaced_frame:
            picture = cv2.filter2D(picture, -1, BLEND_FIELDS)
        if (frame.width, frame.height) != self._size:
            picture = letterboxed(picture, self._size, self._aspect)
        if self._transposed:
            picture = cv2.transpose(picture)
        return np.ascontiguousarray(picture) if self._flip is None else cv2.flip(picture, self._flip)


def letterboxed(picture: np.ndarray, size: tuple[int, int], aspect: float = 1.0) -> np.ndarray:
    """At a `size` of width and height, with black bars if its shape is another. `aspect` is that of its pixels."""
    shown = np.array([picture.shape[1] * aspect, picture.shape[0]])
    width, height = (shown * min(size / shown)).round().clip(1, size).astype(int).tolist()
    interpolation = cv2.INTER_AREA if height < len(picture) else cv2.INTER_LINEAR
    picture = cv2.resize(picture, (width, height), interpolation=interpolation)
    if (width, height) == size:
        return picture
    left, top = (size[0] - width) // 2, (size[1] - height) // 2
    return cv2.copyMakeBorder(picture, top, size[1] - height - top, left, size[0] - width - left, cv2.BORDER_CONSTANT)
