"""A bar for each blendshape, grouped by the part of the face."""

import math
import re
from collections.abc import Iterator

from PySide6.QtCore import QEvent, QRect, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QToolTip, QWidget

from tracker.core.blendshapes import BLENDSHAPES, PLACES
from tracker.core.results import Face
from tracker.gui import theme
from tracker.gui.widgets import Align, resized
from tracker.gui.words import ABSENT, number
from tracker.outputs.marks import colour_of

PARTS = {"Eyes": ("eye",), "Brows": ("brow",), "Jaw": ("jaw",), "Mouth": ("mouth",), "Cheeks, nose": ("cheek", "nose")}
FIRST = ("blink", "open", "smile")  # in their groups, as what people try first
PAD, GAP = 8, 6


def _rows() -> Iterator[tuple[str, list[str]]]:
    """A heading, with no names; or a label with its one name, or its left and its right."""
    for heading, starts in PARTS.items():
        rows: dict[str, list[str]] = {}
        for name in (name for name in BLENDSHAPES if name.startswith(starts)):
            words = re.sub("([A-Z])", r" \1", re.sub("(Left|Right)$", "", name)).lower().split()
            rows.setdefault(" ".join(words[len(starts) == 1 :]) or "to the side", []).append(name)
        yield from [(heading, [])] * bool(rows)
        yield from sorted(rows.items(), key=lambda row: row[0] not in FIRST)


class Bars(QWidget):
    """All but the bars' lengths is drawn once."""

    def __init__(self) -> None:
        super().__init__(accessibleName="Blendshapes")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFont(resized(self.font(), 0.9))
        self._rows, self._line = list(_rows()), self.fontMetrics().height() + 1
        self._left = max(self.fontMetrics().horizontalAdvance(label) for label, _ in self._rows) + 3 * PAD
        self.setMinimumHeight(len(self._rows) * self._line + len(PARTS) * GAP + PAD)
        self.boxes: dict[str, tuple[int, int, int, int]] = {}  # left, top, width and height, by the blendshape's name
        self._face: Face | None = None
        self._background: QPixmap | None = None

    def show_face(self, face: Face | None) -> None:
        if face or self._face:
            self._face = face
            self.update(self.rect().adjusted(self._left, 0, 0, 0))

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._background = None

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange:
            self._background = None
        elif isinstance(event, QHelpEvent):
            names = [
                name for name, box in self.boxes.items() if QRect(*box).adjusted(0, -3, 0, 3).contains(event.pos())
            ]
            tips = [f"{name} {number(self._face.blendshapes[name], '{:.2f}') if self._face else ''}" for name in names]
            QToolTip.showText(
                event.globalPos(), tips[0] if tips else "From 0 to 1. Left and right are the person's own."
            )
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._background = self._background or self._drawn_background()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._background)
            if not (face := self._face):
                return
            colour, bottom = QColor(*colour_of(face.id)), event.rect().bottom()
            values = face.blendshapes.array.clip(0, 1).tolist()
            painter.setPen(theme.quiet())
            for name, (x, y, width, height) in self.boxes.items():
                if y > bottom:
                    break
                if math.isnan(value := values[PLACES[name]]):
                    painter.fillRect(x, y, width, height, self.palette().base())
                    painter.drawText(x, y - 4, width, height + 8, Align.AlignCenter, ABSENT)
                elif length := round(width * value):
                    painter.fillRect(x, y, length, height, colour)

    def _drawn_background(self) -> QPixmap:
        pixmap, y, line = QPixmap(self.size() * self.devicePixelRatioF()), 0, self._line
        pixmap.setDevicePixelRatio(self.devicePixelRatioF())
        pixmap.fill(self.palette().base().color())
        with QPainter(pixmap) as painter:
            for label, names in self._rows:
                y += 0 if names else GAP
                painter.setFont(resized(self.font(), 1, bold=not names))
                painter.setPen(self.palette().text().color())
                painter.drawText(QRect(PAD + 6 * bool(names), y, self.width(), line), Align.AlignVCenter, label)
                width = (self.width() - self._left - PAD + GAP) // (len(names) or 2)
                painter.setFont(self.font())
                painter.setPen(theme.quiet())
                for place, name in enumerate(names or ("left", "right")):
                    box = QRect(self._left + place * width, y + 3, width - GAP, line - 6)
                    if names:
                        self.boxes[name] = box.x(), box.y(), box.width(), box.height()
                        painter.fillRect(box, theme.FAINT)
                    else:
                        painter.drawText(box.adjusted(0, -3, 0, 3), Align.AlignCenter, name)
                y += line
        return pixmap
