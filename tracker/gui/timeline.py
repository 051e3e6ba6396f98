"""Where a file is, and under that a lane for each person, with their losses and blinks."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSlider, QStyle, QWidget

from tracker.gui import theme
from tracker.gui.widgets import Align, paint_tag, resized
from tracker.gui.words import counted
from tracker.outputs.marks import colour_of
from tracker.pipeline.attendance import BLINK, LOST, UNSEEN, Attendance, Stay

LOSS = QColor(225, 50, 50)


def _marks(marks: bytearray) -> np.ndarray:
    """Of a copy, as another thread may lengthen them."""
    return np.frombuffer(bytes(marks), np.uint8)


class Timeline(QSlider):
    """A click goes straight to its frame. Stretches with no face are marked under the groove."""

    sought = Signal(int)

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal, minimum=1, maximum=1, pageStep=30, accessibleName="Timeline")
        self.setToolTip("Click or drag to seek. Red marks show where nobody was tracked.")
        self.setMinimumHeight(26)
        self.lost: list[tuple[int, int]] = []
        self.actionTriggered.connect(lambda _: self.sought.emit(self.sliderPosition()))

    def groove(self) -> tuple[int, int]:
        """Its left and its width."""
        handle = self.style().pixelMetric(QStyle.PixelMetric.PM_SliderLength)
        return handle // 2, self.width() - handle

    def stretches(self, flags: np.ndarray, first: int = 1) -> list[tuple[int, int]]:
        """The left and width in pixels of each run of flagged frames. However short, none is lost."""
        left, span = self.groove()
        edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)) + first - 1
        xs = (edges * span // self.maximum()).clip(0, span)
        return [(left + start, max(end - start, 2)) for start, end in np.unique(xs.reshape(-1, 2), axis=0).tolist()]

    def drag_to(self, x: float) -> None:
        left, span = self.groove()
        self.setSliderDown(True)
        self.setSliderPosition(QStyle.sliderValueFromPosition(1, self.maximum(), int(x) - left, span))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.drag_to(event.position().x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.drag_to(event.position().x())

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        self.setSliderDown(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self) as painter:
            for left, width in self.lost:
                painter.fillRect(left, self.height() - 4, width, 3, LOSS)


class PeopleLanes(QWidget):
    """They line up with a timeline, and seek as it does."""

    chosen = Signal(int)

    def __init__(self, timeline: Timeline) -> None:
        super().__init__(accessibleName="People")
        self.setToolTip("A lane a person: notches are blinks, and a red line is a loss. Click a name to follow them.")
        self.setFont(resized(self.font(), 0.85))
        self._timeline, self.row = timeline, self.fontMetrics().height() + 4
        self.people: list[tuple[int, Stay]] = []
        self._attendance = Attendance()

    def show_attendance(self, attendance: Attendance) -> None:
        self._attendance, self.people = attendance, sorted(attendance.people.copy().items())
        self._timeline.lost = self._timeline.stretches(_marks(attendance.marks) == LOST)
        self._timeline.update()
        self.setMinimumHeight(self.row * len(self.people))
        self.update()

    def _offset(self) -> int:
        return self.mapFromGlobal(self._timeline.mapToGlobal(QPoint())).x()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        x, place = event.position().x() - self._offset(), int(event.position().y()) // self.row
        if 0 <= x <= self._timeline.width():
            self._timeline.drag_to(x)
        elif place < len(self.people):
            self.chosen.emit(self.people[place][0])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._timeline.isSliderDown():
            self._timeline.drag_to(event.position().x() - self._offset())

    def mouseReleaseEvent(self, _: QMouseEvent) -> None:
        self._timeline.setSliderDown(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        timeline, (left, span), seen = self._timeline, self._timeline.groove(), _marks(self._attendance.marks) != UNSEEN
        with QPainter(self) as painter:
            for place in range(event.rect().top() // self.row, event.rect().bottom() // self.row + 1):
                for person, stay in self.people[place : place + 1]:
                    painter.resetTransform()
                    painter.translate(0, place * self.row)
                    paint_tag(painter, QPointF(8, 1), person, f"Person {person}")
                    painter.translate(self._offset(), 0)
                    painter.fillRect(left, 4, span, self.row - 8, theme.FAINT)
                    self._paint_stay(painter, person, stay, seen)
                    x = left + round((timeline.value() - 0.5) * span / timeline.maximum())
                    painter.fillRect(x, 0, 1, self.row, self.palette().text())

    def _paint_stay(self, painter: QPainter, person: int, stay: Stay, seen: np.ndarray) -> None:
        first, marks, middle = stay.first, _marks(stay.marks), self.row // 2
        seen = seen[first - 1 : first - 1 + len(marks)]
        for flags, top, height, colour in (
            (marks != UNSEEN, 4, self.row - 8, QColor(*colour_of(person))),
            ((marks[: len(seen)] == UNSEEN) & seen, middle - 1, 2, LOSS),
            (marks == BLINK, 4, middle - 2, QColor("black")),
        ):
            for left, width in self._timeline.stretches(flags, first):
                painter.fillRect(left, top, width, height, colour)
        parts = [counted(stay.frames, "frame")] + [counted(stay.blinks, "blink")] * bool(stay.watched)
        painter.setPen(theme.quiet())
        painter.drawText(QRectF(self._timeline.width() + 8, 0, 999, self.row), Align.AlignVCenter, ", ".join(parts))
