"""The first face as a CSV of the Live Link Face app. Importers take a row for a frame, and fail on an empty cell."""

import math

import numpy as np

from tracker.core.results import Pose, Result
from tracker.outputs.arkit import ANGLES, LIVE_LINK_RATE, SHAPES, live_link_values
from tracker.outputs.files.table import TableWriter
from tracker.outputs.motion import Puppeteer, Style
from tracker.sources.base import Frame

SWAPPED = {"JawLeft": "JawRight", "JawRight": "JawLeft", "MouthLeft": "MouthRight", "MouthRight": "MouthLeft"}
NAMES = [SWAPPED.get(name, name) for name in SHAPES] + ANGLES  # the app's header is not in its packets' order
ORDER = np.array([(SHAPES + ANGLES).index(name) for name in NAMES])
ROW = f"%02d:%02d:%02d:%02d.000,{len(NAMES)}" + ",%.4f" * len(NAMES) + "\n"
FACING_THE_CAMERA = Pose(0, 0, 0, 0, 0, 0)
LONGEST_GAP = 10 * LIVE_LINK_RATE  # rows between two frames, at most, so that a time-lapse cannot fill the disk


class LiveLinkWriter(TableWriter):
    """A video is resampled to the app's rate. A photograph gets one row."""

    name, title, ending = "livelink", "Live Link Face's CSV, for Blender and Unreal", "_livelink.csv"

    def begin(self) -> None:
        super().begin()
        self._append(",".join(["Timecode", "BlendShapeCount", *NAMES]) + "\n")
        self._next, self._place, self._values = 0, -1.0, np.zeros(len(NAMES))  # the last frame's, among the rows

    def add(self, frame: Frame, result: Result) -> None:
        if anew := self.source.unrelated or not self._next:
            self._puppeteer = Puppeteer(Style(smoothing=0), FACING_THE_CAMERA)
        motion = self._puppeteer.update(result.faces[0] if result.faces else None, result.timestamp)
        place = self._next if anew else round(motion.time * LIVE_LINK_RATE, 3)
        values, last, text = live_link_values(motion)[ORDER], math.floor(place), ""
        for row in range(max(self._next, last - LONGEST_GAP), last + 1):
            between = values + (self._values - values) * ((place - row) / (place - self._place))
            seconds, frames = divmod(row, LIVE_LINK_RATE)
            text += ROW % (seconds // 3600, seconds // 60 % 60, seconds % 60, frames, *between.tolist())
        self._append(text.replace("-0.0000", "0.0000"))
        self._next, self._place, self._values = last + 1, place, values
