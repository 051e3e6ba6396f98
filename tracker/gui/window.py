"""The main window: it lays out the views, and shows the controller's state in them."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QEvent, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QHBoxLayout, QMainWindow, QSizePolicy, QVBoxLayout, QWidget

from tracker.core.settings import ALGORITHM_SUMMARIES
from tracker.gui import theme, words
from tracker.gui.commands import Commands
from tracker.gui.controller import Controller
from tracker.gui.export import Export
from tracker.gui.menus import Menus
from tracker.gui.panels import Guide, Readout
from tracker.gui.preferences import PreferenceFile
from tracker.gui.sidebar import Sidebar
from tracker.gui.stage import Stage
from tracker.gui.toolbar import Toolbar
from tracker.gui.transport import Transport
from tracker.gui.widgets import ERROR, NEWS, WARNING, Strip, plain_label
from tracker.model.aam import Model
from tracker.outputs.registry import SENDERS
from tracker.pipeline.events import Notice, State

READOUT_MS = 200  # numbers that change faster cannot be read, and plots cost more than a fit
READOUT_SHARE = 0.1  # of the height
NOTICE_MS = 8000
SMALLEST, SCREEN_SHARE = QSize(800, 600), 0.66  # on first start: where the screen allows, and of its height


class Window(QMainWindow):
    def __init__(self, store: PreferenceFile, model: Model | None = None) -> None:
        super().__init__()
        self.controller, self.export = Controller(store, model), Export()
        self.commands = Commands(self.controller, self.export, self)
        self.menus = Menus(self.controller, self.commands, self.menuBar())
        self._build()
        self._readout_timer = QTimer(self, singleShot=True, interval=READOUT_MS, timeout=self._refresh_readouts)
        self._banner_timer = QTimer(self, singleShot=True, interval=2 * NOTICE_MS, timeout=self.banner.hide)
        self._theme: str | None = None
        self._state: State | None = None
        self._person: int | None = None  # whom the plots show: the last who was in the panels
        self._connect()
        self.resize(first_size(self.screen().availableSize()))
        self.restoreGeometry(QByteArray.fromBase64(self.controller.preferences.geometry.encode(errors="replace")))
        self.menus.paint_icons()
        self._refresh()
        if store.complaint:
            self.controller.notify(store.complaint, error=True)

    def _build(self) -> None:
        actions = self.menus.named
        self.toolbar, self.sidebar = Toolbar(actions), Sidebar(self.controller, actions)
        self.addToolBar(self.toolbar)
        self.stage = Stage([actions[name] for name in ("open", "demo", "camera")])
        self.transport = Transport(*(actions[name] for name in ("back", "play", "forward", "loop")))
        self.readout, self.guide = Readout(), Guide(actions["finish"], actions["abandon"])
        self.banner, self.warning = Strip(ERROR, "Close"), Strip(WARNING, "Back to Normal")
        self.reviewing, self.explanation, self.summary = Strip(NEWS, "Track Again"), plain_label(), plain_label()
        self.explanation.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.explanation.setIndent(6)
        self.summary.setMinimumWidth(1)
        self.setCentralWidget(central := QWidget())
        column, row = QVBoxLayout(central, spacing=0), QHBoxLayout()
        column.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self.stage, 1)
        row.addWidget(self.sidebar)
        for strip in (self.banner, self.warning, self.reviewing, self.guide):
            column.addWidget(strip)
        column.addLayout(row, 1)
        column.addWidget(self.transport)
        column.addWidget(self.readout)
        self.statusBar().addWidget(self.explanation, 1)
        self.statusBar().addPermanentWidget(self.export)
        self.statusBar().addPermanentWidget(self.summary)
        self.setWindowIcon(theme.icon())
        self.setAcceptDrops(True)
        self.stage.setFocus()

    def _connect(self) -> None:
        controller = self.controller
        self.toolbar.algorithm.currentTextChanged.connect(lambda name: controller.change(algorithm=name))
        self.toolbar.downscale.valueChanged.connect(lambda factor: controller.change(downscale=factor))
        self.stage.clicked.connect(controller.session.choose)
        self.transport.timeline.sought.connect(controller.session.seek)
        self.transport.lanes.chosen.connect(controller.follow)
        self.transport.speed_chosen.connect(controller.set_speed)
        self.banner.button.clicked.connect(self.banner.hide)
        self.warning.button.clicked.connect(controller.back_to_normal)
        self.reviewing.button.clicked.connect(lambda: controller.review(None))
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
            self.banner.say(words.sentence(notice.text))
            self._banner_timer.start()
        else:
            self.statusBar().showMessage(notice.text, NOTICE_MS)
        self.menus.refresh()

    def _refresh(self) -> None:
        controller, preferences, state = self.controller, self.controller.preferences, self.controller.state
        if preferences.theme != self._theme:
            self._theme = preferences.theme
            theme.apply_theme(preferences.theme)
        if state != self._state:
            self._state = state
            self._show_state(state)
        length = controller.snapshot.length if controller.snapshot else None
        self.warning.say("" if state.reviewed else words.warning(controller.settings))
        self.reviewing.say(words.review(state.reviewed, length) if state.reviewed else "")
        self.toolbar.show_preferences(preferences)
        self.transport.show_speed(controller.speed)
        filling = self.isMaximized() or self.isFullScreen()  # as it may be before it has that size
        self.sidebar.arrange(self.screen().availableSize().width() if filling else self.width())
        self.menus.refresh()
        self._draw()

    def _show_state(self, state: State) -> None:
        self.setWindowTitle(f"{Path(state.name).name or state.name} – raftrack" if state.name else "raftrack")
        self.transport.setVisible(self.controller.seekable)
        self.readout.setVisible(bool(state.name))
        self.guide.setVisible(state.calibrating)
        if state.trouble:
            waiting = ".\nThe picture will come as soon as the camera does." * self.controller.on_camera
            recording = "\nThe recording will then go on." * state.recording
            self.stage.say(words.sentence(state.trouble) + waiting + recording)

    def _draw(self) -> None:
        controller, preferences, state = self.controller, self.controller.preferences, self.controller.state
        snapshot, mirror = controller.shown if state.name else None, preferences.mirror and controller.on_camera
        note, face = words.note(state, snapshot), snapshot.face if snapshot else None
        self._person = face.id if face else self._person
        if preferences.face:
            self.sidebar.face.show_face(face, note.partition(".")[0], mirror, state.drawable)
        if preferences.details:
            self.sidebar.details.show_inside(snapshot.lane.inside if snapshot and snapshot.lane else None, mirror)
        if not self._readout_timer.isActive():
            self._readout_timer.start()
        if not snapshot:
            return
        self.stage.framing.mirror, zoom = mirror, getattr(preferences, controller.zoom_field)
        note = note or "The picture is hidden" * preferences.hidden
        self.stage.show_snapshot(snapshot, frozenset(preferences.layers), zoom, not state.playing, note)
        if controller.seekable:
            self.transport.show_position(snapshot)
        if snapshot.guide:
            self.guide.show_guide(*snapshot.guide)

    def _refresh_readouts(self) -> None:
        controller, session, snapshot = self.controller, self.controller.session, self.controller.snapshot
        face, series = snapshot.face if snapshot else None, session.history.series(self._person if snapshot else None)
        if controller.preferences.face:
            self.sidebar.face.refresh(face, session.attendance.people.get(face.id) if face else None)
        if controller.preferences.details:
            self.sidebar.details.refresh(series, self._person)
        if controller.seekable:
            self.transport.show_attendance(session.attendance)
        parts = [f"sending to {', '.join(SENDERS[name].title for name in controller.state.sending)}"]
        parts = parts * bool(controller.state.sending) + words.extras(controller.settings, controller.model)
        algorithm = snapshot.lane.result.algorithm if snapshot and snapshot.lane else ""
        self.explanation.setText(f"{algorithm}: {ALGORITHM_SUMMARIES[algorithm]}" if algorithm else "")
        if snapshot:
            self.readout.refresh(snapshot, series, self._person, words.pace(controller.state, session.history.rate()))
            parts.append("{1}×{0}".format(*snapshot.picture.shape))
        self.summary.setText("  ·  ".join(parts))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self.menus.paint_icons()
            for styled in (widget for widget in self.findChildren(QWidget) if widget.styleSheet()):
                styled.setStyleSheet(styled.styleSheet())  # which holds on to the palette that it was given under
        super().changeEvent(event)

    def resizeEvent(self, _: QResizeEvent) -> None:
        self.readout.setMinimumHeight(
            max(self.readout.minimumSizeHint().height(), round(READOUT_SHARE * self.height()))
        )
        self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows step, unless a control has the focus and uses them."""
        if steps := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key())):
            self.controller.session.step(steps)
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()]
        QTimer.singleShot(0, self, lambda: self.commands.open_dropped(paths))  # a dialog would hold up the dragger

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


def first_size(screen: QSize) -> QSize:
    height = round(SCREEN_SHARE * screen.height())
    return QSize(3 * height // 2, height).expandedTo(SMALLEST).boundedTo(screen)
