"""One image, or a folder of frames or of photographs."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from tracker.core.errors import SourceError
from tracker.sources.base import Damage, Frame, Source
from tracker.sources.folders import are_frames, contents_of, listed
from tracker.sources.images import read_image

STAND_IN = Image.new("L", (64, 64))  # for an unreadable image with none before it


class Pictures(Source):
    def __init__(self, path: Path, unrelated: bool | None = None) -> None:
        """`unrelated` says whether a folder holds photographs and not frames. None looks at them."""
        self.name, self.still = str(path), not path.is_dir()
        self.files = [path] if self.still else _images_in(path)
        self.unrelated = self.still or (not are_frames(self.files) if unrelated is None else unrelated)
        self._causes: dict[Path, str] = {}
        self.length, self._done, self._size = len(self.files), 0, STAND_IN.size

    def read(self) -> Frame | None:
        if self._done >= len(self.files):
            return None
        file, damage = self.files[self._done], None
        try:
            image = read_image(file)
        except SourceError as error:
            if self.still:
                raise
            image, damage = STAND_IN.resize(self._size), Damage.LOST
            self._causes[file] = str(error)
        self._done, self._size = self._done + 1, image.size
        return Frame(
            self._done, (self._done - 1) / self.rate, np.array(image.convert("L")),
            lambda: cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR), damage,
            None if self.still else file.name,
        )  # fmt: skip

    def causes(self) -> list[str]:
        return list(self._causes.values())

    def seek(self, number: int) -> None:
        self._done = number - 1

    def close(self) -> None:
        self._done = len(self.files)


def _images_in(folder: Path) -> list[Path]:
    videos, images, _ = contents_of(folder)
    if videos and not images:
        raise SourceError(f"{folder}: the folder holds videos; open one of them: {listed(videos)}")
    if not images:
        raise SourceError(f"{folder}: the folder holds no images and no videos")
    return images
