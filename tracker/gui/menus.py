"""Every action, with its menu, shortcut and tooltip."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QMenuBar

from tracker.core.settings import ALGORITHM_SUMMARIES, ALGORITHMS, DETECTOR_SUMMARIES
from tracker.gui.actions import Actions, Key
from tracker.gui.commands import Commands
from tracker.gui.controller import Controller
from tracker.gui.preferences import MAX_SLIDER, THEMES
from tracker.gui.transport import SPEEDS
from tracker.outputs.live.sender import Sender
from tracker.outputs.registry import SENDERS
from tracker.pipeline.attachments import Attachments
from tracker.sources.address import DEMO

LAYER_NAMES = {
    "points": ("&Points", "P"),
    "contours": ("&Contours", "O"),
    "mesh": ("&Mesh", "G"),
    "pupils": ("P&upils", "U"),
    "axes": ("Pose &Axes", "A"),
    "numbers": ("Point &Numbers", "N"),
    "inset": ("&Inset of the Fitter's Pixels", "I"),
}


class Menus(Actions):
    def __init__(self, controller: Controller, commands: Commands, bar: QMenuBar) -> None:
        super().__init__(controller)
        self._commands = commands
        self._open(file := bar.addMenu("&File"))
        self._save(file)
        self._playback(bar.addMenu("&Playback"))
        self._tracking(bar.addMenu("&Tracking"))
        self._view(bar.addMenu("&View"))
        self.add(bar.addMenu("&Help"), "about", "&About raftrack", commands.about)

    def _open(self, menu: QMenu) -> None:
        commands, add = self._commands, partial(self.add, menu)
        add("open", "&Open Video…", commands.open_file, Key.Open, "Open a video or an image", short="Open")
        add("folder", "Open &Folder of Frames…", commands.open_folder)
        self.recent = menu.addMenu("Open &Recent")
        self.recent.aboutToShow.connect(self._list_recent)
        add(
            "camera",
            "Choose Ca&mera…",
            commands.choose_camera,
            "Ctrl+K",
            "Choose a camera and its mode",
            short="Camera",
        )
        add("stream", "Open S&tream…", commands.open_stream, "Ctrl+U")
        add("demo", "Play the &Demo", partial(self._controller.open_source, DEMO), tip="A synthetic face")
        menu.addSeparator()

    def _save(self, menu: QMenu) -> None:
        controller, commands, add = self._controller, self._commands, partial(self.add, menu)
        add(
            "record", "Re&cord", commands.record, "Ctrl+R", "Save the camera as video, with its CSV",
            checked=lambda: controller.state.recording,
            enabled=lambda: controller.state.recording
            or (controller.state.live and controller.snapshot and controller.snapshot.lanes),
        )  # fmt: skip
        add("snapshot", "Take &Snapshot", commands.take_snapshot, "Ctrl+Shift+S", enabled=lambda: controller.state.name)
        add("where", "Save Recordings &In…", commands.choose_folder)
        add(
            "export", "&Export…", commands.export, "Ctrl+E", "Track the whole file into any format",
            enabled=lambda: controller.state.name and not controller.state.live and not commands.exporter.running,
        )  # fmt: skip
        add("cancel export", "C&ancel Export", commands.exporter.cancel, enabled=lambda: commands.exporter.running)
        menu.addSeparator()
        add("quit", "&Quit", commands.quit, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._controller.preferences.recent:
            self.recent.addAction(Path(path).name.replace("&", "&&"), partial(self._controller.open_source, path))
        self.recent.addSeparator()
        self.recent.addAction("&Clear the List", lambda: self._controller.change(recent=()))

    def _playback(self, menu: QMenu) -> None:
        controller, session = self._controller, self._controller.session
        add = partial(self.add, menu, enabled=lambda: controller.seekable)
        add("play", "&Play", lambda: session.play(not controller.state.playing), "Space", "Play or pause")
        add("back", "Step &Back", lambda: session.step(-1), ",", "One frame back, also on the left arrow", short="|◀")
        add(
            "forward",
            "Step &Forward",
            lambda: session.step(1),
            ".",
            "One frame on, also on the right arrow",
            short="▶|",
        )
        add("start", "Go to the &Start", lambda: session.seek(1), "Home")
        add("slower", "Slo&wer", partial(self._shift_speed, -1), "[")
        add("faster", "F&aster", partial(self._shift_speed, 1), "]")
        self.switch(menu, "loop", "&Loop", "L", "Start again at the end")

    def _shift_speed(self, by: int) -> None:
        speeds = list(SPEEDS.values())
        self._controller.set_speed(speeds[min(max(speeds.index(self._controller.speed) + by, 0), len(speeds) - 1)])

    def _shift_downscale(self, by: int) -> None:
        self._controller.change(downscale=min(max(self._controller.preferences.downscale + by, 0), MAX_SLIDER))

    def _tracking(self, menu: QMenu) -> None:
        controller, add, group = self._controller, partial(self.add, menu), QActionGroup(menu)
        for number, (name, summary) in enumerate(ALGORITHM_SUMMARIES.items(), 1):
            group.addAction(self.choice(menu, "algorithm", name, name, str(number), summary))
        menu.addSeparator()
        add("coarser", "Downscale &More", partial(self._shift_downscale, 1), "+ =")
        add("finer", "Downscale &Less", partial(self._shift_downscale, -1), "-")
        self.switch(menu, "keyframes", "&Keyframes", "K", "Let the aligner check and teach the fitter")
        add("faces", "Number of &Faces…", self._commands.choose_faces)
        detectors, group = menu.addMenu("&Detector"), QActionGroup(menu)
        for name, summary in DETECTOR_SUMMARIES.items():
            group.addAction(self.choice(detectors, "detector", name, name, tip=summary))
        add("reset", "&Reset", controller.session.reset, "R", "Forget the faces and look again")
        menu.addSeparator()
        add(
            "compare",
            "&Compare",
            controller.compare,
            "C",
            "Algorithms side by side",
            checked=lambda: controller.comparing,
        )
        compared = menu.addMenu("&Algorithms to Compare")
        for name in ALGORITHMS:
            self.member(compared, "compared", name, name, None, ALGORITHMS, least=2)
        menu.addSeparator()
        self._personal(menu.addMenu("&Personal Model"))
        for sender in SENDERS.values():
            self._live(menu.addMenu(f"&{sender.title}"), sender)
        recentre = partial(controller.session.with_attachments, Attachments.recentre)
        add(
            "recentre",
            "Re-ce&ntre",
            recentre,
            "X",
            "Send this pose as straight ahead",
            enabled=lambda: controller.state.sending,
        )

    def _live(self, menu: QMenu, sender: type[Sender]) -> None:
        controller, name = self._controller, sender.name
        self.add(
            menu, f"send {name}", f"&Send {sender.sends.title()}", partial(controller.send, name), sender.key,
            checked=lambda: name in controller.state.sending,
        )  # fmt: skip
        self.add(menu, f"address {name}", "&Address…", partial(self._commands.choose_target, name))

    def _personal(self, menu: QMenu) -> None:
        controller, commands, add = self._controller, self._commands, partial(self.add, menu)
        during, change = partial(add, enabled=lambda: controller.state.calibrating), controller.session.with_attachments
        add(
            "calibrate", "&Calibrate", partial(change, partial(Attachments.calibrate, start=True)), "Ctrl+L",
            "Learn your face close up, to track it far away",
            enabled=lambda: controller.state.name and not controller.state.calibrating,
        )  # fmt: skip
        during(
            "finish", "F&inish Calibrating", partial(change, Attachments.finish_calibration), "Return", short="Finish"
        )
        abandon = partial(change, partial(Attachments.calibrate, start=False))
        during("abandon", "C&ancel Calibrating", abandon, "Esc", short="Cancel")
        menu.addSeparator()
        add("save", "&Save…", commands.save_personal, Key.Save, enabled=lambda: controller.model)
        add("load", "&Load…", commands.load_personal)
        add("forget", "&Forget", commands.forget_personal, enabled=lambda: controller.model)

    def _view(self, menu: QMenu) -> None:
        for layer, (text, keys) in LAYER_NAMES.items():
            self.member(menu, "layers", layer, text, keys, LAYER_NAMES)
        menu.addSeparator()
        self.switch(menu, "zoom", "&Zoom to the Face", "Z", "Zoom to the face", short="Zoom")
        self.switch(menu, "mirror", "Mi&rror the Camera", "M", "Only the preview: saved data is never mirrored")
        self.switch(menu, "details", "&Details", "D", "What the fitter sees, and plots of the measurements")
        self.add(menu, "full", "&Full Screen", self._commands.toggle_full_screen, "F11")
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for theme in THEMES:
            group.addAction(self.choice(themes, "theme", theme, f"&{theme.title()}"))
        menu.addSeparator()
        self.add(menu, "defaults", "R&estore Default Settings", self._controller.restore_defaults)

    def refresh(self) -> None:
        super().refresh()
        self.named["play"].setText("&Pause" if self._controller.state.playing else "&Play")
