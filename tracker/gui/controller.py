"""What the window knows and can do, apart from how it looks. Views are handed this, and never the window."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from tracker.core.blendshapes import resting_face
from tracker.core.errors import OutputError
from tracker.core.settings import Settings
from tracker.gui.preferences import RECENT, PreferenceFile, Preferences, remembered_camera
from tracker.gui.theme import STAGE
from tracker.model.aam import Model
from tracker.pipeline.attachments import Attachments
from tracker.pipeline.events import Calibrated, Event, NewSnapshot, Notice, Snapshot, State
from tracker.pipeline.session import Options, Session
from tracker.sources.address import DEMO, Address
from tracker.sources.camera import ask_permission

SAVE_MS = 1000  # after the last change of a preference


def _phase(snapshot: Snapshot | None) -> tuple[bool, bool, bool]:
    """All that the actions need to know of a snapshot."""
    return bool(snapshot), bool(snapshot and snapshot.lanes), bool(snapshot and snapshot.face)


@lru_cache(1)
def _blank(shape: tuple[int, ...]) -> np.ndarray:
    return np.full(shape, (STAGE.blue(), STAGE.green(), STAGE.red()), np.uint8)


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
        self._resting: tuple[float, ...] | None = None  # of the open source
        self._options: Options | None = None
        self._save_timer = QTimer(self, singleShot=True, interval=SAVE_MS, timeout=self.save)
        self._told.connect(self._handle, Qt.ConnectionType.QueuedConnection)
        self.session = Session(self._told.emit)
        self._configure()

    @property
    def on_file(self) -> bool:
        return bool(self.state.name) and not self.state.live

    @property
    def seekable(self) -> bool:
        return self.on_file and not self.state.still

    @property
    def on_camera(self) -> bool:
        return bool(self.address and self.address.camera is not None)

    @property
    def settings(self) -> Settings:
        return replace(self.preferences.settings, resting_face=self._resting)

    @property
    def zoom_field(self) -> str:
        """The preference that says whether to zoom."""
        return "zoom_compared" if self.comparing and not self.state.reviewed else "zoom"

    @property
    def shown(self) -> Snapshot | None:
        """The snapshot as views may have it: with none of the source's pixels, if the picture is hidden."""
        if not (self.snapshot and self.preferences.hidden):
            return self.snapshot
        lanes = tuple(replace(lane, inside=None) for lane in self.snapshot.lanes)
        return replace(self.snapshot, picture=_blank(self.snapshot.picture.shape), lanes=lanes)

    def open_source(self, source: str | None) -> None:
        """None opens the camera that was used last, or else the first."""
        self.address = address = Address.parse(source or f"camera:{remembered_camera(self.preferences)}")
        if address.camera is not None:
            ask_permission(address.camera)
        self._resting = self.preferences.resting_face if self.on_camera else None
        self._configure()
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
        """But a hidden picture stays hidden, as somebody may be watching."""
        self.comparing, self.speed, self._resting = False, 1.0, None
        for name in self.state.sending:  # or they would go on to addresses that are no longer shown
            self.send(name, False)
        self.apply(Preferences(recent=self.preferences.recent, hidden=self.preferences.hidden))
        self.notify("The default settings are back")

    def back_to_normal(self) -> None:
        self.change(**Preferences().model_dump(include={"keyframes", "downscale", "detector"}))

    def set_resting_face(self) -> None:
        """From the last moment of the person in the panels."""
        if (face := self.snapshot and self.snapshot.face) and (shapes := self.session.history.expressions(face.id)):
            self.rest_at(resting_face(shapes))
            self.notify("This expression now counts as zero")

    def rest_at(self, resting: tuple[float, ...] | None) -> None:
        """A camera's is remembered. Any other source's lasts while that is open."""
        self._resting = resting
        self.change(**{"resting_face": resting} if self.on_camera else {})

    def follow(self, person: int) -> None:
        faces = self.snapshot.lane.result.faces if self.snapshot and self.snapshot.lane else ()
        if face := next((face for face in faces if face.id == person), None):
            self.session.choose(*face.points.mean(axis=0))
        else:
            self.notify(f"Person {person} is not in this frame")

    def review(self, path: Path | None) -> None:
        """Show a stored result of the open file, or else go back to tracking."""
        self.session.review(path)

    def compare(self, comparing: bool) -> None:
        self.comparing = comparing
        self.review(None)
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

    def aim(self, name: str, target: str) -> None:
        """Give a live output another address."""
        if target != self.preferences.targets[name]:
            self.change(targets=self.preferences.targets | {name: target})
            if name in self.state.sending:
                self.send(name, True)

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
        options = Options(self.settings, self.model, compared, self.speed, preferences.loop, preferences.details)
        self.session.live.style = preferences.style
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
        before, self.snapshot = _phase(self.snapshot), self.session.take() or self.snapshot
        if self.snapshot and self.snapshot.guide and min(self.snapshot.guide[1].values()) >= 1:
            self.session.with_attachments(Attachments.finish_calibration)
        (self.snapshot_changed if before == _phase(self.snapshot) else self.changed).emit()

    def _take_state(self, state: State) -> None:
        opened, self.state = state.name and state.name != self.state.name, state
        self.snapshot = self.snapshot if state.name else None
        if opened and self.address and self.address.name == state.name != DEMO and (path := self.address.path):
            self.change(recent=tuple(dict.fromkeys([str(path), *self.preferences.recent]))[:RECENT])
        self.changed.emit()
