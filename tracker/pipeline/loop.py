"""The one step that the window, the commands and the Python API all take."""

from tracker.core.results import Result
from tracker.sources.base import Frame, Source
from tracker.tracking.tracker import Tracker


def step(tracker: Tracker, source: Source, frame: Frame) -> Result:
    return tracker.still(frame.grey) if source.still else tracker.update(frame.grey, frame.timestamp, frame.number)
