"""A small rolling plot with its scales, light enough to run beside the picture."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from tracker.gui import theme
from tracker.gui.widgets import Align, paint_tag, resized
from tracker.gui.words import number
from tracker.outputs.marks import GREY, ORANGE, PEOPLE, colour_of
from tracker.pipeline.history import SPAN

MILLISECONDS = [step * 10.0**power for power in range(-1, 5) for step in (1, 2, 5)]
DEGREES = (15, 30, 45, 90, 180)
USUAL, ROOM = 0.8, 1.3  # a scale from 0 holds this share of the values, with this much room: peaks would flatten them


class Plot(QWidget):
    """Of one person, over the last few seconds. The first line has their colour."""

    def __init__(
        self, title: str, names: list[str], tops: Sequence[float] = (1,), unit: str = "", signed: bool = False
    ) -> None:
        """The scale runs to the least of `tops` that holds the values, from 0 or, if it is `signed`, as far below."""
        super().__init__(accessibleName=title)
        self.title, self._names, self._tops, self._unit, self._signed = title, names, tops, unit, signed
        self.top, self.tagged, self.ticks = tops[0], False, ""  # `ticks` names a series that is marked where it is 1
        self._series: dict[str, np.ndarray] = {}
        self._person: int | None = None
        self.setFont(resized(self.font(), 0.85))
        self.setMinimumSize(160, 4 * self.fontMetrics().height() + 12)

    def show_series(self, series: dict[str, np.ndarray], person: int | None) -> None:
        if not (len(series["time"]) or len(self._series.get("time", ()))):
            return
        self._series, self._person = series, person if len(series["time"]) else None
        sizes = np.abs(np.concatenate([series[name] for name in self._names]))
        if len(sizes := np.sort(sizes[~np.isnan(sizes)])):
            needed = sizes[-1] if self._signed else ROOM * sizes[int(USUAL * len(sizes))]
            self.top = next((top for top in self._tops if top >= needed), self._tops[-1])
        self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        own = colour_of(self._person or 0)
        others = [colour for colour in PEOPLE[:3] if colour != own] if len(self._names) > 2 else []
        colours = [theme.ink(colour) for colour in (own, *others, GREY)]
        line = self.fontMetrics().height()
        area = QRectF(self.rect()).adjusted(
            self.fontMetrics().horizontalAdvance("0.5 ms") + 9, 1.5 * line + 3, -6, -line
        )
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            self._paint_heading(painter, colours)
            self._paint_scales(painter, area)
            if not self._series:
                return
            xs = area.right() + self._series["time"] * area.width() / SPAN
            painter.setPen(QPen(QColor(*ORANGE), 1))
            ticks = xs[self._series[self.ticks] == 1].tolist() if self.ticks else []
            painter.drawLines([QLineF(x, area.bottom() - 3, x, area.bottom()) for x in ticks])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for name, colour in reversed(list(zip(self._names, colours, strict=False))):
                shares = (self._series[name] / self.top + self._signed) / (1 + self._signed)
                ys, known = area.bottom() - area.height() * shares.clip(0, 1), np.flatnonzero(~np.isnan(shares))
                painter.setPen(QPen(colour, 0))
                for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
                    painter.drawPolyline(list(map(QPointF, xs[run].tolist(), ys[run].tolist(), strict=True)))

    def _paint_heading(self, painter: QPainter, colours: list[QColor]) -> None:
        text = QRectF(self.rect()).adjusted(5, 2, -6, 0)
        if self.tagged and self._person is not None:
            text.setLeft(paint_tag(painter, text.topLeft(), self._person, str(self._person)).right() + 5)
        legend = list(zip(self._names, colours, strict=False)) if len(self._names) > 1 else []
        for name, colour in reversed(legend + [(self.ticks, theme.ink(ORANGE))] * bool(self.ticks)):
            painter.setPen(colour)
            text.setRight(painter.drawText(text, Align.AlignRight, name).left() - 8)
        painter.setPen(self.palette().text().color())
        painter.drawText(text, Align.AlignLeft, self.title)

    def _paint_scales(self, painter: QPainter, area: QRectF) -> None:
        line, low = self.fontMetrics().height(), -self.top if self._signed else 0
        painter.setPen(theme.quiet())
        for share in (0, 0.5, 1) if area.height() > 2.5 * line else (0, 1):
            y, value = round(area.bottom() - share * area.height()), low + share * (self.top - low)
            painter.fillRect(QRectF(area.left(), y, area.width(), 1), theme.FAINT)
            label = number(value, "{:g}" + self._unit)
            painter.drawText(QRectF(0, y - line / 2, area.left() - 4, line), Align.AlignRight, label)
        below = QRectF(area.left(), area.bottom(), area.width(), line)
        for text, side in (
            (f"−{SPAN:g} s", Align.AlignLeft), (f"−{SPAN / 2:g} s", Align.AlignHCenter), ("now", Align.AlignRight),
        ):  # fmt: skip
            painter.drawText(below, side, text)
