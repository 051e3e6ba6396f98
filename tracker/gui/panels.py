"""The read-outs: fit time under the picture, the details beside it, and the calibration guide."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QProgressBar, QPushButton, QVBoxLayout, QWidget

from tracker.appearance.inside import Inside
from tracker.gui.picture import grey_image
from tracker.gui.plot import DEGREES, MILLISECONDS, Plot
from tracker.gui.widgets import bound, hint, plain_label, scrolled
from tracker.pipeline.calibration import STEPS
from tracker.pipeline.events import Snapshot


class Readout(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.fit, self.whole, self.rate = plain_label(size=1.4, bold=True), plain_label(), plain_label()
        self.plot = Plot("", ["fit", "whole frame"], MILLISECONDS, " ms")
        self.plot.tagged, self.plot.ticks = True, "keyframe"
        self.plot.setAccessibleName("Fit time")
        self.plot.setToolTip("On a keyframe, the aligner network checks the fit and teaches the fitter this face")
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 4, 8, 2)
        grid.setVerticalSpacing(0)
        for row, (label, tip) in enumerate((
            (self.fit, "The time that the fitter took on this face"),
            (self.whole, "All the tracking of this frame: finding, fitting and measuring every face"),
            (self.rate, "Frames a second, as they arrive. Cameras slow down in dim light, whatever the fit time."),
        )):  # fmt: skip
            label.setToolTip(tip)
            label.setFixedSize(self.fontMetrics().horizontalAdvance("whole frame 000.00 ms"), label.sizeHint().height())
            grid.addWidget(label, row, 0)
        grid.addWidget(self.plot, 0, 1, 3, 1)
        grid.setColumnStretch(1, 1)

    def refresh(self, snapshot: Snapshot, series: dict[str, np.ndarray], person: int | None, rate: str) -> None:
        lane, face = snapshot.lane, snapshot.face
        self.fit.setText(f"fit {face.fit_ms:.2f} ms" if face else "no face" if lane else "getting ready")
        self.whole.setText(f"whole frame {lane.result.track_ms:.2f} ms" if lane and face else "")
        self.rate.setText(rate)
        self.plot.title = "Fit time"
        if len(times := np.sort(series["fit"][~np.isnan(series["fit"])])):
            self.plot.title += (
                f": median {times[len(times) // 2]:.2f} ms, 95 % under {times[int(0.95 * len(times))]:.2f}"
            )
        self.plot.show_series(series, person)


class Pixels(QWidget):
    """A small grey picture, enlarged without smoothing."""

    def __init__(self, tip: str) -> None:
        super().__init__(toolTip=tip)
        self.pixels: np.ndarray | None = None
        self.setMinimumSize(64, 72)

    def paintEvent(self, _: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            if self.pixels is not None:
                image = grey_image(self.pixels)
                box = QRectF(0, 0, *image.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio).toTuple())
                box.moveCenter(QRectF(self.rect()).center())
                painter.drawImage(box, image)


class Details(QWidget):
    PICTURES = (
        ("Seen", "The downscaled pixels that the fitter saw"),
        ("Model", "The model's rendering of those pixels"),
        ("Residual", "Their difference, three times as strong; mid-grey is none"),
    )

    def __init__(self) -> None:
        super().__init__()
        self.inside = QWidget()  # all that shows the fit's own pixels
        column, grid = QVBoxLayout(page := QWidget()), QGridLayout(self.inside, verticalSpacing=1)
        self.pictures = [Pixels(tip) for _, tip in self.PICTURES]
        for place, ((name, _), picture) in enumerate(zip(self.PICTURES, self.pictures, strict=True)):
            grid.addWidget(picture, 0, place)
            grid.addWidget(hint(name, wrap=False), 1, place, Qt.AlignmentFlag.AlignHCenter)
        grid.setRowStretch(0, 1)
        self.learned = QProgressBar(toolTip="Keyframes in this face's personal model")
        self.plots = [
            Plot("Confidence", ["confidence"]),
            Plot("Head", ["yaw", "pitch", "roll"], DEGREES, "°", signed=True),
            Plot("Gaze", ["across", "down"], DEGREES, "°", signed=True),
            Plot("Open", ["right eye", "left eye", "mouth"]),
        ]
        self.plots[0].tagged = True
        QVBoxLayout(self).addWidget(scrolled(page))
        for layout in (column, grid, self.layout()):
            layout.setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]
        column.setSpacing(4)
        grid.addWidget(self.learned, 2, 0, 1, len(self.pictures))
        column.addWidget(self.inside, 1)
        for plot in self.plots:
            column.addWidget(plot, 1)

    def show_inside(self, inside: Inside | None, mirror: bool) -> None:
        for widget, pixels in zip(self.pictures, inside[:3] if inside else [None] * 3, strict=True):
            widget.pixels = None if pixels is None else np.ascontiguousarray(pixels[:, ::-1] if mirror else pixels)
            widget.update()
        self.learned.setFormat("Learned %v of %m views" if inside else "No fit to show")
        self.learned.setMaximum(inside.capacity if inside else self.learned.maximum())
        self.learned.setValue(inside.learned if inside else 0)

    def refresh(self, series: dict[str, np.ndarray], person: int | None) -> None:
        for plot in self.plots:
            plot.show_series(series, person)


class Guide(QWidget):
    """What to do next for a calibration, and what it has covered."""

    def __init__(self, finish: QAction, cancel: QAction) -> None:
        super().__init__()
        self.instruction = plain_label(size=1.4)
        self.bars = {name: QProgressBar(format=name, maximum=100, minimumWidth=60) for name in STEPS}
        top, bottom, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.instruction, 1)
        for action in (finish, cancel):
            top.addWidget(bound(QPushButton(), action))
        for bar in self.bars.values():
            bottom.addWidget(bar)
        column.addLayout(top)
        column.addLayout(bottom)

    def show_guide(self, instruction: str, coverage: dict[str, float]) -> None:
        self.instruction.setText(instruction)
        for name, share in coverage.items():
            self.bars[name].setValue(int(100 * share))
            self.bars[name].setFormat(f"{name} ✓" if share >= 1 else name)
