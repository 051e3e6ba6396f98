"""Exporting in the background, with progress and a way to cancel, in the status bar."""

import threading

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QToolButton, QWidget

from tracker.pipeline.events import Notice
from tracker.pipeline.job import Job, Outcome, run_job

REPORT_EVERY = 10  # frames


class Export(QWidget):
    told = Signal(object)
    _progressed = Signal(int, int)
    _ended = Signal(object, object)

    def __init__(self) -> None:
        super().__init__(visible=False)
        self.bar, self.cancel_button = (
            QProgressBar(format="Exporting %p %", maximumWidth=170),
            QToolButton(text="Cancel"),
        )
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.bar)
        row.addWidget(self.cancel_button)
        self.cancel_button.clicked.connect(self.cancel)
        self._progressed.connect(self._show_progress)
        self._ended.connect(self._end)

    @property
    def running(self) -> bool:
        return self._thread is not None

    def start(self, job: Job) -> None:
        self._stop.clear()
        self.bar.setValue(0)
        self.show()
        self._thread = threading.Thread(target=lambda: self._ended.emit(job, run_job(job, self._report)), name="export")
        self._thread.start()

    def cancel(self) -> None:
        self._stop.set()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _report(self, done: int, expected: int | None) -> bool:
        if done % REPORT_EVERY == 0:
            self._progressed.emit(done, expected or 0)
        return not self._stop.is_set()

    def _show_progress(self, done: int, expected: int) -> None:
        self.bar.setMaximum(expected)
        self.bar.setValue(done)

    def _end(self, job: Job, outcome: Outcome) -> None:
        self.wait()
        self._thread = None
        self.hide()
        done = "Export cancelled; partial results for" if outcome.stopped else "Exported"
        self.told.emit(
            Notice(outcome.error or f"{done} {outcome.frames:,} frames in {job.folder}", bool(outcome.error))
        )
