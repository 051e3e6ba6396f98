"""Head pose, and the measurements on the synthetic face."""

import math

import cv2
import numpy as np
import pytest

from tracker.analysis.pose import PoseEstimator, project
from tracker.api import Pose, Settings, Tracker
from tracker.core.head import FACE_MM, shipped_head, slide_at
from tracker.core.observation import Alignment, Observation
from tracker.core.rotations import head_angles, openface_angles, rotation, toward, turned
from tracker.core.scheme import EXPRESSIONS, IDENTITY_MODES
from tracker.model.geometry import similarity
from tracker.training.demo import BLINKS, SECONDS

CAMERA = (600.0, 600.0, 320.0, 240.0)


def observed(pose, **expressions):
    """The mean head in a pose, as a perfect aligner would see it."""
    head, amounts = shipped_head(), np.r_[np.zeros(IDENTITY_MODES), [expressions.get(n, 0) for n in EXPRESSIONS]]
    turn, centre = rotation(*map(float, pose[3:])), head.landmarks.mean[:68].mean(axis=0)
    origin = pose[:3] - turn @ centre
    yaw, tilt, roll = head_angles(toward(*origin).T @ turn)
    points = project(pose, CAMERA, head.landmarks.shaped(amounts) + slide_at(head.slide, yaw) - centre)
    placement = similarity(CAMERA[0] * FACE_MM / origin[2], roll, *project(pose, CAMERA, -centre[None])[0])
    alignment = Alignment(points, placement, np.ones(70), np.ones(70), 0.01, 9, -9, yaw, tilt, amounts, None)
    return Observation(points, placement, None, None, alignment, None, "network", True, True, 0.0, 0, 0.0)


def between_keyframes(first, then):
    estimator = PoseEstimator()
    estimator.update(first, CAMERA, 1 / 30)
    return estimator.update(first._replace(points=then.points, keyframe=False, restarted=False), CAMERA, 1 / 30)


@pytest.fixture(scope="module")
def faces(acted):
    tracker = Tracker()
    return [tracker.update(frame).faces[0] for frame in acted[0]]


@pytest.mark.parametrize(
    "pose",
    [(0, 0, 500, 0, 0, 0), (0, 60, 900, 0.3, 0, 0), (0, -20, 400, 0, 0, 1.2), (150, 0, 600, 0.1, 1.2, 0),
     (0, 0, 600, 0, -1.75, 0)],
)  # fmt: skip
def test_a_known_pose_is_recovered_at_and_between_keyframes(pose):
    pose, before = Pose(*pose), Pose(*np.add(pose, (8, -5, 20, 0.08, -0.1, 0.05)))
    for found in (
        PoseEstimator().update(observed(pose), CAMERA, 1 / 30),
        between_keyframes(observed(before), observed(pose)),
    ):
        np.testing.assert_allclose(found[:3], pose[:3], atol=0.01 * pose.tz)
        np.testing.assert_allclose(rotation(*found[3:]), rotation(*map(float, pose[3:])), atol=0.025)
        assert found.ry == pytest.approx(pose.ry, abs=0.025)


def test_angles_survive_a_round_trip():
    for angles in np.random.default_rng(0).uniform((-1.5, -3, -3), (1.5, 3, 3), (200, 3)):
        np.testing.assert_allclose(openface_angles(rotation(*angles)), angles, atol=1e-6)
        np.testing.assert_allclose(head_angles(turned(*angles[[1, 0, 2]])), angles[[1, 0, 2]], atol=1e-6)


def test_signs_are_openfaces(acted, faces):
    nose = acted[1][:, 30] - acted[1][:, [1, 15]].mean(axis=1)
    assert np.corrcoef([face.pose.ry for face in faces], -nose[:, 0])[0, 1] > 0.9  # the nose goes to the left
    assert np.corrcoef([face.pose.rx for face in faces], nose[:, 1])[0, 1] > 0.8  # and down
    yaw = 0.33 * np.sin(2 * math.pi * np.arange(120) / 30 / SECONDS)
    assert np.degrees(np.std([face.pose.ry for face in faces] - yaw)) < 3


def test_roll_follows_rotated_footage(portrait):
    tracker = Tracker(Settings(intrinsics=(2000, 2000, 128, 120)))
    turned = [
        cv2.warpAffine(portrait[0], cv2.getRotationMatrix2D((128, 120), -angle, 1), (256, 256))
        for angle in range(0, 81, 2)
    ]
    rolls = np.degrees([tracker.update(frame).faces[0].pose.rz for frame in turned])
    np.testing.assert_allclose(rolls - rolls[0], range(0, 81, 2), atol=2)


def test_intrinsics_set_the_distance(portrait):
    near, far = (
        Tracker(Settings(intrinsics=(f, f, 128, 128))).still(portrait[0]).faces[0].pose.tz for f in (1000, 2000)
    )
    assert far / near == pytest.approx(2, rel=0.03)


@pytest.mark.parametrize(
    "grimace",
    [{"jawOpen": 1}, {"mouthPucker": 1}, {"mouthLeft": 1, "jawLeft": 1}, {"browInnerUp": 1, "mouthSmileRight": 1}]
)  # fmt: skip
def test_pose_stays_when_only_the_face_moves(grimace):
    pose = Pose(0, 0, 600, 0.1, 0.2, 0)
    found = between_keyframes(observed(pose), observed(pose, **grimace))
    assert np.degrees(np.abs(np.subtract(found[3:], pose[3:]))).max() < 1
    assert found.tz == pytest.approx(pose.tz, rel=0.02)


def test_blinks_are_clear_dips_and_the_mouth_opens(acted, faces):
    eyes = np.array([(face.eye_open_left, face.eye_open_right) for face in faces])
    assert np.median(eyes) > 0.85
    assert all(eyes[round(30 * time) - 1 : round(30 * time) + 3].min(axis=0).max() < 0.35 for time in BLINKS[:2])
    assert np.corrcoef([face.mouth_open for face in faces], acted[1][:, 66, 1] - acted[1][:, 62, 1])[0, 1] > 0.9
