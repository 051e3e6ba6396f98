"""Play, step and seek, under the picture."""

import math

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QToolButton, QVBoxLayout, QWidget

from tracker.gui.theme import BUTTON_STYLE
from tracker.gui.timeline import PeopleLanes, Timeline
from tracker.gui.widgets import Align, plain_label, scrolled
from tracker.pipeline.attendance import Attendance
from tracker.pipeline.events import Snapshot

SPEEDS = {"0.25×": 0.25, "0.5×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0, "Fastest": math.inf}
LANES_SHARE = 0.11  # of the window's height, past which the people's lanes scroll


class Transport(QWidget):
    speed_chosen = Signal(float)

    def __init__(self, back: QAction, play: QAction, forward: QAction, loop: QAction) -> None:
        super().__init__()
        self.timeline, self.position = Timeline(), plain_label()
        self.lanes = PeopleLanes(self.timeline)
        self.speed = QComboBox(toolTip="Playback speed ([ and ])", accessibleName="Speed")
        self.speed.addItems(list(SPEEDS))
        self.speed.textActivated.connect(lambda text: self.speed_chosen.emit(SPEEDS[text]))
        self.position.setFixedSize(self.fontMetrics().size(0, "00:00.00   00000 / 00000"))
        self.position.setAlignment(Align.AlignCenter)
        buttons = [QToolButton(styleSheet=BUTTON_STYLE, iconSize=QSize(20, 20)) for _ in range(4)]
        for button, action in zip(buttons, (back, play, forward, loop), strict=True):
            button.setDefaultAction(action)
        buttons[3].setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self._area, column, row = scrolled(self.lanes), QVBoxLayout(self), QHBoxLayout()
        self._area.setFixedHeight(self.lanes.row)
        row.setContentsMargins(8, 4, 8, 0)
        row.setSpacing(6)
        for widget in (*buttons[:3], self.timeline, self.position, self.speed, buttons[3]):
            row.addWidget(widget, int(widget is self.timeline))
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(1)
        column.addLayout(row)
        column.addWidget(self._area)

    def show_speed(self, speed: float) -> None:
        self.speed.setCurrentIndex(list(SPEEDS.values()).index(speed))

    def show_position(self, snapshot: Snapshot) -> None:
        length = max(snapshot.length or 0, snapshot.number)
        if not self.timeline.isSliderDown():
            self.timeline.setMaximum(length)
            self.timeline.setValue(snapshot.number)
        minutes, seconds = divmod(snapshot.timestamp, 60)
        self.position.setText(f"{minutes:.0f}:{seconds:05.2f}   {snapshot.number} / {length}")

    def show_attendance(self, attendance: Attendance) -> None:
        self.lanes.show_attendance(attendance)
        rows = min(len(self.lanes.people), round(LANES_SHARE * self.window().height() / self.lanes.row))
        self._area.setFixedHeight(max(rows, 1) * self.lanes.row)
