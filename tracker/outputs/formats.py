"""The formats by name, and several of them written together."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

from tracker.files import writing
from tracker.outputs.folders import ImglabWriter, OpenPoseWriter, PtsWriter
from tracker.outputs.movie import OverlayWriter
from tracker.outputs.table import TableWriter
from tracker.outputs.writer import Writer
from tracker.sources.base import Frame
from tracker.tracking.results import Result

FORMATS: dict[str, type[Writer]] = {
    "csv": TableWriter,
    "openpose": OpenPoseWriter,
    "pts": PtsWriter,
    "imglab": ImglabWriter,
    "overlay": OverlayWriter,
}


class Outputs:
    """Nothing is created until the first frame, so a source that fails to start leaves nothing behind."""

    def __init__(self, kinds: Iterable[type[Writer]], folder: Path, stem: str, several: bool) -> None:
        self.paths = {kind: folder / f"{stem}{kind.ending}" for kind in kinds}
        self._stem, self._several = stem, several
        self.writers: list[Writer] = []

    def write(self, frame: Frame, result: Result) -> None:
        if not self.writers:
            for kind, path in self.paths.items():
                with writing(path):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    self.writers.append(kind(path, self._stem, self._several))
        for writer in self.writers:
            with writing(writer.draft):
                writer.write(frame, result)

    def close(self) -> None:
        """Keep the partial results. Every writer is closed, even if one fails."""
        with ExitStack() as stack:
            for writer in self.writers:
                stack.enter_context(writing(writer.draft))
                stack.callback(writer.close)

    def finish(self) -> None:
        self.close()
        for writer in self.writers:
            with writing(writer.path):
                writer.publish()
