"""The controls that are always in view."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QLabel, QSlider, QToolBar

from tracker.core.settings import ALGORITHMS
from tracker.gui.preferences import MAX_SLIDER, Preferences


class Toolbar(QToolBar):
    def __init__(self, actions: dict[str, QAction]) -> None:
        super().__init__("Tools", movable=False)
        self.toggleViewAction().setVisible(False)
        self.algorithm = QComboBox(toolTip="The fitting algorithm (keys 1 to 5)", accessibleName="Algorithm")
        self.algorithm.addItems(ALGORITHMS)
        self.downscale = QSlider(Qt.Orientation.Horizontal, maximum=MAX_SLIDER, pageStep=5, accessibleName="Downscale")
        self.downscale.setToolTip(
            "How far the frame is reduced for the fitter (+ and -). Auto follows the face's size."
        )
        self.downscale.setMinimumWidth(70)
        self.downscale.setMaximumWidth(150)
        self._factor = QLabel(indent=6, minimumWidth=self.fontMetrics().horizontalAdvance("Downscale auto") + 12)
        self.addActions([actions[name] for name in ("open", "camera", "record")])
        self.addSeparator()
        for widget in (self.algorithm, self._factor, self.downscale):
            self.addWidget(widget)
        self.addSeparator()
        self.addActions([actions[name] for name in ("keyframes", "compare", "zoom", "details")])

    def show_preferences(self, preferences: Preferences) -> None:
        self._factor.setText(f"Downscale {preferences.downscale or 'auto'}")
        with QSignalBlocker(self.algorithm), QSignalBlocker(self.downscale):
            self.algorithm.setCurrentText(preferences.algorithm)
            self.downscale.setValue(preferences.downscale)
