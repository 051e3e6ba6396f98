"""One lane's picture, with its overlay."""

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import QStyle, QWidget

from tracker.core.results import Face
from tracker.gui.theme import STAGE
from tracker.gui.widgets import Align, paint_tag, plate, resized
from tracker.gui.words import counted
from tracker.model.geometry import invert, transform
from tracker.outputs.marks import Mark, marks
from tracker.outputs.overlay import draw_net
from tracker.pipeline.events import Snapshot
from tracker.pipeline.lanes import LaneView

ZOOM_SPAN = 2.0  # face widths across the view's shorter side
ZOOM_EASE = 0.15  # the share of the way to the face that the zoomed view moves in a frame
WORTH_ENLARGING = 1.2  # a smaller gain in size does not repay the blur and the work
BLOCKY_FROM = 4  # screen pixels a frame pixel, from which they are shown as the squares that they are
ROUND_FROM = 4.5  # pixels; a smaller dot looks the same as a square, which Qt draws much faster
SHADE, RECORDING = (0, 0, 0, 200), (200, 20, 20)  # behind labels
INSET_SHARE, PAD = 0.24, 8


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
        self.note, self._id_font = "", resized(self.font(), 1.1, bold=True)
        self._buffers: list[np.ndarray | None] = [None] * 3

    def show_lane(self, snapshot: Snapshot, lane: LaneView | None, layers: frozenset[str], note: str) -> None:
        """The `note` is written over the picture."""
        self._snapshot, self._lane, self._layers, self.note = snapshot, lane, layers, note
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
            lane, compared = self._lane, len(snapshot.lanes) > 1
            faces = lane.result.faces if lane else ()
            drawn = [marks(face, self._layers) for face in faces]
            strip = compared * (3 * self.fontMetrics().height() + PAD)  # for the captions, clear of the faces
            self._paint_picture(painter, snapshot.picture, strip, [mark for own in drawn for mark in own])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for face, own in zip(faces, drawn, strict=True):
                self._paint_face(painter, face, own)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            for face in faces if len(faces) > 1 or (self._layers and not compared) else ():
                self._paint_id(painter, face, strip)
            if lane and lane.inside and "inset" in self._layers:
                self._paint_inset(painter, lane.inside.seen, f"{lane.inside.face_width:.0f} px, ÷{lane.inside.factor}")
            if lane and compared:
                self._paint_captions(painter, captions_of(lane), strip)
            elif self.note:
                self._label(painter, self.note, Align.AlignLeft | Align.AlignTop)
            if snapshot.recorded is not None:
                minutes, seconds = divmod(int(snapshot.recorded), 60)
                self._label(painter, f"● REC {minutes}:{seconds:02d}", Align.AlignRight | Align.AlignTop, RECORDING)

    def _paint_picture(self, painter: QPainter, picture: np.ndarray, strip: int, drawn: list[Mark]) -> None:
        """OpenCV scales it to the screen's own pixels, several times faster than Qt would."""
        left, top, right, bottom, self.to_view = self._framing.crop(
            picture.shape, (self.width(), max(self.height() - strip, 1))
        )
        self.to_view[1, 2] += strip
        scale, ratio, covered = self.to_view[1, 1], self.devicePixelRatioF(), QRegion()
        if left < right and top < bottom:
            size = max(round((right - left) * scale * ratio), 1), max(round((bottom - top) * scale * ratio), 1)
            part = self._scaled(picture[top:bottom, left:right], size, blocky=scale >= BLOCKY_FROM)
            x = self.to_view[0, 0] * ((right if self._framing.mirror else left) - 0.5) + self.to_view[0, 2]
            corner = QPointF(
                round(x * ratio) / ratio, round((scale * (top - 0.5) + self.to_view[1, 2]) * ratio) / ratio
            )
            for mark in drawn:
                if mark.net is not None:  # OpenCV draws thousands of lines at once
                    to_part = ratio * self.to_view - ratio * np.array([[0, 0, corner.x()], [0, 0, corner.y()]])
                    draw_net(part, to_part - (0, 0, 0.5), mark.net, mark.colour)
            image = QImage(part.data, *size, part.strides[0], QImage.Format.Format_RGB32)
            image.setDevicePixelRatio(ratio)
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

    def _paint_face(self, painter: QPainter, face: Face, drawn: list[Mark]) -> None:
        unit = min(max(face.box[2] * self.to_view[1, 1] / 220, 0.55), 1.6)
        for mark in drawn:
            # Qt draws a line one pixel thick by a much faster path.
            width = unit * mark.weight if mark.weight > 1 and not mark.hollow else 0
            painter.setPen(QPen(QColor(*mark.colour), width, c=Qt.PenCapStyle.RoundCap))
            for line in mark.lines or []:
                painter.drawPolyline([QPointF(x, y) for x, y in transform(self.to_view, line).tolist()])
            if mark.dots is not None and mark.hollow:
                for x, y in transform(self.to_view, mark.dots).tolist():
                    painter.drawEllipse(QPointF(x, y), *[unit * mark.weight / 2] * 2)
            elif mark.dots is not None:
                if width < ROUND_FROM:
                    painter.setPen(QPen(QColor(*mark.colour), 0.8 * width))
                painter.drawPointsNp(*transform(self.to_view, mark.dots).T.copy())
        if "numbers" in self._layers:
            painter.setPen(QColor("white"))
            painter.setFont(resized(self.font(), 0.75))
            for number, (x, y) in enumerate(transform(self.to_view, face.points).tolist()):
                painter.drawText(QPointF(x + 3, y - 2), str(number))
            painter.setFont(self.font())

    def _paint_id(self, painter: QPainter, face: Face, strip: int) -> None:
        """Above the face, and inside the view while any of the face is."""
        xs, ys = transform(self.to_view, face.points).T.tolist()
        left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
        if right > 0 and left < self.width() and bottom > strip and top < self.height():
            painter.setFont(self._id_font)
            above = top - 0.25 * (bottom - top) - painter.fontMetrics().height() - 2
            paint_tag(painter, QPointF(max(left, 0), max(above, strip)), face.id, str(face.id))
            painter.setFont(self.font())

    def _paint_captions(self, painter: QPainter, captions: list[str], strip: int) -> None:
        painter.fillRect(0, 0, self.width(), strip, STAGE)
        painter.setPen(QColor("white"))
        for place, text in enumerate(captions):
            painter.setFont(resized(self.font(), 0.9 if place else 1, bold=not place))
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width() - PAD)
            painter.drawText(PAD // 2, (place + 1) * self.fontMetrics().height(), text)
        painter.setFont(self.font())

    def _paint_inset(self, painter: QPainter, seen: np.ndarray, caption: str) -> None:
        seen = np.ascontiguousarray(seen[:, ::-1] if self._framing.mirror else seen)
        scale = INSET_SHARE * min(self.width(), self.height()) / max(seen.shape)
        width, height = round(seen.shape[1] * scale), round(seen.shape[0] * scale)
        bottom = self._label(painter, caption, Align.AlignRight | Align.AlignBottom).top() - 2
        image = grey_image(seen).convertToFormat(QImage.Format.Format_RGB32)  # which Qt enlarges much faster
        painter.drawImage(QRectF(self.width() - PAD - width, bottom - height, width, height), image)

    def _label(self, painter: QPainter, text: str, corner: Qt.AlignmentFlag, colour: tuple[int, ...] = SHADE) -> QRect:
        pixmap, room = plate(painter, text, colour, "white", self.width() - 2 * PAD), self.rect()
        size = pixmap.deviceIndependentSize().toSize()
        box = QStyle.alignedRect(Qt.LayoutDirection.LeftToRight, corner, size, room.adjusted(PAD, PAD, -PAD, -PAD))
        painter.drawPixmap(box.topLeft(), pixmap)
        return box


def captions_of(lane: LaneView) -> list[str]:
    """In Compare. Each is short enough for a third of a small window."""
    name, reseeds = lane.result.algorithm, counted(lane.reseeds, "re-seed")
    if not (faces := lane.result.faces):
        return [f"{name}  no face", reseeds]
    distance = [f"{lane.distance:.1f} % from the aligner"] if lane.distance is not None else []
    return [f"{name}  {faces[0].fit_ms:.2f} ms", f"{counted(faces[0].iterations, 'iteration')}, {reseeds}", *distance]
