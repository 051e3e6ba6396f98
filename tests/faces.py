"""Faces whose pose, gaze and expression are given, for testing what is made of them."""

import math

import numpy as np

from tracker.analysis.pose import project
from tracker.api import Face, Gaze, Pose, Result
from tracker.core.blendshapes import Blendshapes
from tracker.core.head import shipped_head
from tracker.core.scheme import EXPRESSIONS, IDENTITY_MODES

CAMERA = (500.0, 500.0, 320.0, 240.0)
AHEAD = Pose(0, 0, 600, 0, 0, 0)
UNSEEN = (math.nan,) * 3


def made(pose=AHEAD, look=(0, 0, -1), eyes=(1, 1), number=0, **shapes):
    """`look` is in the head's axes, and `eyes` is the openness of the right and the left."""
    head, gaze = shipped_head(), tuple(pose.matrix @ look / np.linalg.norm(look))
    return Face(
        id=number, points=project(pose, CAMERA, head.landmarks.mean - head.centre), confidence=1.0, pose=pose,
        eye_open_right=eyes[0], eye_open_left=eyes[1], mouth_open=0.0, algorithm="network", keyframe=True, iterations=0,
        fit_ms=0.0, visible=np.ones(70), errors=np.zeros(70), gaze=Gaze(gaze, gaze), identity=np.zeros(IDENTITY_MODES),
        blendshapes=Blendshapes(np.array([shapes.get(name, 0.0) for name in EXPRESSIONS])), camera=CAMERA,
    )  # fmt: skip


def as_results(frames, rate=30):
    """Each frame is a face, a tuple of them, or None."""
    faces = [() if one is None else one if isinstance(one, tuple) else (one,) for one in frames]
    return [Result(n + 1, n / rate, some, "network", 0.0) for n, some in enumerate(faces)]
