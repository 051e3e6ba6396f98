"""Head pose and openness."""

import math

import cv2
import numpy as np
import pytest

from tracker.api import Pose, Settings, Tracker
from tracker.tracking.aligner import placement_of, reference
from tracker.tracking.openness import new_scales, openness
from tracker.tracking.pose import PoseEstimator, head_model, project
from tracker.training.demo import BLINKS, SECONDS
from tracker.training.networks.mouths import JAW_DROP

CAMERA = (600.0, 600.0, 320.0, 240.0)


def estimate(points):
    points, estimator = np.vstack([points[:68], points[[37, 43]]]), PoseEstimator()
    estimator.restart(placement_of(points), CAMERA)
    return estimator.update(points, CAMERA)


@pytest.fixture(scope="module")
def faces(acted):
    tracker = Tracker()
    return [tracker.update(frame).faces[0] for frame in acted[0]]


@pytest.mark.parametrize("pose", [Pose(0, 0, 500, 0, 0, 0), Pose(0, 60, 900, 0.3, 0, 0), Pose(0, -20, 400, 0, 0, 1.2)])
def test_a_known_pose_is_recovered(pose):
    found = estimate(project(pose, CAMERA, head_model()[0]))
    np.testing.assert_allclose(found[:3], pose[:3], atol=3)
    np.testing.assert_allclose(found[3:], pose[3:], atol=0.02)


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


def test_pose_stays_when_only_the_mouth_moves(portrait):
    points, width = portrait[1] * 2 + (60, 0), 2 * np.ptp(portrait[1][:, 0])
    gaping, puckered = points.copy(), points.copy()
    gaping[:, 1] += 0.18 * width * JAW_DROP
    puckered[48:68, 0] -= 0.25 * (points[48:68, 0] - points[48:68, 0].mean())
    for changed in (gaping, puckered):
        assert np.degrees(np.abs(np.subtract(estimate(changed)[3:], estimate(points)[3:]))).max() < 1
        assert estimate(changed).tz == pytest.approx(estimate(points).tz, rel=0.02)


def test_blinks_are_clear_dips_and_the_mouth_opens(acted, faces):
    eyes = np.array([(face.eye_open_left, face.eye_open_right) for face in faces])
    assert np.median(eyes) > 0.85
    assert all(eyes[round(30 * time) - 1 : round(30 * time) + 3].min(axis=0).max() < 0.35 for time in BLINKS[:2])
    assert np.corrcoef([face.mouth_open for face in faces], acted[1][:, 66, 1] - acted[1][:, 62, 1])[0, 1] > 0.9


@pytest.mark.parametrize("narrowing", [0.55, 1, 1.4])
def test_open_eyes_count_as_open_however_narrow_they_are(narrowing):
    points, scales = reference().copy(), new_scales()
    points[36:48, 1] = points[36, 1] + narrowing * (points[36:48, 1] - points[36, 1])
    right, left, _ = [openness(points, np.eye(2, 3), scales) for _ in range(90)][-1]
    assert min(right, left) > 0.9
    points[[37, 38], 1] = points[[41, 40], 1]
    right, left, _ = openness(points, np.eye(2, 3), scales)
    assert (right, left > 0.9) == (0, True)
