"""Play, step and seek, under the picture."""

import math

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QAction, QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QComboBox, QHBoxLayout, QSlider, QStyle, QToolButton, QWidget

from tracker.gui.stage import plain_label
from tracker.outputs.marks import VERMILION
from tracker.pipeline.events import Snapshot
from tracker.pipeline.history import LOST

SPEEDS = {"0.25×": 0.25, "0.5×": 0.5, "1×": 1.0, "2×": 2.0, "4×": 4.0, "Fastest": math.inf}


class Timeline(QSlider):
    """A click goes straight to its frame. Stretches with no face are marked under the groove."""

    sought = Signal(int)

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal, minimum=1, maximum=1, pageStep=30)
        self.setToolTip("Click or drag to seek. Orange marks show where the face was lost.")
        self.setAccessibleName("Timeline")
        self.setMinimumHeight(26)
        self.marks = bytearray()
        self.actionTriggered.connect(lambda _: self.sought.emit(self.sliderPosition()))

    def _groove(self) -> tuple[int, int]:
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
        return handle // 2, self.width() - handle

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        left, span = self._groove()
        self.setSliderPosition(
            QStyle.sliderValueFromPosition(1, self.maximum(), int(event.position().x()) - left, span)
        )

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        self.setSliderDown(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        left, span = self._groove()
        lost = np.frombuffer(b"\0" + bytes(self.marks) + b"\0", np.uint8) == LOST
        edges = np.flatnonzero(lost[1:] != lost[:-1]) * span // self.maximum()
        with QPainter(self) as painter:
            for start, end in set(zip(edges[::2].tolist(), edges[1::2].tolist(), strict=True)):
                painter.fillRect(QRectF(left + start, self.height() - 4, max(end - start, 2), 4), QColor(*VERMILION))


class Transport(QWidget):
    speed_chosen = Signal(float)

    def __init__(self, back: QAction, play: QAction, forward: QAction, loop: QAction) -> None:
        super().__init__()
        self.timeline, self.position = Timeline(), plain_label()
        self.speed = QComboBox(toolTip="Playback speed ([ and ])", accessibleName="Speed")
        self.speed.addItems(list(SPEEDS))
        self.speed.textActivated.connect(lambda text: self.speed_chosen.emit(SPEEDS[text]))
        self.position.setFixedWidth(self.fontMetrics().horizontalAdvance("00:00.00   00000 / 00000"))
        self.position.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = [QToolButton(autoRaise=True) for _ in range(4)]
        for button, action in zip(buttons, (back, play, forward, loop), strict=True):
            button.setDefaultAction(action)
        buttons[1].setMinimumWidth(self.fontMetrics().horizontalAdvance("Pause") + 20)
        row = QHBoxLayout(self)
        row.setContentsMargins(8, 4, 8, 0)
        for widget in (*buttons[:3], self.timeline, self.position, self.speed, buttons[3]):
            row.addWidget(widget, int(widget is self.timeline))

    def show_speed(self, speed: float) -> None:
        self.speed.setCurrentIndex(list(SPEEDS.values()).index(speed))

    def show_position(self, snapshot: Snapshot, marks: bytearray) -> None:
        length = max(snapshot.length or 0, snapshot.number)
        self.timeline.marks = marks
        if not self.timeline.isSliderDown():
            self.timeline.setMaximum(length)
            self.timeline.setValue(snapshot.number)
        self.timeline.update()
        minutes, seconds = divmod(snapshot.timestamp, 60)
        self.position.setText(f"{minutes:.0f}:{seconds:05.2f}   {snapshot.number} / {length}")
