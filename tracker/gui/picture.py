"""One lane's picture, with its overlay."""

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QWidget

from tracker.core.results import Face
from tracker.gui.theme import STAGE
from tracker.model.geometry import invert, transform
from tracker.outputs.marks import marks
from tracker.pipeline.events import Snapshot
from tracker.pipeline.lanes import LaneView

ZOOM_SPAN = 2.0  # face widths across the view's shorter side
ZOOM_EASE = 0.15  # the share of the way to the face that the zoomed view moves in a frame
WORTH_ENLARGING = 1.2  # a smaller gain in size does not repay the blur and the work
BLOCKY_FROM = 4  # screen pixels a frame pixel, from which they are shown as the squares that they are
INSET_SHARE, PAD = 0.24, 8
Align = Qt.AlignmentFlag


def grey_image(pixels: np.ndarray) -> QImage:
    """Shares the array's memory."""
    return QImage(pixels.data, pixels.shape[1], pixels.shape[0], pixels.strides[0], QImage.Format.Format_Grayscale8)


class Framing:
    """The part of the frame on show: all of it, or the face. Lanes share one, so that they can be compared."""

    def __init__(self) -> None:
        self.mirror = False
        self.window: np.ndarray | None = None  # x, y and side

    def follow(self, face: Face | None, zoom: bool, at_once: bool) -> None:
        if not zoom:
            self.window = None
        elif face:
            low, high = face.points.min(axis=0), face.points.max(axis=0)
            wanted = np.r_[(low + high) / 2, ZOOM_SPAN * (high - low).max()]
            if self.window is None or at_once or np.abs(wanted - self.window).max() > 0.4 * wanted[2]:
                self.window = wanted
            self.window += ZOOM_EASE * (wanted - self.window)

    def crop(self, size: tuple[int, ...], view: tuple[float, float]) -> tuple[int, int, int, int, np.ndarray]:
        """The frame's left, top, right and bottom that a view of this size shows, and the map onto the view."""
        height, width = size[:2]
        if self.window is None:
            x, y, scale = (width - 1) / 2, (height - 1) / 2, min(view[0] / width, view[1] / height)
            scale = 1.0 if 1 < scale < WORTH_ENLARGING else scale
        else:
            x, y, scale = self.window[0], self.window[1], min(view) / self.window[2]
        across = -scale if self.mirror else scale
        left, top = (int(max(centre + 0.5 - side / scale / 2, 0)) for centre, side in zip((x, y), view, strict=True))
        right, bottom = min(int(x + 1.5 + view[0] / scale / 2), width), min(int(y + 1.5 + view[1] / scale / 2), height)
        return (
            left,
            top,
            right,
            bottom,
            np.array([[across, 0, view[0] / 2 - across * x], [0, scale, view[1] / 2 - scale * y]]),
        )


class PictureView(QWidget):
    """Setting a snapshot only asks for a repaint, so bursts collapse."""

    clicked = Signal(float, float)

    def __init__(self, framing: Framing) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Picture")
        self._framing, self.to_view = framing, np.eye(2, 3)
        self._snapshot: Snapshot | None = None
        self._lane: LaneView | None = None
        self._layers: frozenset[str] = frozenset()
        self._buffers: list[np.ndarray | None] = [None] * 3

    def show_lane(self, snapshot: Snapshot, lane: LaneView | None, layers: frozenset[str]) -> None:
        self._snapshot, self._lane, self._layers = snapshot, lane, layers
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._snapshot and event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(
                *transform(invert(self.to_view), np.array([[event.position().x(), event.position().y()]]))[0]
            )

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if not (snapshot := self._snapshot):
                painter.fillRect(self.rect(), STAGE)
                return
            compared = len(snapshot.lanes) > 1  # their captions get a strip of their own, clear of the faces
            self._paint_picture(painter, snapshot.picture, compared * (3 * self.fontMetrics().height() + 2 * PAD))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if lane := self._lane:
                for face in lane.result.faces:
                    self._paint_face(painter, face, snapshot.picture.shape, len(lane.result.faces) > 1)
                if lane.inside and "inset" in self._layers:
                    self._paint_inset(
                        painter, lane.inside.seen, f"{lane.inside.face_width:.0f} px, ÷{lane.inside.factor}"
                    )
            if caption := caption_of(snapshot, lane):
                self._label(painter, caption, Align.AlignLeft | Align.AlignTop)
            if snapshot.recorded is not None:
                minutes, seconds = divmod(int(snapshot.recorded), 60)
                self._label(
                    painter, f"● REC {minutes}:{seconds:02d}", Align.AlignRight | Align.AlignTop, QColor(200, 20, 20)
                )

    def _paint_picture(self, painter: QPainter, picture: np.ndarray, strip: int) -> None:
        """OpenCV scales it to the screen's own pixels, several times faster than Qt would."""
        left, top, right, bottom, self.to_view = self._framing.crop(
            picture.shape, (self.width(), max(self.height() - strip, 1))
        )
        self.to_view[1, 2] += strip
        scale, ratio, covered = self.to_view[1, 1], self.devicePixelRatioF(), QRegion()
        if left < right and top < bottom:
            size = max(round((right - left) * scale * ratio), 1), max(round((bottom - top) * scale * ratio), 1)
            part = self._scaled(picture[top:bottom, left:right], size, blocky=scale >= BLOCKY_FROM)
            image = QImage(part.data, *size, part.strides[0], QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(ratio)
            x = self.to_view[0, 0] * ((right if self._framing.mirror else left) - 0.5) + self.to_view[0, 2]
            corner = QPointF(
                round(x * ratio) / ratio, round((scale * (top - 0.5) + self.to_view[1, 2]) * ratio) / ratio
            )
            covered = QRegion(QRectF(corner, image.deviceIndependentSize()).toRect().adjusted(1, 1, -1, -1))
        for border in QRegion(self.rect()) - covered:  # type: ignore[attr-defined]
            painter.fillRect(border, STAGE)
        if not covered.isEmpty():
            painter.drawImage(corner, image)

    def _scaled(self, part: np.ndarray, size: tuple[int, int], blocky: bool) -> np.ndarray:
        """In Qt's own pixel format. The buffers are kept, since fresh memory costs more than filling it."""
        buffers, enlarged = self._buffers, size[0] > part.shape[1]
        if size[0] < part.shape[1]:
            part = buffers[0] = cv2.resize(part, size, buffers[0])
        part = buffers[1] = cv2.cvtColor(part, cv2.COLOR_BGR2BGRA, buffers[1])
        if self._framing.mirror:
            cv2.flip(part, 1, part)
        if enlarged or len(part) != size[1]:
            interpolation = cv2.INTER_NEAREST_EXACT if blocky else cv2.INTER_LINEAR
            part = buffers[2] = cv2.resize(part, size, buffers[2], interpolation=interpolation)
        return part

    def _paint_face(self, painter: QPainter, face: Face, size: tuple[int, ...], named: bool) -> None:
        unit = min(max(float(np.ptp(face.points[:, 0])) * self.to_view[1, 1] / 220, 0.55), 1.6)
        for mark in marks(face, self._layers):
            # Qt draws a line one pixel thick by a much faster path.
            width = unit * mark.weight if mark.weight > 1 else 0
            painter.setPen(
                QPen(QColor(*mark.colour, 255 if mark.weight >= 1 else 150), width, c=Qt.PenCapStyle.RoundCap)
            )
            for line in mark.lines or []:
                painter.drawPolyline([QPointF(x, y) for x, y in transform(self.to_view, line).tolist()])
            if mark.dots is not None:
                painter.drawPointsNp(*transform(self.to_view, mark.dots).T.copy())
        points = transform(self.to_view, face.points)
        painter.setPen(QColor("white"))
        if named:
            painter.drawText(QPointF(*points.min(axis=0) - (0, 6)), str(face.id))
        if "numbers" in self._layers:
            painter.save()
            font = painter.font()
            font.setPointSizeF(7)
            painter.setFont(font)
            for number, (x, y) in enumerate(points.tolist()):
                painter.drawText(QPointF(x + 3, y - 2), str(number))
            painter.restore()

    def _paint_inset(self, painter: QPainter, seen: np.ndarray, caption: str) -> None:
        seen = np.ascontiguousarray(seen[:, ::-1] if self._framing.mirror else seen)
        scale = INSET_SHARE * min(self.width(), self.height()) / max(seen.shape)
        width, height = round(seen.shape[1] * scale), round(seen.shape[0] * scale)
        bottom = self._label(painter, caption, Align.AlignRight | Align.AlignBottom).top() - 2
        painter.drawImage(QRectF(self.width() - PAD - width, bottom - height, width, height), grey_image(seen))

    def _label(self, painter: QPainter, text: str, corner: Qt.AlignmentFlag, colour: QColor | None = None) -> QRectF:
        flags = corner | Qt.TextFlag.TextWordWrap
        box = painter.boundingRect(QRectF(self.rect()).adjusted(PAD + 5, PAD + 2, -PAD - 5, -PAD - 2), flags, text)
        painter.fillRect(plate := box.adjusted(-5, -2, 5, 2), colour or QColor(0, 0, 0, 170))
        painter.setPen(QColor("white"))
        painter.drawText(box, flags, text)
        return plate


def caption_of(snapshot: Snapshot, lane: LaneView | None) -> str:
    if lane is None:
        return "Getting ready to track. The first run compiles the fitters, which takes up to half a minute."
    faces = lane.result.faces
    if len(snapshot.lanes) == 1:
        return "" if faces else "Looking for a face"
    lines = [f"{lane.result.algorithm}, re-seeds: {lane.reseeds}"]
    lines += [f"{faces[0].fit_ms:.2f} ms, iterations: {faces[0].iterations}" if faces else "no face"]
    lines += [f"{lane.distance:.1f} % from the aligner's full-size result"] if lane.distance is not None else []
    return "\n".join(lines)
