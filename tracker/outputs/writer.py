"""What the writers share: a result takes its final name only once it is whole."""

from abc import ABC, abstractmethod
from pathlib import Path

from tracker.sources.base import Frame
from tracker.tracking.results import Result


def partial_name(path: Path, folder: bool = False) -> Path:
    return path.with_name(f"{path.name}.partial" if folder else f"{path.stem}.partial{path.suffix}")


class Writer(ABC):
    """Methods raise `OSError`; `Outputs` turns that into a message."""

    ending: str  # added to the source's stem
    folder = False

    def __init__(self, path: Path, stem: str, several: bool) -> None:
        """`several` says that a frame may hold more than one face."""
        self.path, self.draft, self.stem, self.several = path, partial_name(path, self.folder), stem, several
        self.begin()

    @abstractmethod
    def begin(self) -> None: ...

    @abstractmethod
    def write(self, frame: Frame, result: Result) -> None: ...

    @abstractmethod
    def close(self) -> None:
        """Leave what has been written readable, under the partial name."""

    def publish(self) -> None:
        self.draft.replace(self.path)
