"""What the menus' commands do when they need a dialog or a file."""

import os
from collections.abc import Iterable
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import cv2
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QInputDialog, QMessageBox, QWidget

from tracker.core import limits
from tracker.core.errors import OutputError, SourceError
from tracker.core.files import write_atomically
from tracker.gui.controller import Controller
from tracker.gui.dialogs import CameraDialog
from tracker.gui.export import Export
from tracker.gui.export_dialog import ExportDialog
from tracker.gui.help import Help
from tracker.model.file import load_model, save_model
from tracker.outputs.files.record import ENDING
from tracker.outputs.files.recorder import free_stem
from tracker.outputs.files.table import TableWriter
from tracker.outputs.overlay import overlaid
from tracker.outputs.registry import FORMATS
from tracker.pipeline.job import Job
from tracker.pipeline.review import result_in
from tracker.sources.address import Address
from tracker.sources.images import is_image
from tracker.tracking.tracker import check_trackable

MODEL_FILES = "raftrack models (*.npz);;All files (*)"
ABOUT = "A real-time face tracker, by Resolution-Aware Fitting.\nIts models are for non-commercial use only."
MOST_NAMED = 6  # files, in a question
Button = QMessageBox.StandardButton


def _taken(job: Job) -> list[str]:
    """The names of its results that are there already."""
    still = bool((path := job.address.path) and os.path.isfile(path) and is_image(path))  # noqa: PTH113
    names = [job.stem + ending for ending in (*(FORMATS[name].ending_for(still) for name in job.formats), ENDING)]
    return [name for name in names if job.folder and os.path.lexists(job.folder / name)]


class Commands:
    def __init__(self, controller: Controller, export: Export, parent: QWidget) -> None:
        """Dialogs open over `parent`."""
        self._controller, self.exporter, self._parent = controller, export, parent
        self.help: Help | None = None
        export.finished.connect(self._review_export)

    def ask(self, question: str, answers: Button) -> int:
        box = QMessageBox(QMessageBox.Icon.Question, "raftrack", question, answers | Button.Cancel, self._parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        return box.exec()

    def show_help(self, actions: Iterable[QAction], page: int) -> None:
        self.help = self.help or Help(self._parent, actions)
        self.help.pages.setCurrentIndex(page)
        self.help.show()
        self.help.raise_()

    def about(self) -> None:
        QMessageBox.about(self._parent, "raftrack", f"raftrack {version('raftrack')}\n\n{ABOUT}")

    def quit(self) -> None:
        self._parent.close()

    def toggle_full_screen(self) -> None:
        self._parent.setWindowState(self._parent.windowState() ^ Qt.WindowState.WindowFullScreen)

    def open_file(self) -> None:
        recent = self._controller.preferences.recent
        near = str(Path(recent[0]).parent) if recent else ""
        if path := QFileDialog.getOpenFileName(self._parent, "Open a video or an image", near)[0]:
            self._controller.open_source(path)

    def open_result(self) -> None:
        near, kinds = self._controller.preferences.folder, "Results (*.csv);;All files (*)"
        if path := QFileDialog.getOpenFileName(self._parent, "Open a result of this file", near, kinds)[0]:
            self._controller.review(Path(path))

    def open_dropped(self, paths: list[str]) -> None:
        """Several files are a batch, and a CSV is a result of the open file."""
        if len(paths) > 1 and not self.exporter.running:
            self.export(paths)
        elif paths[0].lower().endswith(TableWriter.ending) and self._controller.on_file:
            self._controller.review(Path(paths[0]))
        else:
            self._controller.open_source(paths[0])

    def open_folder(self) -> None:
        if path := QFileDialog.getExistingDirectory(self._parent, "Open a folder of frames"):
            self._controller.open_source(path)

    def open_stream(self) -> None:
        prompt = "Address, such as rtsp://host/path. It is not saved."
        url, accepted = QInputDialog.getText(self._parent, "Open a stream", prompt)
        if accepted and not Address.parse(url.strip()).url:
            raise SourceError("a stream's address starts with its protocol, such as rtsp:// or http://")
        if accepted:
            self._controller.open_source(url.strip())

    def choose_camera(self) -> None:
        dialog = CameraDialog(self._parent, self._controller.preferences)
        if dialog.exec():
            self._controller.change(**dialog.chosen())
            self._controller.open_source(f"camera:{self._controller.preferences.camera}")
        dialog.deleteLater()

    def choose_folder(self) -> None:
        title, near = "Save recordings and snapshots in", self._controller.preferences.folder
        if folder := QFileDialog.getExistingDirectory(self._parent, title, near):
            self._controller.change(folder=folder)

    def choose_faces(self) -> None:
        now = self._controller.preferences.max_faces
        count, accepted = QInputDialog.getInt(self._parent, "Faces", "Follow at most", now, 1, limits.MAX_FACES)
        if accepted:
            self._controller.change(max_faces=count)

    def record(self, start: bool) -> None:
        self._controller.session.record(Path(self._controller.preferences.folder) if start else None)

    def take_snapshot(self) -> None:
        if snapshot := self._controller.shown:
            preferences, picture = self._controller.preferences, snapshot.picture
            if snapshot.lane:
                picture = overlaid(picture, snapshot.lane.result, frozenset(preferences.layers))
            path = Path(preferences.folder, f"{free_stem(Path(preferences.folder), 'snapshot')}.png")
            write_atomically(path, cv2.imencode(".png", picture)[1].tobytes())
            self._controller.notify(f"Saved {path}")

    def export(self, paths: Iterable[str] = ()) -> None:
        dialog = ExportDialog(self._parent, self._controller, paths)
        accepted, jobs = dialog.exec(), dialog.jobs()
        dialog.deleteLater()
        if not (accepted and jobs):
            return
        taken = [_taken(job) for job in jobs]
        if names := [name for names in taken for name in names]:
            more = f" and {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
            if self.ask(f"Replace {', '.join(names[:MOST_NAMED])}{more}?", Button.Yes) != Button.Yes:
                return
        self.exporter.start([replace(job, overwrite=bool(names)) for job, names in zip(jobs, taken, strict=True)])

    def _review_export(self, jobs: list[Job]) -> None:
        """Of the open file; or of the first, if there is no picture to take away."""
        controller = self._controller
        tables = {job.address: job for job in jobs if TableWriter.name in job.formats}
        if tables and not (controller.state.name or controller.state.recording):
            controller.open_source(next(iter(tables)).name)
        for address, job in tables.items():
            if job.folder and controller.address and address.path == controller.address.path:
                controller.review(result_in(job.folder, job.stem))

    def may_drop_model(self) -> bool:
        if self._controller.unsaved:
            answer = self.ask("Save your calibration? It is lost otherwise.", Button.Save | Button.Discard)
            if answer == Button.Save:
                self.save_personal()
            return answer == Button.Discard or not self._controller.unsaved
        return True

    def load_personal(self) -> None:
        near = self._controller.preferences.folder
        path = QFileDialog.getOpenFileName(self._parent, "Load a model", near, MODEL_FILES)[0]
        if path and self.may_drop_model():
            self._controller.use_model(check_trackable(load_model(path)), unsaved=False)

    def save_personal(self) -> None:
        path = QFileDialog.getSaveFileName(self._parent, "Save the personal model", "personal.npz", MODEL_FILES)[0]
        if path and self._controller.model:
            try:
                save_model(self._controller.model, path)
            except OutputError as error:  # here, since closing the window also asks for this
                self._controller.notify(str(error), error=True)
            else:
                self._controller.unsaved = False
                self._controller.notify(f"Saved {path}")

    def forget_personal(self) -> None:
        if self.may_drop_model():
            self._controller.use_model(None, unsaved=False)
