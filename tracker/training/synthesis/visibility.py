"""Which of the 70 points the head itself hides, by its pose."""

import cv2
import numpy as np
from scipy.interpolate import RegularGridInterpolator

from tracker.core.head import Head, slide_at
from tracker.core.scheme import JAW, MIRROR, POINTS
from tracker.outputs.raster import depths_of
from tracker.training.synthesis.pictures import SIDE
from tracker.training.synthesis.render import in_picture

YAWS, TILTS = np.radians(np.arange(-120, 121, 5)), np.radians(np.arange(-80, 81, 10))
SEEN, HIDDEN = 4.0, 12.0  # mm behind the farthest surface beside a point, between which it goes out of sight
# Pixels that count as beside a point. The jaw's points and the midline's can lie on the outline, and are seen there.
REACH = np.where(np.isin(range(POINTS), JAW), 4, 2 * (np.arange(POINTS) == MIRROR))


def visibility(head: Head, yaws: np.ndarray, tilts: np.ndarray) -> np.ndarray:
    """(count, 70) from 0 to 1, on the mean head."""
    table = np.array([[_seen(head, yaw, tilt) for tilt in TILTS] for yaw in YAWS])
    poses = np.c_[yaws.clip(YAWS[0], YAWS[-1]), tilts.clip(TILTS[0], TILTS[-1])]
    return np.asarray(RegularGridInterpolator((YAWS, TILTS), table)(poses))


def _seen(head: Head, yaw: float, tilt: float) -> np.ndarray:
    depths = depths_of(in_picture(head.surface.mean.astype(np.float32), yaw, tilt), head.triangles, SIDE)
    points = in_picture(head.landmarks.mean + slide_at(head.slide, yaw), yaw, tilt)
    columns, rows = points[:, :2].round().astype(int).T
    beside = {reach: cv2.dilate(depths, np.ones((2 * reach + 1,) * 2)) for reach in set(REACH.tolist())}
    farthest = [beside[reach][row, column] for reach, row, column in zip(REACH, rows, columns, strict=True)]
    return np.interp(points[:, 2] - farthest, (SEEN, HIDDEN), (1, 0))
