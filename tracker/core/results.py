"""What tracking returns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Pose(NamedTuple):
    """The head in camera axes (x right, y down, z away), as in OpenFace: mm, and radians for R = Rx·Ry·Rz."""

    tx: float
    ty: float
    tz: float
    rx: float  # positive looks down
    ry: float  # positive turns to the image's left
    rz: float  # positive tilts clockwise in the image


@dataclass(frozen=True, eq=False)
class Face:
    """One face in one frame. Right and left are the subject's."""

    id: int  # from 0; a new person gets a new one
    points: np.ndarray  # (70, 2) of (x, y); (0, 0) is the centre of the top-left pixel
    confidence: float  # 0 to 1
    pose: Pose
    eye_open_right: float  # 0 shut to 1 open, for this person; NaN where it cannot be seen
    eye_open_left: float
    mouth_open: float
    algorithm: str  # what produced the points
    keyframe: bool  # whether the aligner ran
    iterations: int
    fit_ms: float
    visible: np.ndarray  # (70,) from 0 to 1, at the latest keyframe; a hidden point is where it would project
    errors: np.ndarray  # (70,): how far off each point was then expected to be, in pixels


@dataclass(frozen=True, eq=False)
class Result:
    """One frame."""

    frame: int  # from 1
    timestamp: float  # seconds from the first frame
    faces: tuple[Face, ...]
    algorithm: str
    track_ms: float
    damaged: bool = False  # the frame was lost, and has no faces; or the decoder had to patch it
    file: str | None = None  # its name, if the frame is one image of a folder
