"""The face itself: its 3D head, where it points and looks, its blinks, and its blendshapes."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QAction, QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QLabel, QSizePolicy, QToolButton, QVBoxLayout, QWidget

from tracker.core.results import Face
from tracker.gui import theme
from tracker.gui.bars import Bars
from tracker.gui.widgets import Align, hint, paint_tag, plain_label, resized, scrolled
from tracker.gui.words import ABSENT, degrees
from tracker.outputs.bust import bust
from tracker.pipeline.attendance import Stay

HEAD_SHARE, HEAD_SIDE = 0.36, 260  # of the panel's height, and its most in pixels
MOST_DRAWN = 360  # screen pixels a side; on a denser screen the head is enlarged from these
READINGS = {
    "yaw": "How far the head is turned: above 0 to the person's right",
    "pitch": "How far the head nods: above 0 down",
    "roll": "How far the head tilts: above 0 to the person's left",
    "gaze across": "Where the eyes point, from the camera's axis: above 0 to the person's left",
    "gaze down": "Where the eyes point, from the camera's axis: above 0 down",
    "blinks": "This person's blinks in all the frames tracked, and their rate while the eyes could be seen",
}


class HeadView(QWidget):
    def __init__(self) -> None:
        super().__init__(accessibleName="3D head", toolTip="The dense head, with this person's pose and expression")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.face: Face | None = None
        self.absence, self._mirror, self._solid = "", False, False

    def show_face(self, face: Face | None, absence: str, mirror: bool, solid: bool) -> None:
        """`absence` is said while there is no face. Unless it is `solid`, the head is left out."""
        before = self.face and self.face.id, self.absence, self._solid
        self.face, self.absence, self._mirror, self._solid = face, absence, mirror, solid
        if (face and solid) or before != (face and face.id, absence, solid):
            self.update()

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            if not (face := self.face):
                painter.setPen(theme.quiet())
                place = Align.AlignCenter if self._solid else Align.AlignVCenter
                painter.drawText(self.rect().adjusted(6, 0, -6, 0), place, self.absence)
                return
            if self._solid:
                side = min(self.width(), self.height())
                pixels = bust(face, min(round(side * self.devicePixelRatioF()), MOST_DRAWN), self._mirror)
                image = QImage(pixels.data, *pixels.shape[:2], QImage.Format.Format_ARGB32_Premultiplied)
                image.setDevicePixelRatio(len(pixels) / side)
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, len(pixels) == MOST_DRAWN)
                painter.drawImage((self.width() - side) // 2, 0, image)
            painter.setFont(resized(self.font(), 0.9, bold=True))
            paint_tag(painter, QPointF(6, 6), face.id, f"Person {face.id}")


class FacePanel(QWidget):
    def __init__(self, toggle_head: QAction) -> None:
        super().__init__()
        self.head, self.bars, self._solid = HeadView(), Bars(), True
        self.readings = {name: plain_label(size=1.15, bold=True) for name in READINGS}
        self.captions = {name: hint(name, wrap=False) for name in READINGS}
        toggle = QToolButton(styleSheet=theme.BUTTON_STYLE, toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        toggle.setDefaultAction(toggle_head)
        toggle.setFont(resized(self.font(), 0.9))
        column, grid, corner = QVBoxLayout(self), QGridLayout(), QVBoxLayout(self.head)
        corner.setContentsMargins(3, 3, 3, 3)
        corner.addWidget(toggle, 0, Align.AlignRight | Align.AlignBottom)
        grid.setSpacing(0)
        for place, (name, tip) in enumerate(READINGS.items()):
            for row, label in enumerate((self.readings[name], self.captions[name])):
                grid.addWidget(_steady(label, tip), place // 3 * 3 + row, place % 3)
        grid.setRowMinimumHeight(2, 3)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(self.head)
        column.addLayout(grid)
        column.addWidget(scrolled(self.bars, theme.Role.Base), 1)
        self.refresh(None, None)

    def resizeEvent(self, _: QResizeEvent | None) -> None:
        side = min(round(HEAD_SHARE * self.height()), HEAD_SIDE)
        self.head.setFixedHeight(side if self._solid else self.head.sizeHint().height())

    def show_head(self, solid: bool) -> None:
        self._solid = solid
        self.resizeEvent(None)

    def show_face(self, face: Face | None, absence: str, mirror: bool, drawable: bool) -> None:
        self.head.show_face(face, absence, mirror, self._solid and drawable)
        self.bars.show_face(face)

    def refresh(self, face: Face | None, stay: Stay | None) -> None:
        angles = (
            [*map(degrees, (face.pose.ry, face.pose.rx, face.pose.rz, *face.gaze.angles))] if face else [ABSENT] * 5
        )
        blinks, rate = str(stay.blinks) if stay and stay.watched else ABSENT, stay and stay.blink_rate
        for label, text in zip(self.readings.values(), (*angles, blinks), strict=True):
            label.setText(text)
        self.captions["blinks"].setText("blinks" if rate is None else f"blinks, {rate:.0f}/min")


def _steady(label: QLabel, tip: str) -> QLabel:
    """Its text does not move the layout."""
    label.setToolTip(tip)
    label.setStatusTip(tip)
    label.setAlignment(Align.AlignCenter)
    label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return label
