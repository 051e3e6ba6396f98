"""The sinks that come and go during a session: a recording, live outputs and a calibration."""

from collections.abc import Callable
from contextlib import suppress

from tracker.core.errors import OutputError, explained
from tracker.core.results import Result
from tracker.outputs.files.recorder import Recorder
from tracker.outputs.live.group import Live
from tracker.outputs.live.sender import Sender
from tracker.pipeline.calibration import Calibration
from tracker.pipeline.events import Calibrated, Event, Notice
from tracker.sources.base import Frame


class Attachments:
    def __init__(self, tell: Callable[[Event], None]) -> None:
        self._tell = tell
        self.recorder: Recorder | None = None
        self.live = Live()  # its `style` and `status` may be used from any thread
        self.calibration: Calibration | None = None

    def write(self, frame: Frame, result: Result) -> None:
        self.live.write(frame, result)
        if self.calibration is not None:
            self.calibration.write(frame, result)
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

    @property
    def senders(self) -> dict[str, Sender]:
        return self.live.senders

    def send(self, name: str, sender: Sender | None) -> None:
        """Start, replace or stop a live output."""
        self.live.attach(name, sender)

    def recentre(self) -> None:
        self.live.recentre()

    def calibrate(self, start: bool) -> None:
        self.calibration = Calibration() if start else None

    def finish_calibration(self) -> None:
        if self.calibration is not None:
            self._tell(Calibrated(self.calibration.model()))
            self.calibration = None
