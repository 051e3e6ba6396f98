"""Check an installed raftrack: its command tracks the demo, and so does its window."""

import csv
import subprocess
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

import tracker
from tracker.gui.help import MANUAL
from tracker.gui.preferences import PreferenceFile
from tracker.gui.window import Window

assert "site-packages" in tracker.__file__, tracker.__file__
assert not list(Path(tracker.__file__).parent.rglob("float")), "the float weights are not for the wheel"
assert MANUAL.is_file(), MANUAL
subprocess.run([Path(sys.executable).with_name("raftrack"), "track", "demo", "--out-dir", "results"], check=True)
with Path("results/demo.csv").open() as file:
    assert [row["success"] for row in csv.DictReader(file)] == ["1"] * 240

application = QApplication([])
window = Window(PreferenceFile(Path("settings.json")))
window.controller.open_source("demo")
window.show()
QTimer(
    window,
    interval=100,
    timeout=lambda: window.controller.snapshot and window.controller.snapshot.number > 5 and window.close(),
).start()
QTimer.singleShot(60_000, window.close)
application.exec()
assert window.controller.session.attendance.marks[:5] == bytes([1] * 5)
print("the installed command and window both track the demo")
