"""The main window: a thin view of the engine and the preferences."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QMainWindow, QToolButton, QVBoxLayout, QWidget

from tracker.errors import OutputError
from tracker.gui import commands, theme
from tracker.gui.dialogs import remembered_camera
from tracker.gui.engine import Engine, Options
from tracker.gui.events import Calibrated, Event, NewSnapshot, Notice, Snapshot, State
from tracker.gui.export import Export
from tracker.gui.menus import Menus
from tracker.gui.panels import Details, Guide, Readout
from tracker.gui.preferences import RECENT, PreferenceFile, Preferences
from tracker.gui.sinks import Sinks
from tracker.gui.stage import Stage, plain_label
from tracker.gui.toolbar import Toolbar
from tracker.gui.transport import SPEEDS, Transport
from tracker.model.aam import Model
from tracker.sources.address import DEMO, Address
from tracker.sources.camera import ask_permission

READOUT_MS = 160  # numbers that change faster cannot be read, and plots cost more than a fit
NOTICE_MS, SAVE_MS = 8000, 1000
ERROR_STYLE = "background: #b3261e; color: white; padding: 6px"


class Window(QMainWindow):
    _told = Signal(object)

    def __init__(self, store: PreferenceFile, model: Model | None = None) -> None:
        super().__init__()
        self._store, self.preferences, self.model = store, store.load(), model
        self.state, self.comparing, self.unsaved = State(), False, False
        self.snapshot: Snapshot | None = None
        self.address: Address | None = None
        self._options: Options | None = None
        self._told.connect(self._handle, Qt.ConnectionType.QueuedConnection)
        self.engine = Engine(self._told.emit)
        self.menus = Menus(self)
        self._build()
        self._readout_timer = QTimer(self, singleShot=True, interval=READOUT_MS, timeout=self._refresh_readouts)
        self._save_timer = QTimer(self, singleShot=True, interval=SAVE_MS, timeout=self._save)
        self._banner_timer = QTimer(self, singleShot=True, interval=2 * NOTICE_MS, timeout=self.banner.hide)
        theme.apply_theme(self.preferences.theme)
        self.resize(800, 630)
        self.restoreGeometry(QByteArray.fromBase64(self.preferences.geometry.encode(errors="replace")))
        self.apply(self.preferences)
        self._show_state(self.state)
        if store.complaint:
            self.notify(Notice(store.complaint, error=True))

    def _build(self) -> None:
        actions = self.menus.named
        self.toolbar = Toolbar(actions)
        self.toolbar.algorithm.currentTextChanged.connect(lambda name: self.change(algorithm=name))
        self.toolbar.downscale.valueChanged.connect(lambda factor: self.change(downscale=factor))
        self.addToolBar(self.toolbar)
        self.stage = Stage([actions[name] for name in ("open", "demo", "camera")])
        self.transport = Transport(*(actions[name] for name in ("back", "play", "forward", "loop")))
        self.readout, self.details, self.guide = Readout(), Details(), Guide(actions["finish"], actions["abandon"])
        self.export, self.summary, self.banner = Export(), plain_label(), plain_label(wrap=True)
        self.banner.setStyleSheet(ERROR_STYLE)
        self.banner.hide()
        self.stage.clicked.connect(self.engine.choose)
        self.transport.timeline.sought.connect(self.engine.seek)
        self.transport.speed.currentTextChanged.connect(lambda _: self._configure())
        self.export.told.connect(self._handle)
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

    @property
    def seekable(self) -> bool:
        return bool(self.state.name) and not self.state.live and not self.state.still

    def open_source(self, source: str | None) -> None:
        """None opens the camera that was used last, or else the first."""
        self.address = address = Address.parse(source or f"camera:{remembered_camera(self.preferences)}")
        if address.camera is not None:
            ask_permission(address.camera)
        if not self.state.name:
            self.stage.say(f"Opening {address.name}…")
        self.banner.hide()
        self.stage.framing.window = None
        self.engine.open(address, self.preferences.mode)

    def change(self, **changes: Any) -> None:
        self.apply(replace(self.preferences, **changes))

    def apply(self, preferences: Preferences) -> None:
        if preferences.theme != self.preferences.theme:
            theme.apply_theme(preferences.theme)
        if preferences != self.preferences:
            self._save_timer.start()
        self.preferences = preferences
        self.toolbar.show_preferences(preferences)
        self.details.setVisible(preferences.details)
        self._configure()
        self._draw()

    def compare(self, comparing: bool) -> None:
        self.comparing = comparing
        self._configure()

    def use_model(self, model: Model | None, unsaved: bool) -> None:
        self.model, self.unsaved = model, unsaved
        self._configure()

    def shift_speed(self, by: int) -> None:
        speed = self.transport.speed
        speed.setCurrentIndex(min(max(speed.currentIndex() + by, 0), speed.count() - 1))

    def notify(self, notice: Notice) -> None:
        if notice.error:
            self.banner.setText(_sentence(notice.text))
            self.banner.show()
            self._banner_timer.start()
        else:
            self.statusBar().showMessage(notice.text, NOTICE_MS)

    def _configure(self) -> None:
        preferences, speed = self.preferences, SPEEDS[self.transport.speed.currentText()]
        options = Options(
            preferences.settings,
            self.model,
            preferences.compared if self.comparing else (),
            speed,
            preferences.loop,
            preferences.details,
        )
        if options != self._options:
            self._options = options
            self.engine.configure(options)
        self.menus.refresh()

    def _handle(self, event: Event) -> None:
        match event:
            case NewSnapshot():
                was_tracking, self.snapshot = self.snapshot and self.snapshot.lanes, self.engine.take() or self.snapshot
                self._draw()
                if was_tracking:
                    return
            case State():
                self._show_state(event)
            case Notice():
                self.notify(event)
            case Calibrated(model):
                self.use_model(model, unsaved=True)
                self.notify(Notice("Calibrated. The personal model is only in memory until you save it."))
        self.menus.refresh()

    def _show_state(self, state: State) -> None:
        opened, self.state = state.name and state.name != self.state.name, state
        self.setWindowTitle(f"{Path(state.name).name or state.name} – raftrack" if state.name else "raftrack")
        self.transport.setVisible(self.seekable)
        self.readout.setVisible(bool(state.name))
        self.guide.setVisible(state.calibrating)
        if not state.name:
            self.snapshot = None
            self.summary.clear()
            self.details.show_inside(None, False)
        if state.trouble:
            waiting = (
                ".\nThe picture will come as soon as the camera does."
                if self.address and self.address.camera is not None
                else ""
            )
            self.stage.say(_sentence(state.trouble) + waiting)
        if opened and self.address and self.address.name == state.name != DEMO and (path := self.address.path):
            self.change(recent=tuple(dict.fromkeys([str(path), *self.preferences.recent]))[:RECENT])
        if not self._readout_timer.isActive():
            self._readout_timer.start()

    def _draw(self) -> None:
        if not (self.state.name and (snapshot := self.snapshot)):
            return
        preferences = self.preferences
        mirror = self.stage.framing.mirror = preferences.mirror and bool(
            self.address and self.address.camera is not None
        )
        self.stage.show_snapshot(snapshot, frozenset(preferences.layers), preferences.zoom, not self.state.playing)
        if self.seekable:
            self.transport.show_position(snapshot, self.engine.history.marks)
        if preferences.details:
            self.details.show_inside(snapshot.lane.inside if snapshot.lane else None, mirror)
        if snapshot.guide:
            self.guide.show_guide(*snapshot.guide)
            if min(snapshot.guide[1].values()) >= 1:
                self.engine.with_sinks(Sinks.finish_calibration)
        if not self._readout_timer.isActive():
            self._readout_timer.start()

    def _refresh_readouts(self) -> None:
        if not (snapshot := self.snapshot):
            return
        history, state = self.engine.history, self.state
        series, rate = history.series(), history.rate()
        pace = (
            ""
            if state.still
            else "paused"
            if not state.playing
            else f"{'camera' if state.live else 'playing'} {rate:.1f} fps"
            if rate
            else ""
        )
        self.readout.refresh(snapshot.lane, series, pace)
        if self.preferences.details:
            self.details.refresh(series)
        parts = ["sending to opentrack"] * state.sending + [
            "personal model" if self.model and self.model.personal else "custom model"
        ] * bool(self.model)
        parts += [snapshot.lane.result.algorithm] if snapshot.lane else []
        self.summary.setText("  ·  ".join([*parts, "{1}×{0}".format(*snapshot.picture.shape)]))

    def _save(self) -> None:
        try:
            self._store.save(self.preferences)
        except OutputError as error:
            self.notify(Notice(f"settings are not saved: {error}", error=True))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows step, unless a control has the focus and uses them."""
        if steps := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key())):
            self.engine.step(steps)
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_source(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))

    def shut_down(self) -> None:
        """Close without asking anything."""
        self.unsaved = False
        QApplication.closeAllWindows()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not commands.may_drop_model(self):
            event.ignore()
            return
        self.export.cancel()
        self.engine.quit()
        self.export.wait()
        self._save_timer.stop()
        with suppress(OutputError):
            self._store.save(replace(self.preferences, geometry=bytes(self.saveGeometry().toBase64().data()).decode()))
        event.accept()


def _sentence(text: str) -> str:
    """Messages that start with a file's name keep its case."""
    return text if ":" in text.split(" ")[0] or "/" in text.split(" ")[0] else text[:1].upper() + text[1:]
