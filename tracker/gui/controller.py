"""What the window knows and can do, apart from how it looks. Views are handed this, and never the window."""

from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from tracker.core.errors import OutputError
from tracker.gui.preferences import RECENT, PreferenceFile, Preferences, remembered_camera
from tracker.model.aam import Model
from tracker.pipeline.attachments import Attachments
from tracker.pipeline.events import Calibrated, Event, NewSnapshot, Notice, Snapshot, State
from tracker.pipeline.session import Options, Session
from tracker.sources.address import DEMO, Address
from tracker.sources.camera import ask_permission

SAVE_MS = 1000  # after the last change of a preference


class Controller(QObject):
    changed = Signal()  # anything but the picture
    snapshot_changed = Signal()
    opening = Signal()
    noticed = Signal(object)
    _told = Signal(object)

    def __init__(self, store: PreferenceFile, model: Model | None) -> None:
        super().__init__()
        self._store, self.preferences, self.model = store, store.load(), model
        self.state, self.speed, self.comparing = State(), 1.0, False
        self.unsaved = False  # the model is a calibration that is only in memory
        self.snapshot: Snapshot | None = None
        self.address: Address | None = None
        self._options: Options | None = None
        self._save_timer = QTimer(self, singleShot=True, interval=SAVE_MS, timeout=self.save)
        self._told.connect(self._handle, Qt.ConnectionType.QueuedConnection)
        self.session = Session(self._told.emit)
        self._configure()

    @property
    def seekable(self) -> bool:
        return bool(self.state.name) and not self.state.live and not self.state.still

    @property
    def on_camera(self) -> bool:
        return bool(self.address and self.address.camera is not None)

    def open_source(self, source: str | None) -> None:
        """None opens the camera that was used last, or else the first."""
        self.address = address = Address.parse(source or f"camera:{remembered_camera(self.preferences)}")
        if address.camera is not None:
            ask_permission(address.camera)
        self.opening.emit()
        self.session.open(address, self.preferences.mode)

    def change(self, **changes: Any) -> None:
        self.apply(self.preferences.model_copy(update=changes))

    def apply(self, preferences: Preferences) -> None:
        if preferences != self.preferences:
            self._save_timer.start()
        self.preferences = preferences
        self._configure()

    def restore_defaults(self) -> None:
        self.comparing, self.speed = False, 1.0
        self.apply(Preferences(recent=self.preferences.recent))
        self.notify("The default settings are back")

    def compare(self, comparing: bool) -> None:
        self.comparing = comparing
        self._configure()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        self._configure()

    def use_model(self, model: Model | None, unsaved: bool) -> None:
        self.model, self.unsaved = model, unsaved
        self._configure()

    def send(self, name: str, on: bool) -> None:
        """Start or stop a live output."""
        self.session.send(name, self.preferences.targets[name] if on else None)

    def notify(self, text: str, error: bool = False) -> None:
        self.noticed.emit(Notice(text, error))

    def save(self) -> None:
        self._save_timer.stop()
        try:
            self._store.save(self.preferences)
        except OutputError as error:
            self.notify(f"settings are not saved: {error}", error=True)

    def _configure(self) -> None:
        preferences = self.preferences
        compared = preferences.compared if self.comparing else ()
        options = Options(preferences.settings, self.model, compared, self.speed, preferences.loop, preferences.details)
        if options != self._options:
            self._options = options
            self.session.configure(options)
        self.changed.emit()

    def _handle(self, event: Event) -> None:
        match event:
            case NewSnapshot():
                self._take_snapshot()
            case State():
                self._take_state(event)
            case Notice():
                self.noticed.emit(event)
            case Calibrated(model):
                self.use_model(model, unsaved=True)
                self.notify("Calibrated. The personal model is only in memory until you save it.")

    def _take_snapshot(self) -> None:
        was_tracking, self.snapshot = self.snapshot and self.snapshot.lanes, self.session.take() or self.snapshot
        if self.snapshot and self.snapshot.guide and min(self.snapshot.guide[1].values()) >= 1:
            self.session.with_attachments(Attachments.finish_calibration)
        (self.snapshot_changed if was_tracking else self.changed).emit()

    def _take_state(self, state: State) -> None:
        opened, self.state = state.name and state.name != self.state.name, state
        self.snapshot = self.snapshot if state.name else None
        if opened and self.address and self.address.name == state.name != DEMO and (path := self.address.path):
            self.change(recent=tuple(dict.fromkeys([str(path), *self.preferences.recent]))[:RECENT])
        self.changed.emit()
