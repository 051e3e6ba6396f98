"""What every source gives."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from enum import Enum
from pathlib import Path
from typing import NamedTuple, Self

import av
import numpy as np

from tracker.core.errors import SourceError

RUN, RUN_PIXELS = 16, 5e6  # frames read ahead, at most, and their pixels
DEFAULT_RATE = 30.0  # frames a second, where a source does not say


class Damage(Enum):
    LOST = "the picture is only a stand-in"
    CONCEALED = "it was decoded from a damaged frame before it, and may be smeared"


class Frame(NamedTuple):
    """Upright, with square pixels."""

    number: int  # from 1
    timestamp: float  # seconds from the first frame
    grey: np.ndarray  # (height, width) uint8
    colour: Callable[[], np.ndarray]  # (height, width, 3) BGR; a call, since tracking never needs it
    damage: Damage | None = None
    file: str | None = None  # its name, for one image of a folder


class Source(ABC):
    name: str  # safe to show and to store: it holds no password
    rate = DEFAULT_RATE
    length: int | None = None  # frames, if known; for a video, an estimate until `count` is called
    live = False  # it has no end, and cannot be read again
    still = False  # one photograph
    unrelated = False  # no frame follows from the one before: one photograph, or a folder of them
    files: Sequence[Path] = ()  # that it is read from
    size: int | None = None  # in bytes, of a file on a server

    def causes(self) -> list[str]:
        """Of the damage so far, where more can be said than which frames it struck."""
        return []

    def sound(self) -> Generator[av.AudioFrame] | None:
        """From the first frame's moment on, if there is any and it can be read beside the frames."""
        return None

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
