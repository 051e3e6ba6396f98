"""What every source gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple, Self

import numpy as np

from tracker.core.errors import SourceError

RUN, RUN_PIXELS = 16, 5e6  # frames read ahead, at most, and their pixels
DEFAULT_RATE = 30.0  # frames a second, where a source does not say


class Frame(NamedTuple):
    """Upright, with square pixels."""

    number: int  # from 1
    timestamp: float  # seconds from the first frame
    grey: np.ndarray  # (height, width) uint8
    colour: Callable[[], np.ndarray]  # (height, width, 3) BGR; a call, since tracking never needs it


class Source(ABC):
    name: str  # safe to show and to store: it holds no password
    rate = DEFAULT_RATE
    length: int | None = None  # frames, if known; for a video, an estimate until `count` is called
    live = False  # it has no end, and cannot be read again
    still = False  # one photograph

    @abstractmethod
    def read(self) -> Frame | None:
        """The next frame, or None at the end. Raises `SourceError`."""

    def count(self) -> int | None:
        """The exact number of frames, for a source that can seek."""
        return self.length

    def seek(self, number: int) -> None:
        """Make this frame the next that is read."""
        raise NotImplementedError(f"{self.name} cannot seek")

    @abstractmethod
    def close(self) -> None: ...

    def __iter__(self) -> Iterator[Frame]:
        """A file is read in runs: decoder and tracker taking turns on every frame would evict each other's cache."""
        run: list[Frame] = []
        try:
            for frame in iter(self.read, None):
                run.append(frame)
                if self.live or frame.number == 1 or len(run) >= min(RUN, RUN_PIXELS / frame.grey.size):
                    yield from run
                    run = []
        except SourceError:
            yield from run
            raise
        yield from run

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
