"""The sinks that come and go during a session: a recording, live outputs and a calibration."""

from collections.abc import Callable
from contextlib import suppress

from tracker.core.errors import OutputError, explained
from tracker.core.results import Result
from tracker.outputs.files.recorder import Recorder
from tracker.outputs.live.sender import Sender
from tracker.outputs.sink import Sink
from tracker.pipeline.calibration import Calibration
from tracker.pipeline.events import Calibrated, Event, Notice
from tracker.sources.base import Frame


class Attachments:
    def __init__(self, tell: Callable[[Event], None]) -> None:
        self._tell = tell
        self.recorder: Recorder | None = None
        self.senders: dict[str, Sender] = {}
        self.calibration: Calibration | None = None

    def write(self, frame: Frame, result: Result) -> None:
        sinks: list[Sink | None] = [*self.senders.values(), self.calibration]
        for sink in sinks:
            if sink is not None:
                sink.write(frame, result)
        if recorder := self.recorder:
            try:
                recorder.write(frame, result)
            except Exception as error:
                self.recorder = None
                with suppress(OutputError):
                    recorder.close(complete=False)
                self._tell(Notice(f"Recording stopped: {explained(error)}", error=True))

    def record(self, recorder: Recorder | None) -> None:
        """Start a recording, or stop one."""
        old, self.recorder = self.recorder, recorder
        if old:
            old.close(complete=True)
            if old.frames:
                self._tell(Notice(f"Saved {old.path} and its CSV"))

    def send(self, name: str, sender: Sender | None) -> None:
        """Start, replace or stop a live output."""
        if old := self.senders.pop(name, None):
            old.close(complete=True)
        if sender:
            self.senders[name] = sender

    def recentre(self) -> None:
        for sender in self.senders.values():
            sender.recentre()

    def calibrate(self, start: bool) -> None:
        self.calibration = Calibration() if start else None

    def finish_calibration(self) -> None:
        if self.calibration is not None:
            self._tell(Calibrated(self.calibration.model()))
            self.calibration = None
