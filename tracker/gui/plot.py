"""A small rolling plot, light enough to run beside the picture."""

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tracker.outputs.marks import BLUE, GREEN, ORANGE, SKY, VERMILION
from tracker.pipeline.history import LENGTH


class Plot(QWidget):
    def __init__(self, title: str, names: list[str], span: tuple[float, float] | None = None) -> None:
        """Without a `span`, it runs from 0 to a little over the usual largest value."""
        super().__init__()
        self.title, self._names, self._span = title, names, span
        self._lines: list[np.ndarray] = []
        self._ticks = np.empty(0, int)
        self.setMinimumSize(160, 54)
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_series(self, series: dict[str, np.ndarray], ticks: str | None = None) -> None:
        """`ticks` names a series that is marked along the bottom where it is 1."""
        self._lines = [series[name] for name in self._names]
        self._ticks = np.flatnonzero(series[ticks] == 1) if ticks else self._ticks
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        palette = self.palette()
        colours = [QColor(*c) for c in (SKY if palette.base().color().lightness() < 128 else BLUE, VERMILION, GREEN)]
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), palette.base())
            text = QRectF(self.rect()).adjusted(4, 1, -4, 0)
            painter.setPen(palette.text().color())
            painter.drawText(text, self.title)
            for name, colour in reversed(list(zip(self._names, colours, strict=False))) if len(self._names) > 1 else ():
                painter.setPen(colour)
                text.setRight(painter.drawText(text, Qt.AlignmentFlag.AlignRight, name).left() - 8)
            area = QRectF(self.rect()).adjusted(2, self.fontMetrics().height() + 2, -2, -6)
            painter.setPen(QPen(QColor(*ORANGE), 2))
            step = area.width() / (LENGTH - 1)
            painter.drawLines(
                [QLineF(x, self.height() - 4, x, self.height()) for x in (area.left() + step * self._ticks).tolist()]
            )
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for values, colour in zip(self._lines, colours, strict=False):
                painter.setPen(QPen(colour, 0))
                self._paint_line(painter, area, values, step)

    def _paint_line(self, painter: QPainter, area: QRectF, values: np.ndarray, step: float) -> None:
        known = np.flatnonzero(~np.isnan(values))
        if not len(known):
            return
        low, high = self._span or (0, 1.3 * np.sort(values[known])[int(0.95 * len(known))] + 1e-6)
        heights = area.bottom() - area.height() * ((values - low) / (high - low)).clip(0, 1)
        for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
            painter.drawPolyline(list(map(QPointF, (area.left() + step * run).tolist(), heights[run].tolist())))
