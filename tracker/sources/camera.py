"""Cameras, through OpenCV."""

import os
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import cv2

from tracker.core.errors import SourceError
from tracker.sources.base import DEFAULT_RATE, Frame, Source

_BACKENDS = {
    "win32": {"Media Foundation": cv2.CAP_MSMF, "DirectShow": cv2.CAP_DSHOW},
    "darwin": {"AVFoundation": cv2.CAP_AVFOUNDATION},
}
BACKENDS = _BACKENDS.get(sys.platform, {"V4L2": cv2.CAP_V4L2})  # the first is the default
RETRIES, RETRY_PAUSE = 5, 0.05  # some cameras give a few empty frames as they start
RAW_PIXEL_RATE = 640 * 480 * 30  # pixels a second that USB 2 carries uncompressed
PROMPT_WAIT = 120.0 if sys.platform == "darwin" else 0.0  # seconds that the user has to answer macOS's prompt
UNANSWERED = 0  # AVAuthorizationStatusNotDetermined
ADVICE = {
    "win32": "close other programs that use it, and allow desktop apps in Settings > Privacy & security > Camera",
    "darwin": "close other programs that use it, and allow your terminal in System Settings > Privacy & Security",
}


@dataclass(frozen=True)
class CameraMode:
    """What to ask a camera for. It answers with the nearest that it has."""

    width: int = 640
    height: int = 480
    rate: int = 30
    backend: str = next(iter(BACKENDS))


def list_cameras(backend: str) -> dict[int, str]:
    """Names by index, from one listing so that the two agree."""
    from cv2_enumerate_cameras import enumerate_cameras

    try:
        return {camera.index: camera.name for camera in enumerate_cameras(BACKENDS[backend])}
    except OSError:
        return {}


def ask_permission(index: int) -> None:
    """macOS shows its camera prompt only for a request from the main thread; call this there first."""
    if sys.platform == "darwin":
        cv2.VideoCapture(index, cv2.CAP_AVFOUNDATION).release()


def _await_permission() -> None:
    """While macOS shows its prompt, opening a camera fails."""
    if sys.platform == "darwin":
        from AVFoundation import AVCaptureDevice, AVMediaTypeVideo

        deadline = time.monotonic() + PROMPT_WAIT
        while (
            AVCaptureDevice.authorizationStatusForMediaType_(AVMediaTypeVideo) == UNANSWERED
            and time.monotonic() < deadline
        ):
            time.sleep(RETRY_PAUSE)


def advice(index: int) -> str:
    if sys.platform in ADVICE:
        return f"check that it is plugged in, {ADVICE[sys.platform]}"
    device = Path(f"/dev/video{index}")
    if not device.exists():
        return "it is not plugged in"
    if not os.access(device, os.R_OK | os.W_OK):
        return f"no permission for {device}; add yourself to the 'video' group and log in again"
    return f"another program may be using it; 'fuser {device}' tells which"


class Camera(Source):
    live = True

    def __init__(self, index: int, mode: CameraMode) -> None:
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        _await_permission()
        self.name, self._capture = f"camera:{index}", cv2.VideoCapture(index, BACKENDS[mode.backend])
        if not self._capture.isOpened():
            raise SourceError(f"cannot open camera {index}: {advice(index)}")
        for key, value in self._requests(mode):
            self._capture.set(key, value)
        self.rate = max(self._capture.get(cv2.CAP_PROP_FPS), 0) or DEFAULT_RATE
        self._index, self._done, self._origin = index, 0, 0.0

    def _requests(self, mode: CameraMode) -> list[tuple[int, int]]:
        """In the order that the back end needs. Each restarts the device, so none is made in vain."""
        size = [(cv2.CAP_PROP_FRAME_WIDTH, mode.width), (cv2.CAP_PROP_FRAME_HEIGHT, mode.height)]
        compressed = mode.width * mode.height * mode.rate > RAW_PIXEL_RATE
        # A size applies only once both its sides are set, and a new size or format may bring another rate.
        changed = compressed or any(self._capture.get(key) != value for key, value in size)
        rate = [(cv2.CAP_PROP_FPS, mode.rate)] * (changed or self._capture.get(cv2.CAP_PROP_FPS) != mode.rate)
        fourcc = [(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))] * compressed
        if BACKENDS[mode.backend] == cv2.CAP_DSHOW:  # it forgets the format whenever the size or the rate is set
            return size * changed + rate + fourcc
        return fourcc + size * changed + rate

    def read(self) -> Frame:
        for _ in range(RETRIES):
            try:
                success, picture = self._capture.read()
            except cv2.error as error:
                raise SourceError(f"camera {self._index}: its driver failed: {' '.join(str(error).split())}") from error
            if success and picture is not None and picture.size:
                break
            time.sleep(RETRY_PAUSE)
        else:
            cause = "was it unplugged?" if self._done else advice(self._index)
            raise SourceError(f"camera {self._index} gives no picture: {cause}")
        now = time.perf_counter()
        self._origin, self._done = self._origin if self._done else now, self._done + 1
        return Frame(self._done, now - self._origin, cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), lambda: picture)

    def close(self) -> None:
        self._capture.release()
