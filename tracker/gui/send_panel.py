"""The live outputs, and what they share."""

from collections.abc import Callable
from functools import partial
from time import perf_counter

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QAction, QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSlider,
    QVBoxLayout,
    QWidget,
)

from tracker.gui import theme
from tracker.gui.controller import Controller
from tracker.gui.widgets import bound, check_box, hint, plain_label, scrolled
from tracker.gui.words import sentence
from tracker.outputs.live.sender import Sender, Status
from tracker.outputs.marks import GREEN, ORANGE
from tracker.outputs.motion import VMC_SHAPES
from tracker.outputs.registry import SENDERS

POLL_MS = 1000
ADDRESS_TIP = "Where it is sent, as HOST:PORT. 127.0.0.1 is this computer."


class Output:
    """One output's switch, address and sign of life."""

    def __init__(self, controller: Controller, sender: type[Sender], action: QAction) -> None:
        self._controller, self._name, self._purpose = controller, sender.name, f"For {sender.listeners}"
        self.switch, self.life = bound(check_box(sender.title), action), hint(self._purpose)
        self.address = QLineEdit(toolTip=ADDRESS_TIP, statusTip=ADDRESS_TIP, accessibleName=f"{sender.title} address")
        self.address.editingFinished.connect(lambda: controller.aim(sender.name, self.address.text().strip()))
        self.address.returnPressed.connect(self.address.clearFocus)
        self._counted: tuple[int, float] | None = None  # packets, and when

    def show_status(self, status: Status | None) -> None:
        before, self._counted = self._counted, (status.packets, perf_counter()) if status else None
        text, colour = self._purpose, None
        if status and status.error:
            text, colour = f"● {sentence(status.error)}", ORANGE
        elif status and before and (sent := status.packets - before[0]) > 0:
            text, colour = f"● Sending {sent / (perf_counter() - before[1]):.0f} packets a second", GREEN
        elif status:
            text = "○ On, with nothing to send" if before else "○ On"
        if text != self.life.text():
            self.life.setText(text)
            self.life.setStyleSheet(f"color: {theme.ink(colour).name()}" if colour else "")


class SendPanel(QWidget):
    def __init__(self, controller: Controller, actions: dict[str, QAction]) -> None:
        super().__init__()
        self._controller, self._timer = controller, QTimer(self, interval=POLL_MS, timeout=self._poll)
        self.outputs = {name: Output(controller, sender, actions[f"send {name}"]) for name, sender in SENDERS.items()}
        self.smoothing = QSlider(Qt.Orientation.Horizontal, maximum=100, accessibleName="Smoothing")
        self.smoothing.valueChanged.connect(lambda value: controller.change(smoothing=value / 100))
        self.shapes = QComboBox(accessibleName="VMC shapes", minimumContentsLength=12)
        self.shapes.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.shapes.addItems(list(VMC_SHAPES.values()))
        self.shapes.activated.connect(lambda place: controller.change(vmc_shapes=list(VMC_SHAPES)[place]))
        self._amount, self._sending = plain_label(), controller.state.sending
        self._amount.setMinimumWidth(self.fontMetrics().horizontalAdvance("Smoothing 100 %"))
        self._column = QVBoxLayout(page := QWidget())
        self._column.setContentsMargins(4, 4, 6, 4)
        self._column.setSpacing(2)
        self._lay_out(actions)
        QVBoxLayout(self).addWidget(scrolled(page))
        self.layout().setContentsMargins(0, 0, 0, 0)  # type: ignore[union-attr]

    def _lay_out(self, actions: dict[str, QAction]) -> None:
        self._column.addWidget(plain_label("Send the face to", bold=True))
        self._column.addLayout(grid := QGridLayout())
        for place, output in enumerate(self.outputs.values()):
            grid.addWidget(output.switch, 3 * place, 0)
            grid.addWidget(output.address, 3 * place, 1)
            grid.addWidget(output.life, 3 * place + 1, 0, 1, 2)
            grid.setRowMinimumHeight(3 * place + 2, 3)
        row = partial(self._add_action_row, actions)
        row(QPushButton, "recentre")
        row(QPushButton, "rest", "unrest")
        row(check_box, "hidden")
        row(check_box, "mirror_avatar")
        self._add_row("More is steadier, and follows you later.", self._amount, self.smoothing)
        self._add_row("Choose one kind if the avatar moves twice as far.", plain_label("VMC shapes"), self.shapes)
        self._column.addStretch()

    def _add_action_row(self, actions: dict[str, QAction], kind: Callable[[], QAbstractButton], *names: str) -> None:
        self._add_row(actions[names[0]].statusTip(), *(bound(kind(), actions[name]) for name in names))

    def _add_row(self, sentence: str, *controls: QWidget) -> None:
        self._column.addSpacing(6)
        self._column.addLayout(row := QHBoxLayout(spacing=6))
        for place, control in enumerate(controls):
            row.addWidget(control, place)
        self._column.addWidget(hint(sentence))

    def showEvent(self, _: QShowEvent | None) -> None:
        self._sending = self._controller.state.sending
        for output in self.outputs.values():
            output.show_status(None)
        self._poll()
        self._timer.start()

    def hideEvent(self, _: QHideEvent) -> None:
        self._timer.stop()

    def refresh(self) -> None:
        preferences = self._controller.preferences
        if self.isVisible() and self._sending != self._controller.state.sending:
            self.showEvent(None)
        for name, output in self.outputs.items():
            if not output.address.hasFocus():
                output.address.setText(preferences.targets[name])
        with QSignalBlocker(self.smoothing):
            self.smoothing.setValue(round(100 * preferences.smoothing))
        self._amount.setText(f"Smoothing {self.smoothing.value()} %")
        self.shapes.setCurrentText(VMC_SHAPES[preferences.vmc_shapes])

    def _poll(self) -> None:
        statuses = self._controller.session.live.status
        for name, output in self.outputs.items():
            output.show_status(statuses.get(name))
