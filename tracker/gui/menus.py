"""Every action, with its menu, shortcut and tooltip, and the toolbar."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QComboBox, QLabel, QMenu, QMessageBox, QSlider

from tracker.errors import RaftrackError
from tracker.gui import commands
from tracker.gui.events import Notice
from tracker.gui.preferences import MAX_SLIDER, THEMES
from tracker.gui.sinks import Sinks
from tracker.sources.address import DEMO
from tracker.tracking.settings import ALGORITHMS

if TYPE_CHECKING:
    from tracker.gui.window import Window

Key = QKeySequence.StandardKey
ALGORITHM_TIPS = (
    "Resolution-aware fitting with interpolation",
    "Resolution-aware fitting with the blur operator",
    "Conventional AAM, simultaneous inverse compositional",
    "Conventional AAM, project-out",
    "The aligner network alone, on every frame",
)
LAYER_NAMES = {
    "points": ("&Points", "P"),
    "contours": ("&Contours", "O"),
    "mesh": ("&Mesh", "G"),
    "pupils": ("P&upils", "U"),
    "axes": ("Pose &Axes", "A"),
    "numbers": ("Point &Numbers", "N"),
    "inset": ("&Inset of the Fitter's Pixels", "I"),
}
ABOUT = (
    "raftrack {}\n\nA real-time face tracker, by Resolution-Aware Fitting.\nIts models are for non-commercial use only."
)


class Menus:
    """Actions never hold state of their own: `refresh` sets them from the window's."""

    def __init__(self, window: "Window") -> None:
        self._window = window
        self.actions: dict[str, QAction] = {}
        self._checks: dict[str, Callable[[], bool]] = {}
        self._enablers: dict[str, Callable[[], object]] = {}
        for title, fill in (
            ("&File", self._file),
            ("&Playback", self._playback),
            ("&Tracking", self._tracking),
            ("&View", self._view),
        ):
            fill(window.menuBar().addMenu(title))
        about = ABOUT.format(version("raftrack"))
        self._add(
            window.menuBar().addMenu("&Help"),
            "about",
            "&About raftrack",
            lambda: QMessageBox.about(window, "raftrack", about),
        )
        self._toolbar()

    def _add(
        self,
        menu: QMenu,
        name: str,
        text: str,
        run: Callable[..., object],
        keys: Any = None,
        tip: str = "",
        *,
        checked: Callable[[], bool] | None = None,
        enabled: Callable[[], object] | None = None,
        short: str = "",
    ) -> QAction:
        """`run` is given the new state if the action can be `checked`."""
        action = self.actions[name] = menu.addAction(text)
        if keys is not None:
            action.setShortcuts(keys if isinstance(keys, Key) else [QKeySequence(key) for key in keys.split()])
        action.setIconText(short)
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip((tip or text.replace("&", "").rstrip("…")) + (f" ({shortcut})" if shortcut else ""))
        action.setCheckable(bool(checked))
        action.triggered.connect(lambda on: self._run(partial(run, on) if checked else run))
        menu.setToolTipsVisible(True)
        if checked:
            self._checks[name] = checked
        if enabled:
            self._enablers[name] = enabled
        return action

    def _run(self, work: Callable[[], object]) -> None:
        try:
            work()
        except RaftrackError as error:
            self._window.notify(Notice(str(error), error=True))
        self.refresh()

    def _switch(self, menu: QMenu, name: str, text: str, keys: str, tip: str, **more: Any) -> None:
        """An action for one of the on/off preferences."""
        window = self._window
        self._add(
            menu,
            name,
            text,
            lambda on: window.change(**{name: on}),
            keys,
            tip,
            checked=lambda: getattr(window.preferences, name),
            **more,
        )

    def _choice(
        self, menu: QMenu, field: str, value: str, text: str, keys: str | None = None, tip: str = ""
    ) -> QAction:
        window = self._window
        return self._add(
            menu,
            value,
            text,
            lambda _: window.change(**{field: value}),
            keys,
            tip,
            checked=lambda: getattr(window.preferences, field) == value,
        )

    def _member(
        self, menu: QMenu, field: str, value: str, text: str, keys: str | None, order: Any, least: int = 0
    ) -> None:
        """An action for whether a preference's list holds `value`."""
        window = self._window

        def toggle(on: bool) -> None:
            chosen = tuple(
                item for item in order if (on if item == value else item in getattr(window.preferences, field))
            )
            if len(chosen) >= least:
                window.change(**{field: chosen})

        self._add(
            menu, f"{field} {value}", text, toggle, keys, checked=lambda: value in getattr(window.preferences, field)
        )

    def _file(self, menu: QMenu) -> None:
        window, add = self._window, partial(self._add, menu)
        add(
            "open",
            "&Open Video…",
            partial(commands.open_file, window),
            Key.Open,
            "Open a video or an image",
            short="Open",
        )
        add("folder", "Open &Folder of Frames…", partial(commands.open_folder, window))
        self.recent = menu.addMenu("Open &Recent")
        self.recent.aboutToShow.connect(self._list_recent)
        add(
            "camera",
            "Choose &Camera…",
            partial(commands.choose_camera, window),
            "Ctrl+K",
            "Choose a camera and its mode",
            short="Camera",
        )
        add("stream", "Open S&tream…", partial(commands.open_stream, window), "Ctrl+U")
        add("demo", "Play the &Demo", lambda: window.open_source(DEMO), tip="A synthetic face")
        menu.addSeparator()
        add(
            "record",
            "Recor&d",
            partial(commands.record, window),
            "Ctrl+R",
            "Save the camera as video, with its CSV",
            checked=lambda: window.state.recording,
            enabled=lambda: window.state.live and window.snapshot and window.snapshot.lanes,
        )
        add(
            "snapshot",
            "Take &Snapshot",
            partial(commands.take_snapshot, window),
            "Ctrl+Shift+S",
            enabled=lambda: window.state.name,
        )
        add("where", "Save Recordings &In…", partial(commands.choose_folder, window))
        add(
            "export",
            "&Export…",
            partial(commands.export, window),
            "Ctrl+E",
            "Track the whole file into any format",
            enabled=lambda: window.state.name and not window.state.live and not window.export.running,
        )
        add("cancel export", "C&ancel Export", lambda: window.export.cancel(), enabled=lambda: window.export.running)
        menu.addSeparator()
        add("quit", "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._window.preferences.recent:
            self.recent.addAction(Path(path).name.replace("&", "&&"), partial(self._window.open_source, path))
        self.recent.addSeparator()
        self.recent.addAction("&Clear the List", lambda: self._window.change(recent=()))

    def _playback(self, menu: QMenu) -> None:
        window, engine = self._window, self._window.engine
        add = partial(self._add, menu, enabled=lambda: window.seekable)
        add("play", "&Play", lambda: engine.play(not window.state.playing), "Space", "Play or pause")
        add("back", "Step &Back", lambda: engine.step(-1), ",", "One frame back, also on the left arrow", short="‹")
        add("forward", "Step &Forward", lambda: engine.step(1), ".", "One frame on, also on the right arrow", short="›")
        add("start", "Go to the &Start", lambda: engine.seek(1), "Home")
        for name, text, keys, by in (("slower", "Slo&wer", "[", -1), ("faster", "F&aster", "]", 1)):
            add(name, text, partial(window.shift_speed, by), keys)
        self._switch(menu, "loop", "&Loop", "L", "Start again at the end")

    def _tracking(self, menu: QMenu) -> None:
        window, engine, add, group = self._window, self._window.engine, partial(self._add, menu), QActionGroup(menu)
        for number, (name, tip) in enumerate(zip(ALGORITHMS, ALGORITHM_TIPS, strict=True), 1):
            group.addAction(self._choice(menu, "algorithm", name, name, str(number), tip))
        menu.addSeparator()
        for name, text, keys, by in (("coarser", "Downscale &More", "+ =", 1), ("finer", "Downscale &Less", "-", -1)):
            add(name, text, lambda by=by: self.downscale.setValue(self.downscale.value() + by), keys)
        self._switch(menu, "keyframes", "&Keyframes", "K", "Let the aligner check and teach the fitter")
        add("faces", "Number of &Faces…", partial(commands.choose_faces, window))
        add("reset", "&Reset", engine.reset, "R", "Forget the faces and look again")
        menu.addSeparator()
        add("compare", "&Compare", window.compare, "C", "Algorithms side by side", checked=lambda: window.comparing)
        compared = menu.addMenu("&Algorithms to Compare")
        for name in ALGORITHMS:
            self._member(compared, "compared", name, name, None, ALGORITHMS, least=2)
        menu.addSeparator()
        self._personal(menu.addMenu("&Personal Model"))
        add = partial(self._add, menu.addMenu("&opentrack"))
        add(
            "send",
            "&Send Head Pose",
            partial(commands.send_pose, window),
            "Ctrl+T",
            checked=lambda: window.state.sending,
        )
        add(
            "recentre",
            "&Re-centre",
            lambda: engine.with_sinks(Sinks.recentre),
            "X",
            enabled=lambda: window.state.sending,
        )
        add("address", "&Address…", partial(commands.choose_opentrack, window))

    def _personal(self, menu: QMenu) -> None:
        window, engine, add = self._window, self._window.engine, partial(self._add, menu)
        during = partial(add, enabled=lambda: window.state.calibrating)
        add(
            "calibrate",
            "&Calibrate",
            lambda: engine.with_sinks(lambda sinks: sinks.calibrate(True)),
            "Ctrl+L",
            "Learn your face close up, to track it far away",
            enabled=lambda: window.state.name and not window.state.calibrating,
        )
        during(
            "finish",
            "F&inish Calibrating",
            lambda: engine.with_sinks(Sinks.finish_calibration),
            "Return",
            short="Finish",
        )
        during(
            "abandon",
            "C&ancel Calibrating",
            lambda: engine.with_sinks(lambda sinks: sinks.calibrate(False)),
            "Esc",
            short="Cancel",
        )
        menu.addSeparator()
        add("save", "&Save…", partial(commands.save_personal, window), Key.Save, enabled=lambda: window.model)
        add("load", "&Load…", partial(commands.load_personal, window))
        add("forget", "&Forget", partial(commands.forget_personal, window), enabled=lambda: window.model)

    def _view(self, menu: QMenu) -> None:
        window = self._window
        for layer, (text, keys) in LAYER_NAMES.items():
            self._member(menu, "layers", layer, text, keys, LAYER_NAMES)
        menu.addSeparator()
        self._switch(menu, "zoom", "&Zoom to the Face", "Z", "Zoom to the face", short="Zoom")
        self._switch(menu, "mirror", "Mi&rror the Camera", "M", "Only the preview: saved data is never mirrored")
        self._switch(menu, "details", "&Details", "D", "What the fitter sees, and plots of the measurements")
        self._add(
            menu,
            "full",
            "&Full Screen",
            lambda: window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen),
            "F11",
        )
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for theme in THEMES:
            group.addAction(self._choice(themes, "theme", theme, f"&{theme.title()}"))
        menu.addSeparator()
        self._add(menu, "defaults", "R&estore Default Settings", partial(commands.restore_defaults, window))

    def _toolbar(self) -> None:
        window, bar = self._window, self._window.addToolBar("Tools")
        bar.setMovable(False)
        bar.toggleViewAction().setVisible(False)
        self.algorithm = QComboBox(toolTip="The fitting algorithm (keys 1 to 5)", accessibleName="Algorithm")
        self.algorithm.addItems(ALGORITHMS)
        self.algorithm.currentTextChanged.connect(lambda name: window.change(algorithm=name))
        self.downscale = QSlider(
            Qt.Orientation.Horizontal, maximum=MAX_SLIDER, pageStep=5, minimumWidth=70, maximumWidth=150
        )
        self.downscale.setToolTip(
            "How far the frame is reduced for the fitter (+ and -). At the left, it follows the face's size."
        )
        self.downscale.setAccessibleName("Downscale")
        self.downscale.valueChanged.connect(lambda factor: window.change(downscale=factor))
        self._factor = QLabel(indent=6, minimumWidth=bar.fontMetrics().horizontalAdvance("Downscale auto") + 12)
        bar.addActions([self.actions[name] for name in ("open", "camera", "record")])
        bar.addSeparator()
        for widget in (self.algorithm, self._factor, self.downscale):
            bar.addWidget(widget)
        bar.addSeparator()
        bar.addActions([self.actions[name] for name in ("keyframes", "compare", "zoom", "details")])

    def refresh(self) -> None:
        preferences = self._window.preferences
        for name, checked in self._checks.items():
            self.actions[name].setChecked(checked())
        for name, enabled in self._enablers.items():
            self.actions[name].setEnabled(bool(enabled()))
        self.actions["play"].setText("&Pause" if self._window.state.playing else "&Play")
        self._factor.setText(f"Downscale {preferences.downscale or 'auto'}")
        with QSignalBlocker(self.algorithm), QSignalBlocker(self.downscale):
            self.algorithm.setCurrentText(preferences.algorithm)
            self.downscale.setValue(preferences.downscale)
