"""What tracking returns."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracker.core.blendshapes import Blendshapes
from tracker.core.head import shipped_head
from tracker.core.rotations import rotation
from tracker.core.scheme import IBUG_POINTS
from tracker.core.settings import Camera

Vector = tuple[float, float, float]


class Pose(NamedTuple):
    """The head in camera axes (x right, y down, z away), as in OpenFace: mm, and radians for R = Rx·Ry·Rz."""

    tx: float
    ty: float
    tz: float
    rx: float  # positive looks down
    ry: float  # positive turns to the image's left
    rz: float  # positive tilts clockwise in the image

    @property
    def matrix(self) -> np.ndarray:
        """R, from the head's axes to the camera's."""
        return rotation(float(self.rx), float(self.ry), float(self.rz))


class Gaze(NamedTuple):
    """Unit vectors in camera axes, as in OpenFace: (0, 0, -1) is straight ahead. NaN for a shut or hidden eye."""

    right: Vector
    left: Vector

    @property
    def angles(self) -> tuple[float, float]:
        """Of both eyes, or of the one that is seen, in radians: toward the image's right, and down."""
        (a, b, c), (d, e, f) = (
            self.left if math.isnan(self.right[0]) else self.right,
            self.right if math.isnan(self.left[0]) else self.left,
        )
        return math.atan2(a + d, -c - f), math.atan2(b + e, -c - f)


class HeadMesh(NamedTuple):
    vertices: np.ndarray  # (v, 3) in camera axes, in mm
    triangles: np.ndarray  # (t, 3)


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
    blendshapes: Blendshapes
    gaze: Gaze
    identity: np.ndarray  # the person's amounts of the 3D head's identity modes
    camera: Camera  # through which the pose was worked out

    @property
    def box(self) -> tuple[float, float, float, float]:
        """Left, top, width and height of the 68 points, in pixels."""
        xs, ys = self.points[:IBUG_POINTS].T.tolist()
        return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)

    @property
    def points_3d(self) -> np.ndarray:
        """(70, 3) in camera axes, in mm: on each point's line of sight, at the 3D head's depth."""
        depths = self._posed(shipped_head().landmarks.shaped(self.amounts))[:, 2:]
        return np.hstack([(self.points - self.camera[2:]) / self.camera[:2] * depths, depths])

    def mesh(self) -> HeadMesh:
        """The person's dense head, posed and with its expression. A part that cannot be seen is at rest."""
        head = shipped_head()
        return HeadMesh(self._posed(head.surface.shaped(self.amounts)), head.triangles)

    @property
    def amounts(self) -> np.ndarray:
        """Of the 3D head's modes: the identity, then the expression."""
        return np.concatenate([self.identity, np.nan_to_num(self.blendshapes.array)])

    def _posed(self, vertices: np.ndarray) -> np.ndarray:
        return np.asarray((vertices - shipped_head().centre) @ self.pose.matrix.T + self.pose[:3])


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
