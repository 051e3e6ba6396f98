"""`<stem>.raftrack.json`: what made the results beside it, and what was found."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tracker.core.errors import OutputError
from tracker.core.files import write_atomically
from tracker.core.results import Result
from tracker.outputs.files.provenance import Provenance, fingerprint
from tracker.outputs.files.tally import Tally
from tracker.outputs.files.writer import Writer
from tracker.outputs.sink import Sink
from tracker.sources.base import Frame

FORMAT, VERSION, ENDING = "raftrack-result", 1, ".raftrack.json"
RUN_KEYS = ("raftrack", "models", "settings", "source", "frames", "faces", "results")
Run = dict[str, Any]  # a `Provenance`, a tally, and the fingerprint of each result by its name


def read_runs(path: Path) -> list[Run]:
    """The latest first; none if there is no record. Raises `OutputError` for one that cannot be read."""
    try:
        record = json.loads(path.read_bytes())
        if record["format"] != FORMAT or record["version"] > VERSION:
            raise OutputError(f"{path} is from a newer raftrack, or from another program")
        return [{key: run[key] for key in RUN_KEYS} for run in (record, *record["earlier"])]
    except FileNotFoundError:
        return []
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise OutputError(f"{path} is damaged, so the results beside it cannot be vouched for") from error


class Recorded:
    """A `Sink` that feeds a run's files, and describes them once they are whole."""

    def __init__(
        self, files: Sink, writers: Sequence[Writer], made_by: Provenance, earlier: Sequence[Run] = ()
    ) -> None:
        """`files` is the `writers` as one sink. `earlier` runs stay on record for the results that are not replaced."""
        self._files, self._writers, self._made_by, self._earlier = files, writers, made_by, earlier
        self.tally = Tally()

    def write(self, frame: Frame, result: Result) -> None:
        self._files.write(frame, result)
        self.tally.write(frame, result)

    def close(self, complete: bool) -> None:
        self._files.close(complete)
        if not (complete and self.tally.frames):
            return
        results = {writer.path.name: fingerprint(writer.files()) for writer in self._writers}
        earlier = [
            run | {"results": kept}
            for run in self._earlier
            if (kept := {name: mark for name, mark in run["results"].items() if name not in results})
        ]
        record = {"format": FORMAT, "version": VERSION, **self._made_by, **self.tally.summary()}
        text = json.dumps(record | {"results": results, "earlier": earlier}, indent=1)
        write_atomically(self._writers[0].path.with_name(self._writers[0].stem + ENDING), text.encode())
