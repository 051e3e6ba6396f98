"""Small parts that several views share."""

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QFont, QPainter, QPixmap, QPixmapCache
from PySide6.QtWidgets import QAbstractButton, QCheckBox, QFrame, QHBoxLayout, QLabel, QPushButton, QScrollArea, QWidget

from tracker.gui.theme import Role
from tracker.outputs.marks import colour_of

Align = Qt.AlignmentFlag
ERROR, WARNING, NEWS = ("#b3261e", "white"), ("#f6d98a", "black"), ("#bfe0f5", "black")  # of a strip, and its text


def resized(font: QFont, factor: float, bold: bool = False) -> QFont:
    font = QFont(font)
    font.setPointSizeF(font.pointSizeF() * factor)
    font.setBold(bold)
    return font


def plain_label(text: str = "", wrap: bool = False, size: float = 1.0, bold: bool = False) -> QLabel:
    """File names and error messages must never be taken for HTML."""
    label = QLabel(text, wordWrap=wrap)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setFont(resized(label.font(), size, bold))
    return label


def hint(text: str = "", wrap: bool = True) -> QLabel:
    """A sentence that explains what is beside it."""
    return plain_label(text, wrap, size=0.88)


def check_box(text: str = "") -> QCheckBox:
    """An empty box would hardly show in a dark palette."""
    return QCheckBox(text, styleSheet="::indicator:unchecked { border: 1px solid gray; background: palette(base) }")


def bound[Button: QAbstractButton](button: Button, action: QAction) -> Button:
    """A push button or a check box that stands for an action."""

    def follow() -> None:
        button.setEnabled(action.isEnabled())
        button.setChecked(action.isChecked())

    button.setText(button.text() or action.iconText())
    button.setToolTip(action.toolTip())
    button.clicked.connect(action.trigger)
    for signal in (button.clicked, action.changed):
        signal.connect(follow)
    follow()
    return button


def scrolled(widget: QWidget, background: Role = Role.Window) -> QScrollArea:
    """Up and down only."""
    area = QScrollArea(widgetResizable=True, frameShape=QFrame.Shape.NoFrame, focusPolicy=Qt.FocusPolicy.TabFocus)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setBackgroundRole(background)
    area.setWidget(widget)
    return area


def paint_tag(painter: QPainter, corner: QPointF, person: int, text: str) -> QRectF:
    """A plate of a person's colour, from its top left."""
    pixmap = plate(painter, text, colour_of(person), "black")
    painter.drawPixmap(corner.toPoint(), pixmap)
    return QRectF(corner, pixmap.deviceIndependentSize())


def plate(on: QPainter, text: str, colour: tuple[int, ...], ink: str, width: int = 9999) -> QPixmap:
    """Text on a rounded plate, wrapped to a width. It is kept, since laying text out on every frame is slow."""
    pixmap, font, ratio, flags = QPixmap(), on.font(), on.device().devicePixelRatioF(), Qt.TextFlag.TextWordWrap
    if not QPixmapCache.find(key := repr((text, colour, ink, width, font.key(), ratio)), pixmap):
        box = on.boundingRect(QRect(5, 1, width - 10, 9999), flags, text).adjusted(0, 0, 1, 0)
        size = box.size() + QSize(9, 1)
        pixmap = QPixmap(size * ratio)
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(*colour))
            painter.drawRoundedRect(QRectF(QPointF(), size), 4, 4)
            painter.setPen(QColor(ink))
            painter.setFont(font)
            painter.drawText(box, flags, text)
        QPixmapCache.insert(key, pixmap)
    return pixmap


class Strip(QFrame):
    """A message across the window, with a button for what to do about it. It is hidden while it has no text."""

    def __init__(self, colours: tuple[str, str], answer: str) -> None:
        super().__init__(objectName="strip", visible=False)
        self.setStyleSheet("#strip {{ background: {} }} QLabel {{ color: {} }}".format(*colours))
        self._label, self.button, row = plain_label(wrap=True), QPushButton(answer), QHBoxLayout(self)
        row.setContentsMargins(8, 2, 4, 2)
        row.addWidget(self._label, 1)
        row.addWidget(self.button)

    def text(self) -> str:
        return self._label.text()

    def say(self, text: str = "") -> None:
        self._label.setText(text)
        self.setVisible(bool(text))
