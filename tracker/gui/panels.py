"""The read-outs: fit time under the picture, the details beside it, and the calibration guide."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QGridLayout, QHBoxLayout, QProgressBar, QPushButton, QVBoxLayout, QWidget

from tracker.appearance.inside import Inside
from tracker.gui.picture import grey_image
from tracker.gui.plot import Plot
from tracker.gui.stage import plain_label
from tracker.pipeline.calibration import STEPS
from tracker.pipeline.lanes import LaneView


def _enlarge(widget: QWidget, factor: float) -> None:
    font = widget.font()
    font.setPointSizeF(font.pointSizeF() * factor)
    widget.setFont(font)


class Readout(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.fit, self.rate = plain_label(), plain_label()
        self.fit.setToolTip("The time that the fitter took on this frame")
        self.rate.setToolTip("Frames a second, as they arrive. Cameras slow down in dim light, whatever the fit time.")
        self.plot = Plot("Fit time", ["fit_ms"])
        self.plot.setToolTip("Fit time over the last 240 frames. Orange ticks mark keyframes.")
        _enlarge(self.fit, 1.5)
        grid = QGridLayout(self)
        grid.setContentsMargins(8, 4, 8, 2)
        grid.setVerticalSpacing(0)
        for row, label in enumerate((self.fit, self.rate)):
            label.setFixedSize(self.fit.fontMetrics().horizontalAdvance("fit 000.00 ms "), label.fontMetrics().height())
            grid.addWidget(label, row, 0)
        grid.addWidget(self.plot, 0, 1, 2, 1)
        grid.setColumnStretch(1, 1)

    def refresh(self, lane: LaneView | None, series: dict[str, np.ndarray], rate: str) -> None:
        self.fit.setText(f"fit {lane.result.faces[0].fit_ms:.2f} ms" if lane and lane.result.faces else "no face")
        self.rate.setText(rate)
        times = np.sort(series["fit_ms"][~np.isnan(series["fit_ms"])])
        spread = (
            f": median {times[len(times) // 2]:.2f} ms, 95th percentile {times[int(0.95 * len(times))]:.2f} ms"
            if len(times)
            else ""
        )
        self.plot.title = f"Fit time{spread}"
        self.plot.show_series(series, ticks="keyframe")


class Pixels(QWidget):
    """A small grey picture, enlarged without smoothing."""

    def __init__(self, tip: str) -> None:
        super().__init__(toolTip=tip)
        self.pixels: np.ndarray | None = None
        self.setMinimumSize(84, 96)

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
        column, grid = QVBoxLayout(self), QGridLayout()
        self.pictures = [Pixels(tip) for _, tip in self.PICTURES]
        for place, ((name, _), picture) in enumerate(zip(self.PICTURES, self.pictures, strict=True)):
            grid.addWidget(picture, 0, place)
            grid.addWidget(plain_label(name), 1, place, Qt.AlignmentFlag.AlignHCenter)
        grid.setRowStretch(0, 1)
        self.learned = QProgressBar(format="Learned %v of %m views", toolTip="Keyframes in this face's personal model")
        self.plots = [
            Plot("Confidence", ["confidence"], (0, 1)),
            Plot("Pose, ±45°", ["yaw", "pitch", "roll"], (-45, 45)),
            Plot("Open", ["right eye", "left eye", "mouth"], (0, 1)),
        ]
        column.addLayout(grid, 1)
        column.addWidget(self.learned)
        for plot in self.plots:
            column.addWidget(plot, 1)

    def show_inside(self, inside: Inside | None, mirror: bool) -> None:
        for widget, pixels in zip(self.pictures, inside[:3] if inside else [None] * 3, strict=True):
            widget.pixels = None if pixels is None else np.ascontiguousarray(pixels[:, ::-1] if mirror else pixels)
            widget.update()
        self.learned.setMaximum(inside.capacity if inside else self.learned.maximum())
        self.learned.setValue(inside.learned if inside else 0)

    def refresh(self, series: dict[str, np.ndarray]) -> None:
        for plot in self.plots:
            plot.show_series(series)


class Guide(QWidget):
    """What to do next for a calibration, and what it has covered."""

    def __init__(self, finish: QAction, cancel: QAction) -> None:
        super().__init__()
        self.instruction = plain_label()
        _enlarge(self.instruction, 1.4)
        self.bars = {name: QProgressBar(format=name, maximum=100, minimumWidth=60) for name in STEPS}
        top, bottom, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        top.addWidget(self.instruction, 1)
        for action in (finish, cancel):
            top.addWidget(button := QPushButton(action.iconText(), toolTip=action.toolTip()))
            button.clicked.connect(action.trigger)
        for bar in self.bars.values():
            bottom.addWidget(bar)
        column.addLayout(top)
        column.addLayout(bottom)

    def show_guide(self, instruction: str, coverage: dict[str, float]) -> None:
        self.instruction.setText(instruction)
        for name, share in coverage.items():
            self.bars[name].setValue(int(100 * share))
            self.bars[name].setFormat(f"{name} ✓" if share >= 1 else name)
