"""The largest inputs that raftrack takes. The model file's own limits are in `model/file.py`."""

from tracker.core.errors import SourceError

MAX_FRAME_PIXELS = 120_000_000  # above a 108-megapixel phone photograph
MAX_FRAME_SIDE = 32_000  # OpenCV's warps count pixels in 16 bits
MAX_FACES = 64
MAX_DOWNSCALE = 256
MIN_WORKING_WIDTH, MAX_WORKING_WIDTH = 4, 256  # of the face, in the pixels that a fitter sees


def check_frame_size(width: int, height: int, name: str) -> None:
    if width * height > MAX_FRAME_PIXELS or max(width, height) > MAX_FRAME_SIDE:
        limit = f"{MAX_FRAME_PIXELS // 10**6} megapixels and {MAX_FRAME_SIDE:,} pixels a side"
        raise SourceError(f"{name}: {width}×{height} is over the limit of {limit}")
