"""A CSV of blinks, winks and shut eyes, in the order in which they end."""

from tracker.analysis.events import Event, Events
from tracker.core.results import Result
from tracker.outputs.files.table import TableWriter
from tracker.sources.base import Frame


class EventsWriter(TableWriter):
    name, title, ending = "events", "Blinks and winks, as a CSV", "_events.csv"

    def begin(self) -> None:
        super().begin()
        self._events = Events()
        self._append(",".join(Event._fields) + "\n")

    def add(self, frame: Frame, result: Result) -> None:
        self._add(self._events.update(result.faces, result.timestamp))

    def _add(self, events: list[Event]) -> None:
        self._append("".join("{},{},{:.6f},{:.6f}\n".format(*event) for event in events))

    def end(self) -> None:
        try:
            self._add(self._events.finish())
        finally:
            super().end()
