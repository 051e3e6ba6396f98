"""Starting Qt, with advice where it cannot start."""

import os
import signal
import sys
import threading

from tracker.core.errors import RaftrackError
from tracker.model.aam import Model

DEBIAN_PACKAGES = "libxcb-cursor0 libxkbcommon-x11-0 libxcb-icccm4 libxcb-keysyms1 libxcb-shape0 libegl1"
LIBRARY_ADVICE = f"on Debian or Ubuntu, run: sudo apt install {DEBIAN_PACKAGES}"
SIGNAL_POLL_MS = 300  # Python sees Ctrl-C only when Qt hands control back to it


def startup_advice(complaints: list[str]) -> str:
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        return "there is no display to open the window on; `raftrack track` works without one"
    if refused := [complaint for complaint in complaints if "could not connect" in complaint]:
        return f"cannot open the window: {refused[0]}"
    return f"cannot open the window, because Qt lacks a system library; {LIBRARY_ADVICE}"


def launch(source: str | None, algorithm: str | None, model: Model | None) -> int:
    try:
        from PySide6.QtCore import QTimer, QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise RaftrackError(f"cannot load Qt ({error}); {LIBRARY_ADVICE}") from error
    from tracker.gui.preferences import PreferenceFile, default_path
    from tracker.gui.window import Window

    complaints: list[str] = []

    def note(kind: QtMsgType, _: object, message: str) -> None:
        complaints.append(message.strip())
        if kind == QtMsgType.QtFatalMsg:  # Qt would abort with a core dump
            print(f"raftrack: {startup_advice(complaints)}", file=sys.stderr, flush=True)
            os._exit(1)

    qInstallMessageHandler(note)
    application = QApplication(["raftrack"])
    qInstallMessageHandler(None)
    window = Window(PreferenceFile(default_path()), model)
    if algorithm:
        window.controller.change(algorithm=algorithm)
    window.controller.open_source(source)
    window.show()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: window.shut_down())
    QTimer(window, interval=SIGNAL_POLL_MS, timeout=lambda: None).start()
    status = application.exec()
    if threading.active_count() > 1:
        # Everything is saved. A thread still inside the compiler or a stalled camera would crash Python's exit.
        os._exit(status)
    return status
