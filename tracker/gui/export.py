"""Exporting in the background, with progress and a way to cancel, in the status bar."""

import threading
from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QToolButton, QWidget

from tracker.gui.words import counted
from tracker.pipeline.batch import run_batch
from tracker.pipeline.events import Notice
from tracker.pipeline.job import Job, Outcome

REPORT_EVERY = 10  # frames
MOST_FAULTS = 3  # that are spelled out


class Export(QWidget):
    told = Signal(object)
    finished = Signal(object)  # the jobs whose results are whole
    _progressed = Signal(int, int, int)
    _ended = Signal(object)

    def __init__(self) -> None:
        super().__init__(visible=False)
        self.bar, self.cancel_button = QProgressBar(maximumWidth=190), QToolButton(text="Cancel")
        self._stop, self._jobs = threading.Event(), list[Job]()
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

    def start(self, jobs: Sequence[Job]) -> None:
        self._stop.clear()
        self._jobs = list(jobs)
        self._show_progress(0, 0, 1)
        self.show()
        self._thread = threading.Thread(
            target=lambda: self._ended.emit([*run_batch(jobs, 1, self._report, self._stop)]), name="export"
        )
        self._thread.start()

    def cancel(self) -> None:
        self._stop.set()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def _report(self, place: int, done: int, expected: int | None) -> None:
        if done % REPORT_EVERY == 0:
            self._progressed.emit(place, done, expected or 0)

    def _show_progress(self, place: int, done: int, expected: int) -> None:
        self.bar.setFormat(f"Exporting{f' {place + 1} of {len(self._jobs)}:' * (len(self._jobs) > 1)} %p %")
        self.bar.setMaximum(expected)
        self.bar.setValue(done)

    def _end(self, ended: list[tuple[int, Outcome]]) -> None:
        self.wait()
        self._thread = None
        self.hide()
        jobs, outcomes = self._jobs, [outcome for _, outcome in ended]
        whole = [jobs[place] for place, outcome in ended if not (outcome.error or outcome.stopped)]
        cancelled = len(ended) < len(jobs) or any(outcome.stopped for outcome in outcomes)
        frames = counted(sum(outcome.frames for outcome in outcomes if not outcome.error), "frame")
        where = f"in {jobs[0].folder}" if len({job.folder for job in jobs}) == 1 else "beside their files"
        if whole or cancelled:
            done = "Export cancelled; partial results for" if cancelled else "Exported"
            files = f" of {counted(len(whole), 'file')}" * (len(jobs) > 1 and not cancelled)
            self.told.emit(Notice(f"{done} {frames}{files} {where}"))
        if faults := [outcome.error for outcome in outcomes if outcome.error]:
            more = [f"and {len(faults) - MOST_FAULTS} more"] * (len(faults) > MOST_FAULTS)
            self.told.emit(Notice("\n".join(faults[:MOST_FAULTS] + more), error=True))
        self.finished.emit(whole)
