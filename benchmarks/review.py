"""How Review's reading, seeking and timeline grow with a result's length and its number of people."""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import common

from tracker.api import track
from tracker.outputs.files.table import HEADER, rows
from tracker.pipeline.history import History
from tracker.pipeline.review import Review
from tracker.sources.address import Address

SIZES = (240, 1), (100_000, 1), (2000, 64)  # frames, and people in each


def timed(work):
    started = time.process_time()
    return work(), 1000 * (time.process_time() - started)


def measure(path, source, frame, frames):
    from tracker.gui.timeline import PeopleLanes, Timeline

    memory, last, lanes = common.resident_mb(), frame._replace(number=frames), PeopleLanes(timeline := Timeline())
    review, reading = timed(lambda: Review(path, source, frame, lambda: True))
    review.show(frame, History())
    _, seeking = timed(lambda: review.show(last, History()))
    timeline.setMaximum(frames)
    lanes.resize(1000, 100)
    lanes.grab()
    _, drawing = timed(lambda: (lanes.show_attendance(review.attendance), lanes.grab()))
    grown = common.resident_mb() - memory
    return f"read in {reading:.0f} ms, {grown:.0f} MB; a seek {seeking:.0f} ms; the lanes {drawing:.1f} ms"


def main():
    from PySide6.QtWidgets import QApplication

    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    QApplication([])
    results = list(track("demo"))
    with Address.parse("demo").open() as source, tempfile.TemporaryDirectory() as folder:
        frame, path = source.read(), Path(folder, "result.csv")
        for frames, people in SIZES:
            with path.open("w") as file:
                file.write(HEADER)
                for n in range(frames):
                    result = results[n % len(results)]
                    faces = tuple(replace(result.faces[0], id=person) for person in range(people))
                    file.write(rows(replace(result, frame=n + 1, timestamp=n / 30, faces=faces)))
            print(f"{frames:7} frames of {people:2}: {measure(path, source, frame, frames)}")


if __name__ == "__main__":
    main()
