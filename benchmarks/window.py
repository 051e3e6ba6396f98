"""The window's start, CPU share, lag and memory, on camera 0 or on any source of over 15 seconds."""

import argparse
import tempfile
import time
from pathlib import Path

STARTED = time.perf_counter()
SETTLING, MEASURING = 3, 10  # seconds


def main():
    import common
    from PySide6.QtCore import QEventLoop, QTimer
    from PySide6.QtWidgets import QApplication

    from tracker.gui.preferences import PreferenceFile
    from tracker.gui.window import Window

    def run(seconds):
        loop = QEventLoop()
        QTimer.singleShot(int(1000 * seconds), loop.quit)
        loop.exec()

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", nargs="?")
    parser.add_argument("--on", nargs="+", default=[], metavar="ACTION", help='such as head, details or "layers dense"')
    parser.add_argument("--faces", type=int, default=1)
    options = parser.parse_args()
    common.cv2.setNumThreads(1)
    QApplication([])
    with tempfile.TemporaryDirectory() as folder:
        window = Window(PreferenceFile(Path(folder, "settings.json")))
        window.controller.change(max_faces=options.faces)
        for name in options.on:
            window.menus.named[name].trigger()
        window.controller.open_source(options.source)
        window.show()
        for stage, reached in (
            ("picture", lambda: window.controller.snapshot),
            ("tracking", lambda: window.controller.snapshot.lanes),
        ):
            while not reached():
                run(0.02)
            print(f"{stage} after {time.perf_counter() - STARTED:.2f} s")
        run(SETTLING)
        first, cpu, lags = window.controller.snapshot, time.process_time(), {}
        view = window.stage.grid.views[0]
        paint = view.paintEvent
        view.paintEvent = lambda event: (
            paint(event),
            lags.setdefault((now := window.controller.snapshot).number, time.perf_counter() - now.timestamp),
        )
        began = time.perf_counter()
        run(MEASURING)
        share, last = (time.process_time() - cpu) / (time.perf_counter() - began), window.controller.snapshot
        rate, late = (last.number - first.number) / (last.timestamp - first.timestamp), list(lags.values())
        print(f"{share:.1%} of one core at {rate:.1f} fps, in a window of {window.width()}×{window.height()}")
        painted = sum(number in lags for number in range(first.number + 1, last.number))
        spread = 1000 * (max(late) - min(late))
        print(f"{painted} of {last.number - first.number - 1} frames painted, with lag within {spread:.0f} ms")
        print(f"{common.resident_mb():.0f} MB, {len(last.lane.result.faces)} faces")
        window.close()


if __name__ == "__main__":
    main()
