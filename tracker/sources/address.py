"""What a user's SOURCE means."""

import os
import re
import threading
from dataclasses import dataclass, field
from pathlib import Path

from tracker.core.errors import SourceError
from tracker.core.files import ASSETS
from tracker.sources.base import Source
from tracker.sources.camera import Camera, CameraMode, ask_permission
from tracker.sources.images import is_image
from tracker.sources.newest import Newest
from tracker.sources.pictures import Pictures
from tracker.sources.video import Video

DEMO = "demo"
BACKLOG = 60  # frames of a stream without times that may wait for the tracker, before the oldest are dropped
URL = re.compile(r"([a-z][a-z0-9+.-]+)://(.*)", re.IGNORECASE | re.DOTALL)


@dataclass(frozen=True)
class Address:
    """A camera, a stream or a path."""

    name: str  # safe to show and to store
    stem: str  # for the names of results
    camera: int | None = None
    url: str | None = field(default=None, repr=False)
    path: Path | None = None
    unrelated: bool | None = None  # whether a folder's images are photographs and not frames; None looks at them

    @classmethod
    def parse(cls, source: str | os.PathLike[str]) -> Address:
        text = os.fspath(source)
        if camera := re.fullmatch(r"camera:(\d{1,3})", text):
            return cls(text, f"camera{camera[1]}", camera=int(camera[1]))
        if url := URL.fullmatch(text):
            # Passwords hide before an @, in the query, and in some cameras' paths: only the host is shown.
            host = "" if re.search(r"[?=].*@", url[2]) else re.split(r"[/?#;&]", url[2].rpartition("@")[2])[0]
            return cls(f"{url[1]}://{host or '…'}", re.sub(r"\W+", "-", f"stream-{host}").strip("-"), url=text)
        if source == DEMO:
            return cls(DEMO, DEMO, path=ASSETS / "demo.mp4")
        path = Path(text).absolute()
        return cls(text, (path.resolve().name if os.path.isdir(path) else path.stem) or "frames", path=path)  # noqa: PTH112

    def open(self, mode: CameraMode | None = None, threads: int = 1) -> Source:
        """Raises `SourceError`; for a camera, on the first read."""
        if (index := self.camera) is not None:
            if threading.current_thread() is threading.main_thread():
                ask_permission(index)
            return Newest(self.name, lambda: Camera(index, mode or CameraMode()))
        if self.path is None:
            video = Video(str(self.url), self.name, remote=True)
            # Its frames are timed as they arrive, so they must be taken in however busy the tracker is.
            return Newest(self.name, lambda: video, BACKLOG) if video.timeless else video
        try:
            empty = self.path.stat().st_size == 0 and self.path.is_file()
        except OSError as error:
            hint = "; a camera is named like camera:0" if re.fullmatch(r"camera.?|camera:.*|\d", self.name) else ""
            raise SourceError(f"{self.name}: {error.strerror}{hint}") from error
        if empty:
            raise SourceError(f"{self.name}: the file is empty")
        if self.path.is_dir() or is_image(self.path):
            return Pictures(self.path, self.unrelated)
        video = Video(f"file:{self.path}", self.name, threads=threads)
        video.files = [self.path]
        return video
