"""Driving the window as a user would."""

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QMessageBox

from tracker.gui.export_dialog import ExportDialog

WAIT = 20_000
Button = QMessageBox.StandardButton


def shown(view):
    """A widget's pixels, in RGB."""
    image = view.grab().toImage()
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., 2::-1].astype(int)


def painted(view, colour):
    """Where a widget has this colour."""
    return np.abs(shown(view) - colour).max(axis=2) < 6


class User:
    def __init__(self, qtbot, window, monkeypatch):
        self._qtbot, self._window, self._controller, self._patch = qtbot, window, window.controller, monkeypatch.setattr

    def until(self, condition):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=WAIT)

    def face(self):
        return self._controller.snapshot and self._controller.snapshot.face

    def press(self, *keys):
        for key in keys:
            self._qtbot.keySequence(self._window, key)

    def click(self, widget, x=8, y=8):
        assert widget.isVisible()
        self._qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=QPoint(int(x), int(y)))

    def choose(self, name):
        assert self._window.menus.named[name].isEnabled()
        self._window.menus.named[name].trigger()

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        how = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        self._window.dropEvent(QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, *how))

    def answer(self, button):
        """To every question from now on, which must offer that answer."""
        self._patch(QMessageBox, "exec", lambda box: box.standardButton(box.button(button)))

    def in_export(self, act=lambda _: None):
        """What to do in the Export dialog, before accepting it."""
        self._patch(ExportDialog, "exec", lambda dialog: (act(dialog), 1)[1])

    def paused_on(self, path, number=1):
        self._controller.open_source(str(path))
        self._controller.session.play(False)
        self.seek(number)

    def seek(self, number):
        self._controller.session.seek(number)
        self._stopped_at(number)

    def play_through(self, path, frames):
        self._controller.set_speed(np.inf)
        self._controller.open_source(str(path))
        self._stopped_at(frames)

    def _stopped_at(self, number):
        controller = self._controller
        self.until(
            lambda: (now := controller.snapshot) and now.lanes and now.number == number and not controller.state.playing
        )

    def on_camera(self):
        self._controller.open_source(None)
        self.until(self.face)
