"""A long run: memory and drift over many frames, then many switches and seeks in the window.

The video needs reference points beside it: a `.npy` of (frames, 70, 2), NaN where unknown.
"""

import argparse
import os
import tempfile
import threading
import time
from pathlib import Path

import common
import numpy as np

from tracker.api import ALGORITHMS, Tracker
from tracker.core.scheme import IBUG_POINTS, eye_distance

STRETCH = 300  # frames at each end of the video whose errors are compared


def error(found, truth):
    return np.nanmean(100 * np.linalg.norm(found - truth, axis=2)[:, :IBUG_POINTS].mean(axis=1) / eye_distance(truth))


def track_for_long(video, frames):
    """One tracker, on the video again and again."""
    truth, tracker, done = np.load(video.with_suffix(".npy")), Tracker(), 0
    while done < frames:
        found = np.full(truth.shape, np.nan)
        for number, grey in enumerate(common.grey_frames(video, len(truth))):
            for face in tracker.update(grey).faces:
                found[number] = face.points
        done += len(truth)
        first, last = (error(found[part], truth[part]) for part in (slice(STRETCH), slice(-STRETCH, None)))
        print(
            f"{done:7} frames  {common.resident_mb():.0f} MB  error {first:.2f} at the start, {last:.2f} at the end",
            flush=True,
        )


def use_the_window(video, switches, folder):
    from PySide6.QtWidgets import QApplication

    from tracker.gui.preferences import PreferenceFile
    from tracker.gui.window import Window

    def until(condition):
        deadline = time.monotonic() + 30
        while not (
            window.controller.snapshot and window.controller.snapshot.lane and condition(window.controller.snapshot)
        ):
            if time.monotonic() > deadline:
                raise SystemExit("the window has stopped answering")
            application.processEvents()
            time.sleep(0.001)

    application, random = QApplication([]), np.random.default_rng(0)
    window = Window(PreferenceFile(Path(folder, "settings.json")))
    window.show()
    for count in range(1, switches + 1):
        source, algorithm, number = ("demo", str(video))[count % 2], ALGORITHMS[count % 5], int(random.integers(2, 200))
        window.controller.open_source(source)
        window.controller.session.play(False)
        window.controller.change(algorithm=algorithm)
        until(lambda _, source=source: window.controller.state.name == source)
        window.controller.session.seek(number)
        until(
            lambda s, wanted=(number, algorithm): (s.number, s.lane.result.algorithm) == wanted and s.lane.result.faces
        )
        if count % (switches // 10 or 1) == 0:
            print(
                f"{count:7} switches and seeks  {common.resident_mb():.0f} MB  {threading.active_count()} threads",
                flush=True,
            )
    window.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--switches", type=int, default=1000)
    options = parser.parse_args()
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    common.prepare()
    track_for_long(options.video, options.frames)
    with tempfile.TemporaryDirectory() as folder:
        use_the_window(options.video, options.switches, folder)


if __name__ == "__main__":
    main()
