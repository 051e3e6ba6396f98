"""The middle of the window: the lanes' pictures, or a message with what to do next."""

import math

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QStackedWidget, QVBoxLayout, QWidget

from tracker.core.settings import ALGORITHMS
from tracker.gui.picture import Framing, PictureView
from tracker.gui.theme import STAGE
from tracker.gui.widgets import bound, plain_label
from tracker.pipeline.events import Snapshot


class Grid(QWidget):
    def __init__(self, framing: Framing) -> None:
        super().__init__()
        self.views = [PictureView(framing) for _ in ALGORITHMS]
        self._count, self._aspect = 0, 1.0
        for view in self.views:
            view.setParent(self)
        self.arrange(1, 4 / 3)

    def arrange(self, count: int, aspect: float) -> None:
        if (count, aspect) != (self._count, self._aspect):
            self._count, self._aspect = count, aspect
            self._lay_out()

    def resizeEvent(self, _: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), STAGE)

    def _lay_out(self) -> None:
        """With the number of columns that makes the pictures largest."""
        count, gap = self._count, 2
        columns = max(
            range(1, count + 1),
            key=lambda n: min(self.width() / n / self._aspect, self.height() / math.ceil(count / n)),
        )
        width, height = (self.width() + gap) // columns, (self.height() + gap) // math.ceil(count / columns)
        for place, view in enumerate(self.views):
            view.setGeometry(place % columns * width, place // columns * height, width - gap, height - gap)
            view.setVisible(place < count)


class Stage(QStackedWidget):
    clicked = Signal(float, float)

    def __init__(self, offers: list[QAction]) -> None:
        super().__init__()
        self.framing = Framing()
        self.grid, self.message = Grid(self.framing), plain_label(wrap=True, size=1.3)
        for view in self.grid.views:
            view.clicked.connect(self.clicked)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._page, row = QWidget(), QHBoxLayout()
        self.buttons = [bound(QPushButton(offer.text()), offer) for offer in offers]
        row.addStretch()
        for button in self.buttons:
            row.addWidget(button)
        row.addStretch()
        column = QVBoxLayout(self._page)
        column.addStretch()
        column.addWidget(self.message)
        column.addSpacing(14)
        column.addLayout(row)
        column.addStretch()
        self.addWidget(self._page)
        self.addWidget(self.grid)
        self.setMinimumSize(320, 200)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def say(self, text: str) -> None:
        self.message.setText(text)
        self.setCurrentWidget(self._page)

    def show_snapshot(self, snapshot: Snapshot, layers: frozenset[str], zoom: bool, paused: bool, note: str) -> None:
        faces = [face for lane in (snapshot.lane, *snapshot.lanes) if lane for face in lane.result.faces]
        self.framing.follow(faces[0] if faces else None, zoom, at_once=paused)
        height, width = snapshot.picture.shape[:2]
        self.grid.arrange(len(snapshot.lanes) or 1, 1.0 if zoom else width / height)
        for view, lane in zip(self.grid.views, snapshot.lanes or [None], strict=False):
            view.show_lane(snapshot, lane, layers, note)
        self.setCurrentWidget(self.grid)
