"""The main window: it lays out the views, and shows the controller's state in them."""

from pathlib import Path

from PySide6.QtCore import QByteArray, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QMainWindow, QToolButton, QVBoxLayout, QWidget

from tracker.gui import theme
from tracker.gui.commands import Commands
from tracker.gui.controller import Controller
from tracker.gui.export import Export
from tracker.gui.menus import Menus
from tracker.gui.panels import Details, Guide, Readout
from tracker.gui.preferences import PreferenceFile
from tracker.gui.stage import Stage, plain_label
from tracker.gui.toolbar import Toolbar
from tracker.gui.transport import Transport
from tracker.model.aam import Model
from tracker.outputs.registry import SENDERS
from tracker.pipeline.events import Notice, State

READOUT_MS = 160  # numbers that change faster cannot be read, and plots cost more than a fit
NOTICE_MS = 8000
ERROR_STYLE = "background: #b3261e; color: white; padding: 6px"


class Window(QMainWindow):
    def __init__(self, store: PreferenceFile, model: Model | None = None) -> None:
        super().__init__()
        self.controller, self.export = Controller(store, model), Export()
        self.commands = Commands(self.controller, self.export, self)
        self.menus = Menus(self.controller, self.commands, self.menuBar())
        self._build()
        self._connect()
        self._readout_timer = QTimer(self, singleShot=True, interval=READOUT_MS, timeout=self._refresh_readouts)
        self._banner_timer = QTimer(self, singleShot=True, interval=2 * NOTICE_MS, timeout=self.banner.hide)
        self._theme: str | None = None
        self._state: State | None = None
        self.resize(800, 630)
        self.restoreGeometry(QByteArray.fromBase64(self.controller.preferences.geometry.encode(errors="replace")))
        self._refresh()
        if store.complaint:
            self.controller.notify(store.complaint, error=True)

    def _build(self) -> None:
        actions = self.menus.named
        self.toolbar = Toolbar(actions)
        self.addToolBar(self.toolbar)
        self.stage = Stage([actions[name] for name in ("open", "demo", "camera")])
        self.transport = Transport(*(actions[name] for name in ("back", "play", "forward", "loop")))
        self.readout, self.details, self.guide = Readout(), Details(), Guide(actions["finish"], actions["abandon"])
        self.summary, self.banner = plain_label(), plain_label(wrap=True)
        self.banner.setStyleSheet(ERROR_STYLE)
        self.banner.hide()
        self.setCentralWidget(central := QWidget())
        column, row = QVBoxLayout(central), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        row.addWidget(self.stage, 5)
        row.addWidget(self.details, 2)
        column.addWidget(self.banner)
        column.addWidget(self.guide)
        column.addLayout(row, 1)
        column.addWidget(self.transport)
        column.addWidget(self.readout)
        self.statusBar().addPermanentWidget(self.export)
        self.statusBar().addPermanentWidget(self.summary)
        for button in self.findChildren(QToolButton):
            theme.mark_when_on(button)
        self.setWindowIcon(theme.icon())
        self.setAcceptDrops(True)
        self.stage.setFocus()

    def _connect(self) -> None:
        controller = self.controller
        self.toolbar.algorithm.currentTextChanged.connect(lambda name: controller.change(algorithm=name))
        self.toolbar.downscale.valueChanged.connect(lambda factor: controller.change(downscale=factor))
        self.stage.clicked.connect(controller.session.choose)
        self.transport.timeline.sought.connect(controller.session.seek)
        self.transport.speed_chosen.connect(controller.set_speed)
        self.export.told.connect(controller.noticed)
        controller.changed.connect(self._refresh)
        controller.snapshot_changed.connect(self._draw)
        controller.opening.connect(self._show_opening)
        controller.noticed.connect(self._show_notice)

    def _show_opening(self) -> None:
        if (address := self.controller.address) and not self.controller.state.name:
            self.stage.say(f"Opening {address.name}…")
        self.banner.hide()
        self.stage.framing.window = None

    def _show_notice(self, notice: Notice) -> None:
        if notice.error:
            self.banner.setText(_sentence(notice.text))
            self.banner.show()
            self._banner_timer.start()
        else:
            self.statusBar().showMessage(notice.text, NOTICE_MS)
        self.menus.refresh()

    def _refresh(self) -> None:
        controller, preferences = self.controller, self.controller.preferences
        if preferences.theme != self._theme:
            self._theme = preferences.theme
            theme.apply_theme(preferences.theme)
        if controller.state != self._state:
            self._state = controller.state
            self._show_state(controller.state)
        self.toolbar.show_preferences(preferences)
        self.transport.show_speed(controller.speed)
        self.details.setVisible(preferences.details)
        self.menus.refresh()
        self._draw()

    def _show_state(self, state: State) -> None:
        self.setWindowTitle(f"{Path(state.name).name or state.name} – raftrack" if state.name else "raftrack")
        self.transport.setVisible(self.controller.seekable)
        self.readout.setVisible(bool(state.name))
        self.guide.setVisible(state.calibrating)
        if not state.name:
            self.summary.clear()
            self.details.show_inside(None, False)
        if state.trouble:
            waiting = ".\nThe picture will come as soon as the camera does." * self.controller.on_camera
            self.stage.say(_sentence(state.trouble) + waiting + "\nThe recording will then go on." * state.recording)

    def _draw(self) -> None:
        controller, preferences = self.controller, self.controller.preferences
        if not (controller.state.name and (snapshot := controller.snapshot)):
            return
        mirror = self.stage.framing.mirror = preferences.mirror and controller.on_camera
        self.stage.show_snapshot(
            snapshot, frozenset(preferences.layers), preferences.zoom, not controller.state.playing
        )
        if controller.seekable:
            self.transport.show_position(snapshot, controller.session.history.marks)
        if preferences.details:
            self.details.show_inside(snapshot.lane.inside if snapshot.lane else None, mirror)
        if snapshot.guide:
            self.guide.show_guide(*snapshot.guide)
        if not self._readout_timer.isActive():
            self._readout_timer.start()

    def _refresh_readouts(self) -> None:
        controller, history = self.controller, self.controller.session.history
        if not (snapshot := controller.snapshot):
            return
        series = history.series()
        self.readout.refresh(snapshot.lane, series, _pace(controller.state, history.rate()))
        if controller.preferences.details:
            self.details.refresh(series)
        parts = [f"sending to {SENDERS[name].title}" for name in controller.state.sending]
        parts += ["personal model" if controller.model.personal else "custom model"] if controller.model else []
        parts += [snapshot.lane.result.algorithm] if snapshot.lane else []
        self.summary.setText("  ·  ".join([*parts, "{1}×{0}".format(*snapshot.picture.shape)]))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows step, unless a control has the focus and uses them."""
        if steps := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key())):
            self.controller.session.step(steps)
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.controller.open_source(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))

    def shut_down(self) -> None:
        """Close without asking anything."""
        self.controller.unsaved = False
        QApplication.closeAllWindows()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.commands.may_drop_model():
            event.ignore()
            return
        self.export.cancel()
        self.controller.change(geometry=bytes(self.saveGeometry().toBase64().data()).decode())
        self.controller.session.quit()
        self.export.wait()
        self.controller.save()
        event.accept()


def _pace(state: State, rate: float | None) -> str:
    if state.still:
        return ""
    if not state.playing:
        return "paused"
    return f"{'camera' if state.live else 'playing'} {rate:.1f} fps" if rate else ""


def _sentence(text: str) -> str:
    """Messages that start with a file's name keep its case."""
    return text if ":" in text.split(" ")[0] or "/" in text.split(" ")[0] else text[:1].upper() + text[1:]
