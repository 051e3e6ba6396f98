"""Every action, with its menu, shortcut and tooltip."""

from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QMessageBox

from tracker.gui import commands
from tracker.gui.actions import Actions, Key
from tracker.gui.preferences import THEMES
from tracker.gui.sinks import Sinks
from tracker.sources.address import DEMO
from tracker.tracking.settings import ALGORITHMS

if TYPE_CHECKING:
    from tracker.gui.window import Window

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


class Menus(Actions):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        for title, fill in (
            ("&File", self._file),
            ("&Playback", self._playback),
            ("&Tracking", self._tracking),
            ("&View", self._view),
        ):
            fill(window.menuBar().addMenu(title))
        about = ABOUT.format(version("raftrack"))
        self.add(
            window.menuBar().addMenu("&Help"),
            "about",
            "&About raftrack",
            lambda: QMessageBox.about(window, "raftrack", about),
        )

    def _file(self, menu: QMenu) -> None:
        window, add = self._window, partial(self.add, menu)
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
            "Choose Ca&mera…",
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
            "Re&cord",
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
        add = partial(self.add, menu, enabled=lambda: window.seekable)
        add("play", "&Play", lambda: engine.play(not window.state.playing), "Space", "Play or pause")
        add("back", "Step &Back", lambda: engine.step(-1), ",", "One frame back, also on the left arrow", short="|◀")
        add(
            "forward", "Step &Forward", lambda: engine.step(1), ".", "One frame on, also on the right arrow", short="▶|"
        )
        add("start", "Go to the &Start", lambda: engine.seek(1), "Home")
        for name, text, keys, by in (("slower", "Slo&wer", "[", -1), ("faster", "F&aster", "]", 1)):
            add(name, text, partial(window.shift_speed, by), keys)
        self.switch(menu, "loop", "&Loop", "L", "Start again at the end")

    def _tracking(self, menu: QMenu) -> None:
        window, engine, add, group = self._window, self._window.engine, partial(self.add, menu), QActionGroup(menu)
        for number, (name, tip) in enumerate(zip(ALGORITHMS, ALGORITHM_TIPS, strict=True), 1):
            group.addAction(self.choice(menu, "algorithm", name, name, str(number), tip))
        menu.addSeparator()
        for name, text, keys, by in (("coarser", "Downscale &More", "+ =", 1), ("finer", "Downscale &Less", "-", -1)):
            add(name, text, lambda by=by: window.toolbar.downscale.setValue(window.preferences.downscale + by), keys)
        self.switch(menu, "keyframes", "&Keyframes", "K", "Let the aligner check and teach the fitter")
        add("faces", "Number of &Faces…", partial(commands.choose_faces, window))
        add("reset", "&Reset", engine.reset, "R", "Forget the faces and look again")
        menu.addSeparator()
        add("compare", "&Compare", window.compare, "C", "Algorithms side by side", checked=lambda: window.comparing)
        compared = menu.addMenu("&Algorithms to Compare")
        for name in ALGORITHMS:
            self.member(compared, "compared", name, name, None, ALGORITHMS, least=2)
        menu.addSeparator()
        self._personal(menu.addMenu("&Personal Model"))
        add = partial(self.add, menu.addMenu("&opentrack"))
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
        window, engine, add = self._window, self._window.engine, partial(self.add, menu)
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
            self.member(menu, "layers", layer, text, keys, LAYER_NAMES)
        menu.addSeparator()
        self.switch(menu, "zoom", "&Zoom to the Face", "Z", "Zoom to the face", short="Zoom")
        self.switch(menu, "mirror", "Mi&rror the Camera", "M", "Only the preview: saved data is never mirrored")
        self.switch(menu, "details", "&Details", "D", "What the fitter sees, and plots of the measurements")
        self.add(
            menu,
            "full",
            "&Full Screen",
            lambda: window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen),
            "F11",
        )
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for theme in THEMES:
            group.addAction(self.choice(themes, "theme", theme, f"&{theme.title()}"))
        menu.addSeparator()
        self.add(menu, "defaults", "R&estore Default Settings", partial(commands.restore_defaults, window))

    def refresh(self) -> None:
        super().refresh()
        self.named["play"].setText("&Pause" if self._window.state.playing else "&Play")
