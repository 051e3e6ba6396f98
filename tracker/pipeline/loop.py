"""The one step that the window, the commands and the Python API all take."""

from dataclasses import replace

from tracker.core.results import Result
from tracker.sources.base import Damage, Frame, Source
from tracker.tracking.tracker import Tracker


def step(tracker: Tracker, source: Source, frame: Frame) -> Result:
    if frame.damage == Damage.LOST:
        result = Result(frame.number, frame.timestamp, (), tracker.settings.algorithm, 0.0)
    elif source.unrelated:
        result = replace(tracker.still(frame.grey), frame=frame.number, timestamp=frame.timestamp)
    else:
        tracker.live = source.live
        result = tracker.update(frame.grey, frame.timestamp, frame.number)
    return replace(result, damaged=bool(frame.damage), file=frame.file) if frame.damage or frame.file else result
