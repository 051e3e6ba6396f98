"""The one step that the window, the commands and the Python API all take."""

import cv2

from tracker.sources.base import Frame, Source
from tracker.tracking.results import Result
from tracker.tracking.tracker import Tracker


def step(tracker: Tracker, source: Source, frame: Frame) -> Result:
    return tracker.still(frame.grey) if source.still else tracker.update(frame.grey, frame.timestamp, frame.number)


def use_one_thread() -> None:
    """For a process that is ours: OpenCV's workers would only spin on pictures this small."""
    cv2.setNumThreads(1)
