"""Every action, with its menu, shortcut, icon and sentence."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMenu, QMenuBar

from tracker.core.settings import ALGORITHM_SUMMARIES, DETECTOR_SUMMARIES
from tracker.gui.actions import Actions, Key
from tracker.gui.commands import Commands
from tracker.gui.controller import Controller
from tracker.gui.preferences import MAX_SLIDER, THEMES
from tracker.gui.theme import glyph
from tracker.gui.transport import SPEEDS
from tracker.outputs.registry import SENDERS
from tracker.pipeline.attachments import Attachments
from tracker.sources.address import DEMO

LAYER_NAMES = {
    "points": ("&Points", "P", "The 68 points of the face. Hidden ones are grey rings."),
    "contours": ("&Contours", "O", "Lines along the jaw, brows, nose, eyes and lips."),
    "mesh": ("Fitter's &Mesh", "G", "The triangles between the points."),
    "dense": ("Dense Me&sh", "W", "The 3D head, laid over the face."),
    "pupils": ("P&upils", "U", "A point for each pupil."),
    "gaze": ("&Gaze Arrows", "E", "Where each eye looks."),
    "axes": ("Pose &Axes", "A", "Which way the head points."),
    "numbers": ("Point &Numbers", "N", "Each point's number in the CSV."),
    "inset": ("&Inset of the Fitter's Pixels", "I", "The few pixels that the fitter sees."),
}


class Menus(Actions):
    def __init__(self, controller: Controller, commands: Commands, bar: QMenuBar) -> None:
        super().__init__(controller)
        self._commands, self._playing = commands, False
        self._open(file := bar.addMenu("&File"))
        self._save(file)
        self._playback(bar.addMenu("&Playback"))
        self._tracking(bar.addMenu("&Tracking"))
        self._view(bar.addMenu("&View"))
        self._send(bar.addMenu("&Send"))
        self._help(bar.addMenu("&Help"))

    # fmt: off
    def _open(self, menu: QMenu) -> None:
        controller, commands, add = self._controller, self._commands, partial(self.add, menu)
        add("open", "&Open Video…", commands.open_file, Key.Open, "Open a video or an image.",
            short="Open", icon="folder-open-outline")
        add("folder", "Open &Folder of Frames…", commands.open_folder, tip="Track a folder's images, in order.")
        self.recent = menu.addMenu("Open &Recent")
        self.recent.aboutToShow.connect(self._list_recent)
        add("camera", "Choose Ca&mera…", commands.choose_camera, "Ctrl+K", "Choose a camera and its mode.",
            short="Camera", icon="webcam")
        add("stream", "Open S&tream…", commands.open_stream, "Ctrl+U", "Track a camera on the network.")
        add("demo", "Play the &Demo", partial(controller.open_source, DEMO), tip="Track a synthetic face.")
        menu.addSeparator()
        add("result", "Open Resu&lt…", commands.open_result, tip="Review a CSV that was made from the open file.",
            enabled=lambda: controller.on_file)
        add("review", "Re&view", lambda on: controller.review(controller.state.stored if on else None), "V",
            "Show the stored result in place of tracking again.",
            checked=lambda: bool(controller.state.reviewed or controller.state.reading),
            enabled=lambda: controller.state.stored)
        menu.addSeparator()

    def _save(self, menu: QMenu) -> None:
        controller, commands, add = self._controller, self._commands, partial(self.add, menu)
        add("record", "Re&cord", commands.record, "Ctrl+R", "Save the camera as video, with its CSV.",
            icon="record-circle-outline", checked=lambda: controller.state.recording,
            enabled=lambda: controller.state.recording
            or (controller.state.live and controller.snapshot and controller.snapshot.lanes))
        add("snapshot", "Take &Snapshot", commands.take_snapshot, "Ctrl+Shift+S", "Save this frame with its overlay.",
            enabled=lambda: controller.state.name)
        add("where", "Save Recordings &In…", commands.choose_folder, tip="Choose where recordings and snapshots go.")
        add("export", "&Export…", commands.export, "Ctrl+E", "Track whole files into any format.",
            icon="tray-arrow-down", enabled=lambda: not commands.exporter.running)
        add("cancel export", "C&ancel Export", commands.exporter.cancel, enabled=lambda: commands.exporter.running)
        menu.addSeparator()
        add("quit", "&Quit", commands.quit, "Ctrl+Q", "Close the window.").setMenuRole(QAction.MenuRole.QuitRole)

    def _playback(self, menu: QMenu) -> None:
        controller, session = self._controller, self._controller.session
        add = partial(self.add, menu, enabled=lambda: controller.seekable)
        add("play", "&Play", lambda: session.play(not controller.state.playing), "Space", "Play or pause.", icon="play")
        add("back", "Step &Back", lambda: session.step(-1), ",", "One frame back; also on the left arrow.",
            icon="step-backward")
        add("forward", "Step &Forward", lambda: session.step(1), ".", "One frame on; also on the right arrow.",
            icon="step-forward")
        add("start", "Go to the &Start", lambda: session.seek(1), "Home", "Go to the first frame.")
        add("slower", "Slo&wer", partial(self._shift_speed, -1), "[", "Down to a quarter of the speed.")
        add("faster", "F&aster", partial(self._shift_speed, 1), "]", "Up to as fast as possible.")
        self.switch(menu, "loop", "&Loop", "L", "Start again at the end.", icon="repeat")

    def _tracking(self, menu: QMenu) -> None:
        controller, add, group = self._controller, partial(self.add, menu), QActionGroup(menu)
        for number, (name, summary) in enumerate(ALGORITHM_SUMMARIES.items(), 1):
            group.addAction(self.choice(menu, "algorithm", name, name, str(number), summary))
        menu.addSeparator()
        add("coarser", "Downscale &More", partial(self._shift_downscale, 1), "+ =", "Give the fitter fewer pixels.")
        add("finer", "Downscale &Less", partial(self._shift_downscale, -1), "-", "Give it more; past 1 is automatic.")
        self.switch(menu, "keyframes", "&Keyframes", "K", "Let a network check and teach the fitter now and then.",
                    icon="rhombus-split-outline")
        detectors, group = menu.addMenu("&Detector"), QActionGroup(menu)
        for name, summary in DETECTOR_SUMMARIES.items():
            group.addAction(self.choice(detectors, "detector", name, name, tip=summary))
        add("normal", "&Back to Normal", controller.back_to_normal, tip="Undo the experimental settings above.")
        menu.addSeparator()
        add("faces", "Number of &Faces…", self._commands.choose_faces, tip="Follow several people at once.")
        add("reset", "&Reset", controller.session.reset, "R", "Forget the faces and look again.")
        menu.addSeparator()
        add("compare", "&Compare", controller.compare, "C", "Run several algorithms side by side.",
            icon="compare", checked=lambda: controller.comparing and not controller.state.reviewed)
        compared = menu.addMenu("&Algorithms to Compare")
        for name, summary in ALGORITHM_SUMMARIES.items():
            self.member(compared, "compared", name, name, None, summary, ALGORITHM_SUMMARIES, least=2)
        menu.addSeparator()
        self._personal(menu.addMenu("&Personal Model"))

    def _personal(self, menu: QMenu) -> None:
        controller, commands, add = self._controller, self._commands, partial(self.add, menu)
        during, change = partial(add, enabled=lambda: controller.state.calibrating), controller.session.with_attachments
        add("calibrate", "&Calibrate", partial(change, partial(Attachments.calibrate, start=True)), "Ctrl+L",
            "Learn your face close up, to track it far away.",
            enabled=lambda: controller.state.name and not controller.state.calibrating)
        during("finish", "F&inish Calibrating", partial(change, Attachments.finish_calibration), "Return",
               "Build the model from what has been seen.", short="Finish")
        during("abandon", "C&ancel Calibrating", partial(change, partial(Attachments.calibrate, start=False)), "Esc",
               "Stop, and keep nothing.", short="Cancel")
        menu.addSeparator()
        add("save", "&Save…", commands.save_personal, Key.Save, "Keep the personal model in a file.",
            enabled=lambda: controller.model)
        add("load", "&Load…", commands.load_personal, tip="Track with a model from a file.")
        add("forget", "&Forget", commands.forget_personal, tip="Go back to the shipped model.",
            enabled=lambda: controller.model)

    def _view(self, menu: QMenu) -> None:
        controller, switch = self._controller, partial(self.switch, menu)
        switch("face", "Face Pane&l", "F", "The 3D head, its angles, blinks and blendshapes.",
               short="Face", icon="emoticon-outline")
        switch("head", "&3D Head", "T", "Show the dense head in the Face panel.", short="3D head", icon="head-outline")
        switch("details", "&Details", "D", "What the fitter sees, and plots of the measurements.", icon="chart-line")
        menu.addSeparator()
        for layer, (text, keys, tip) in LAYER_NAMES.items():
            self.member(menu, "layers", layer, text, keys, tip, LAYER_NAMES)
        menu.addSeparator()
        self.add(menu, "zoom", "&Zoom to the Face", lambda on: controller.change(**{controller.zoom_field: on}), "Z",
                 "Keep the face large, and in the middle.", short="Zoom", icon="magnify-scan",
                 checked=lambda: getattr(controller.preferences, controller.zoom_field))
        switch("mirror", "Mi&rror the Camera", "M", "Only the preview: saved data is never mirrored.")
        switch("hidden", "&Hide the Picture", "H", "Show the tracking, and nothing that the camera sees.",
               short="Hide the picture")
        self.add(menu, "full", "&Full Screen", self._commands.toggle_full_screen, "F11", "Fill the screen, or stop.")
        themes, group = menu.addMenu("&Theme"), QActionGroup(menu)
        for theme in THEMES:
            group.addAction(self.choice(themes, "theme", theme, f"&{theme.title()}"))
        menu.addSeparator()
        self.add(menu, "defaults", "R&estore Default Settings", controller.restore_defaults)

    def _send(self, menu: QMenu) -> None:
        controller, add = self._controller, partial(self.add, menu)
        self.switch(menu, "send", "Send &Panel", "S", "Drive an avatar or a game with this face.",
                    short="Send", icon="broadcast")
        menu.addSeparator()
        for name, sender in SENDERS.items():
            add(f"send {name}", sender.title, partial(controller.send, name), sender.key,
                f"Send {sender.sends} to {sender.listeners}.", checked=partial(self._sending, name))
        menu.addSeparator()
        add("recentre", "Re-&centre", partial(controller.session.with_attachments, Attachments.recentre), "X",
            "Take this pose as straight ahead.",
            enabled=lambda: controller.state.sending)
        add("rest", "Set the &Resting Face", controller.set_resting_face, "B",
            "Relax first: this expression will count as zero.", short="Set resting face",
            enabled=lambda: controller.snapshot and controller.snapshot.face and not controller.state.reviewed)
        add("unrest", "C&lear the Resting Face", partial(controller.rest_at, None), short="Clear",
            tip="Go back to the expression as it is measured.", enabled=lambda: controller.settings.resting_face)
        self.switch(menu, "mirror_avatar", "&Mirror the Avatar", None, "It moves as your reflection would.",
                    short="Mirror the avatar")

    def _help(self, menu: QMenu) -> None:
        show = partial(self._commands.show_help, self.named.values())
        self.add(menu, "keys", "&Keys", partial(show, 0), "F1", "List every key.")
        self.add(menu, "manual", "&Manual", partial(show, 1), tip="Read how to use the window.")
        self.add(menu, "about", "&About raftrack", self._commands.about)
    # fmt: on

    def _sending(self, name: str) -> bool:
        return name in self._controller.state.sending

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._controller.preferences.recent:
            self.recent.addAction(Path(path).name.replace("&", "&&"), partial(self._controller.open_source, path))
        self.recent.addSeparator()
        self.recent.addAction("&Clear the List", lambda: self._controller.change(recent=()))

    def _shift_speed(self, by: int) -> None:
        speeds = list(SPEEDS.values())
        self._controller.set_speed(speeds[min(max(speeds.index(self._controller.speed) + by, 0), len(speeds) - 1)])

    def _shift_downscale(self, by: int) -> None:
        self._controller.change(downscale=min(max(self._controller.preferences.downscale + by, 0), MAX_SLIDER))

    def refresh(self) -> None:
        super().refresh()
        if (playing := self._controller.state.playing) != self._playing:
            self._playing, self._icons["play"] = playing, "pause" if playing else "play"
            self.named["play"].setText("&Pause" if playing else "&Play")
            self.named["play"].setIcon(glyph(self._icons["play"]))
