"""What the menus' commands do when they need a dialog or a file."""

from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import cv2
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLineEdit, QMessageBox, QWidget

from tracker.core import limits
from tracker.core.errors import SourceError
from tracker.core.files import write_atomically
from tracker.gui.controller import Controller
from tracker.gui.dialogs import CameraDialog, ExportDialog
from tracker.gui.export import Export
from tracker.model.file import load_model, save_model
from tracker.outputs.files import record
from tracker.outputs.files.recorder import free_stem
from tracker.outputs.overlay import overlaid
from tracker.outputs.registry import FORMATS, SENDERS
from tracker.pipeline.job import Job
from tracker.sources.address import Address
from tracker.tracking.tracker import check_trackable

MODEL_FILES = "raftrack models (*.npz);;All files (*)"
ABOUT = "A real-time face tracker, by Resolution-Aware Fitting.\nIts models are for non-commercial use only."
Button = QMessageBox.StandardButton


class Commands:
    def __init__(self, controller: Controller, export: Export, parent: QWidget) -> None:
        """Dialogs open over `parent`."""
        self._controller, self.exporter, self._parent = controller, export, parent

    def confirm(self, question: str) -> bool:
        box = QMessageBox(QMessageBox.Icon.Question, "raftrack", question, Button.Yes | Button.Cancel, self._parent)
        box.setTextFormat(Qt.TextFormat.PlainText)
        return box.exec() == Button.Yes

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

    def choose_target(self, name: str) -> None:
        """Of a live output."""
        sender, targets = SENDERS[name], self._controller.preferences.targets
        target, accepted = QInputDialog.getText(
            self._parent, sender.title, f"Send {sender.sends} to HOST:PORT", QLineEdit.EchoMode.Normal, targets[name]
        )
        if accepted:
            self._controller.change(targets=targets | {name: target.strip()})
            if name in self._controller.state.sending:
                self._controller.send(name, True)

    def record(self, start: bool) -> None:
        self._controller.session.record(Path(self._controller.preferences.folder) if start else None)

    def take_snapshot(self) -> None:
        if snapshot := self._controller.snapshot:
            preferences, picture = self._controller.preferences, snapshot.picture
            if snapshot.lane:
                picture = overlaid(picture, snapshot.lane.result, frozenset(preferences.layers))
            path = Path(preferences.folder, f"{free_stem(Path(preferences.folder), 'snapshot')}.png")
            write_atomically(path, cv2.imencode(".png", picture)[1].tobytes())
            self._controller.notify(f"Saved {path}")

    def export(self) -> None:
        controller = self._controller
        dialog, address = ExportDialog(self._parent, controller.preferences.folder), controller.address
        accepted, (formats, folder) = dialog.exec(), dialog.chosen()
        dialog.deleteLater()
        if not (accepted and address):
            return
        job = Job(address, address.stem, folder, controller.preferences.settings, controller.model, formats)
        job = replace(job, follow=controller.snapshot.followed if controller.snapshot else None)
        endings = [*(FORMATS[name].ending_for(controller.state.still) for name in formats), record.ENDING]
        if taken := [job.stem + ending for ending in endings if (folder / (job.stem + ending)).exists()]:
            if not self.confirm(f"Replace {', '.join(taken)}?"):
                return
            job = replace(job, overwrite=True)
        self.exporter.start(job)

    def may_drop_model(self) -> bool:
        return not self._controller.unsaved or self.confirm("The personal model has not been saved. Forget it?")

    def load_personal(self) -> None:
        near = self._controller.preferences.folder
        path = QFileDialog.getOpenFileName(self._parent, "Load a model", near, MODEL_FILES)[0]
        if path and self.may_drop_model():
            self._controller.use_model(check_trackable(load_model(path)), unsaved=False)

    def save_personal(self) -> None:
        path = QFileDialog.getSaveFileName(self._parent, "Save the personal model", "personal.npz", MODEL_FILES)[0]
        if path and self._controller.model:
            save_model(self._controller.model, path)
            self._controller.unsaved = False
            self._controller.notify(f"Saved {path}")

    def forget_personal(self) -> None:
        if self.may_drop_model():
            self._controller.use_model(None, unsaved=False)
