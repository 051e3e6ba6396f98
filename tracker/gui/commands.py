"""What the menus' commands do when they need a dialog or a file."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QInputDialog, QLineEdit, QMessageBox

from tracker import limits
from tracker.errors import SourceError
from tracker.files import write_atomically
from tracker.gui.dialogs import CameraDialog, ExportDialog
from tracker.gui.events import Notice
from tracker.gui.preferences import Preferences
from tracker.gui.recorder import free_stem
from tracker.model.file import load_model, save_model
from tracker.outputs.formats import FORMATS
from tracker.outputs.movie import overlaid
from tracker.pipeline.job import Job
from tracker.sources.address import Address
from tracker.tracking.tracker import check_trackable

if TYPE_CHECKING:
    from tracker.gui.window import Window

MODEL_FILES = "raftrack models (*.npz);;All files (*)"
Button = QMessageBox.StandardButton


def confirm(window: "Window", question: str) -> bool:
    box = QMessageBox(QMessageBox.Icon.Question, "raftrack", question, Button.Yes | Button.Cancel, window)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box.exec() == Button.Yes


def open_file(window: "Window") -> None:
    near = str(Path(window.preferences.recent[0]).parent) if window.preferences.recent else ""
    if path := QFileDialog.getOpenFileName(window, "Open a video or an image", near)[0]:
        window.open_source(path)


def open_folder(window: "Window") -> None:
    if path := QFileDialog.getExistingDirectory(window, "Open a folder of frames"):
        window.open_source(path)


def open_stream(window: "Window") -> None:
    url, accepted = QInputDialog.getText(window, "Open a stream", "Address, such as rtsp://host/path. It is not saved.")
    if accepted and not Address.parse(url.strip()).url:
        raise SourceError("a stream's address starts with its protocol, such as rtsp:// or http://")
    if accepted:
        window.open_source(url.strip())


def choose_camera(window: "Window") -> None:
    dialog = CameraDialog(window, window.preferences)
    if dialog.exec():
        window.apply(dialog.chosen())
        window.open_source(f"camera:{window.preferences.camera}")
    dialog.deleteLater()


def choose_folder(window: "Window") -> None:
    if folder := QFileDialog.getExistingDirectory(
        window, "Save recordings and snapshots in", window.preferences.folder
    ):
        window.change(folder=folder)


def choose_faces(window: "Window") -> None:
    count, accepted = QInputDialog.getInt(
        window, "Faces", "Follow at most", window.preferences.max_faces, 1, limits.MAX_FACES
    )
    if accepted:
        window.change(max_faces=count)


def choose_opentrack(window: "Window") -> None:
    target, accepted = QInputDialog.getText(
        window, "opentrack", "Send head pose to HOST:PORT", QLineEdit.EchoMode.Normal, window.preferences.opentrack
    )
    if accepted:
        window.change(opentrack=target.strip())
        if window.state.sending:
            send_pose(window, True)


def send_pose(window: "Window", send: bool) -> None:
    target = window.preferences.opentrack if send else None
    window.engine.with_sinks(lambda sinks: sinks.send(target))


def record(window: "Window", start: bool) -> None:
    folder = Path(window.preferences.folder) if start else None
    window.engine.with_sinks(lambda sinks: sinks.record(folder))


def take_snapshot(window: "Window") -> None:
    if snapshot := window.snapshot:
        folder, lane = Path(window.preferences.folder), snapshot.lane
        picture = (
            overlaid(snapshot.picture, lane.result, frozenset(window.preferences.layers)) if lane else snapshot.picture
        )
        path = folder / f"{free_stem(folder, 'snapshot')}.png"
        write_atomically(path, cv2.imencode(".png", picture)[1].tobytes())
        window.notify(Notice(f"Saved {path}"))


def export(window: "Window") -> None:
    dialog, address = ExportDialog(window, window.preferences.folder), window.address
    accepted, (formats, folder) = dialog.exec(), dialog.chosen()
    dialog.deleteLater()
    if not (accepted and address):
        return
    job = Job(address, address.stem, folder, window.preferences.settings, window.model, formats)
    if taken := [name for kind in formats if (folder / (name := job.stem + FORMATS[kind].ending)).exists()]:
        if not confirm(window, f"Replace {', '.join(taken)}?"):
            return
        job = replace(job, overwrite=True)
    window.export.start(job)
    window.menus.refresh()


def may_drop_model(window: "Window") -> bool:
    return not window.unsaved or confirm(window, "The personal model has not been saved. Forget it?")


def load_personal(window: "Window") -> None:
    if (
        path := QFileDialog.getOpenFileName(window, "Load a model", window.preferences.folder, MODEL_FILES)[0]
    ) and may_drop_model(window):
        window.use_model(check_trackable(load_model(path)), unsaved=False)


def save_personal(window: "Window") -> None:
    if window.model and (
        path := QFileDialog.getSaveFileName(window, "Save the personal model", "personal.npz", MODEL_FILES)[0]
    ):
        save_model(window.model, path)
        window.unsaved = False
        window.notify(Notice(f"Saved {path}"))


def forget_personal(window: "Window") -> None:
    if may_drop_model(window):
        window.use_model(None, unsaved=False)


def restore_defaults(window: "Window") -> None:
    window.comparing = False
    window.transport.speed.setCurrentText("1×")
    window.apply(Preferences(recent=window.preferences.recent))
    window.notify(Notice("The default settings are back"))
