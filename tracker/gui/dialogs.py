"""Choosing a camera."""

from typing import Any

from PySide6.QtWidgets import QComboBox, QDialog, QDialogButtonBox, QFormLayout, QWidget

from tracker.gui.preferences import Preferences
from tracker.sources.camera import BACKENDS, list_cameras

MODES = [(320, 240, 30), (640, 480, 30), (640, 480, 60), (1280, 720, 30), (1280, 720, 60), (1920, 1080, 30)]
UNLISTED = 4  # indices offered even if the system lists nothing there


class Form(QDialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setMinimumWidth(400)
        self.form = QFormLayout(self)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)


class CameraDialog(Form):
    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        super().__init__(parent, "Choose a camera")
        self._preferences, self._names = preferences, dict[int, str]()
        self.camera, self.backend = (
            QComboBox(),
            QComboBox(toolTip="Try another if the camera is slow to open or stays black"),
        )
        self.mode = QComboBox(toolTip="The camera answers with the nearest mode that it has")
        self._modes = sorted(
            {*MODES, chosen := (preferences.camera_width, preferences.camera_height, preferences.camera_rate)}
        )
        self.mode.addItems([f"{width}×{height}, {rate} fps" for width, height, rate in self._modes])
        self.mode.setCurrentIndex(self._modes.index(chosen))
        self.backend.addItems(list(BACKENDS))
        self.backend.setCurrentText(preferences.camera_backend)
        self.backend.currentTextChanged.connect(self._list)
        self._list(preferences.camera_backend)
        for label, widget in (("&Camera", self.camera), ("&Mode", self.mode), ("&Back end", self.backend)):
            self.form.addRow(label, widget)
        self.form.addRow(self.buttons)

    def _list(self, backend: str) -> None:
        self._names = list_cameras(backend)
        self.camera.clear()
        for index in dict.fromkeys([*sorted(self._names), *range(UNLISTED)]):
            self.camera.addItem(f"{index}: {self._names.get(index, 'not listed')}", index)
        self.camera.setCurrentIndex(max(self.camera.findData(self._preferences.camera), 0))

    def chosen(self) -> dict[str, Any]:
        """The preferences that change."""
        index, (width, height, rate) = self.camera.currentData(), self._modes[self.mode.currentIndex()]
        return {
            "camera": index, "camera_name": self._names.get(index, ""), "camera_width": width, "camera_height": height,
            "camera_rate": rate, "camera_backend": self.backend.currentText(),
        }  # fmt: skip
