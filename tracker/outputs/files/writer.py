"""What the writers share: a result takes its final name only once it is whole."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from tracker.core.files import writing
from tracker.core.results import Result
from tracker.core.settings import Settings
from tracker.sources.base import Frame, Source


class Writer(ABC):
    """A `Sink` into a file or a folder. It creates nothing until the first frame, so a failed start leaves nothing."""

    name: ClassVar[str]  # after `--format`
    title: ClassVar[str]  # in the window
    ending: ClassVar[str]  # added to the source's stem
    is_folder: ClassVar[bool] = False
    saves_pictures: ClassVar[bool] = False

    def __init__(self, folder: Path, stem: str, settings: Settings, source: Source) -> None:
        self.stem, self.settings, self.source, self.begun = stem, settings, source, False
        self.path = path = folder / f"{stem}{self.ending_for(source.still)}"
        self.draft = path.with_name(f"{path.name}.partial" if self.is_folder else f"{path.stem}.partial{path.suffix}")

    @classmethod
    def ending_for(cls, still: bool) -> str:
        """For one photograph, or for any other source."""
        return cls.ending

    def files(self) -> list[Path]:
        """Those that make up the finished result."""
        return [self.path]

    def write(self, frame: Frame, result: Result) -> None:
        if not self.begun:
            with writing(self.path):
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.begin()
            self.begun = True
        with writing(self.draft):
            self.add(frame, result)

    def close(self, complete: bool) -> None:
        if self.begun:
            with writing(self.draft):
                self.end()
            if complete:
                with writing(self.path):
                    self.publish()

    @abstractmethod
    def begin(self) -> None:
        """Create `draft`. This and the next three may raise `OSError`."""

    @abstractmethod
    def add(self, frame: Frame, result: Result) -> None: ...

    @abstractmethod
    def end(self) -> None:
        """Leave `draft` readable."""

    def publish(self) -> None:
        self.draft.replace(self.path)
