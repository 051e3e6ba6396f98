"""What is known of one face in one frame, before anything is measured from it.

A *placement* is the similarity from face units to frame pixels. In face units the head is upright, at the origin, and
as large as it would be if it faced the camera and were 1 wide.
"""

import math
from typing import NamedTuple

import numpy as np

from tracker.core.settings import Settings

USUAL_INTERVAL = 1 / 30  # seconds between frames that carry no time; constants "a usual frame" refer to it


class Step(NamedTuple):
    """One frame, as a track gets it."""

    frame: np.ndarray  # grey, uint8
    settings: Settings
    interval: float = USUAL_INTERVAL  # seconds since the frame before
    cut: bool = False  # the picture is unlike the one before
    steadiness: float = 0.0  # the picture's correlation with its mean over the last second or so


class Alignment(NamedTuple):
    """The aligner's reading of one face."""

    points: np.ndarray  # (70, 2) in frame pixels; a hidden one is where it would project
    placement: np.ndarray
    errors: np.ndarray  # (70,): how far off it expects each point to be, in frame pixels
    visible: np.ndarray  # (70,) from 0 to 1
    error: float  # the mean of the visible points' errors, in face widths
    face: float  # the log odds that the crop shows an upright face
    covered: float  # the log odds that a hand or an object is in front of it
    yaw: float  # radians from the line of sight; see `core.rotations`
    tilt: float
    amounts: np.ndarray  # of the 3D head's identity modes, then of its expressions
    crop: np.ndarray  # what the aligner saw

    @property
    def width(self) -> float:
        """Of the face, in frame pixels."""
        return math.hypot(self.placement[0, 0], self.placement[1, 0])


class Reading(NamedTuple):
    """What the close-ups make of a face's three parts: the right eye, the left eye and the mouth."""

    points: np.ndarray  # (70, 2) in frame pixels; those of no part are as they were given
    errors: np.ndarray  # (70,): how far off each is expected to be, in face widths; infinite if it was not read
    seen: np.ndarray  # (3,): the chance that nothing hides the part
    gaps: np.ndarray  # (3,): between its lids or lips, in face widths
    gap_errors: np.ndarray
    shapes: np.ndarray  # the blendshapes, in the order of `EXPRESSIONS`
    sight: np.ndarray  # each eye's row is x and y of its gaze's unit vector, about the camera's line of sight to it


class Observation(NamedTuple):
    points: np.ndarray  # (70, 2) in frame pixels
    placement: np.ndarray
    noise: np.ndarray  # (70,): the movement of each point, in frame pixels, that may be only jitter
    correction: np.ndarray | None  # (70, 2): the part of the points' movement that is a keyframe's, not the face's
    alignment: Alignment  # of the latest keyframe, with each point's error and visibility
    reading: Reading
    algorithm: str  # what gave the points
    keyframe: bool  # the aligner ran on this frame
    restarted: bool  # the points do not continue from the frame before
    residual: float  # of the fit, in units of the face's contrast; 0 where nothing was fitted
    iterations: int
    seconds: float  # spent on fitting
