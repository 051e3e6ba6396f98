"""Where results go besides the screen: a recording, opentrack and a calibration. No Qt."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tracker.errors import OutputError
from tracker.gui.events import Calibrated, Event, Notice
from tracker.gui.recorder import Recorder
from tracker.outputs.opentrack import Opentrack
from tracker.sources.base import Frame
from tracker.tracking.results import Result
from tracker.training.calibration import Calibration


class Sinks:
    def __init__(self, tell: Callable[[Event], None]) -> None:
        self._tell = tell
        self.recorder: Recorder | None = None
        self.sender: Opentrack | None = None
        self.calibration: Calibration | None = None

    def add(self, frame: Frame, result: Result) -> None:
        if self.sender:
            self.sender.send(result)
        if self.calibration is not None:
            self.calibration.add(frame.grey, result)
        if recorder := self.recorder:
            try:
                recorder.add(frame, result)
            except OutputError as error:
                self.recorder = None
                with suppress(OutputError):
                    recorder.outputs.close()
                self._tell(Notice(f"Recording stopped: {error}", error=True))

    def record(self, folder: Path | None) -> None:
        """Start recording into a folder, or stop."""
        recorder, self.recorder = self.recorder, None
        if recorder and recorder.frames:
            recorder.outputs.finish()
            self._tell(Notice(f"Saved {recorder.path} and its CSV"))
        self.recorder = Recorder(folder) if folder else None

    def send(self, target: str | None) -> None:
        if self.sender:
            self.sender.close()
        self.sender = None
        self.sender = Opentrack(target) if target is not None else None

    def recentre(self) -> None:
        if self.sender:
            self.sender.recentre()

    def calibrate(self, start: bool) -> None:
        self.calibration = Calibration() if start else None

    def finish_calibration(self) -> None:
        if self.calibration is not None:
            self._tell(Calibrated(self.calibration.model()))
            self.calibration = None
