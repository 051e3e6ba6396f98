"""One image, or a folder of frames."""

from pathlib import Path

import cv2
import numpy as np

from tracker.core.errors import SourceError
from tracker.sources.base import Frame, Source
from tracker.sources.images import is_image, read_image, visible_files


class Pictures(Source):
    def __init__(self, path: Path) -> None:
        self.name, self.still = str(path), not path.is_dir()
        try:
            self._files = [path] if self.still else list(filter(is_image, visible_files(path)))
        except OSError as error:
            raise SourceError(f"{path}: {error.strerror}") from error
        if not self._files:
            raise SourceError(f"{path}: the folder holds no images")
        self.length, self._done = len(self._files), 0

    def read(self) -> Frame | None:
        if self._done >= len(self._files):
            return None
        image = read_image(self._files[self._done])
        self._done += 1
        return Frame(
            self._done, (self._done - 1) / self.rate, np.array(image.convert("L")),
            lambda: cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR),
        )  # fmt: skip

    def seek(self, number: int) -> None:
        self._done = number - 1

    def close(self) -> None:
        self._files = []
