"""The aligner's crop, its views, and what it says of a face."""

import cv2
import numpy as np
import pytest
import skimage.data
from helpers import error

from tracker.api import Tracker
from tracker.core.head import shipped_head
from tracker.core.scheme import LEFT_EYE, RIGHT_EYE
from tracker.detection.finder import shipped_finder
from tracker.model.geometry import compose, offset, similarity, transform
from tracker.networks import crop
from tracker.networks.aligner import VIEWS, shipped_aligner
from tracker.training.head.annotate import projected


def test_a_crop_shows_the_square_at_its_placement(portrait):
    smooth, placement = cv2.GaussianBlur(portrait[0], (0, 0), 2), similarity(70, 0.3, 128.3, 120.6)
    corner = -crop.SPAN / 2 * (1 - 1 / crop.SIZE)
    to_frame = compose(placement, similarity(crop.SPAN / crop.SIZE, 0, corner, corner))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = cv2.warpAffine(smooth.astype(np.float32), to_frame, (crop.SIZE, crop.SIZE), flags=flags)
    np.testing.assert_allclose(crop.cut(smooth, placement, crop.SIZE, crop.SPAN), expected, atol=1)


@pytest.fixture(scope="module")
def placement(portrait):
    return shipped_finder().at(portrait[0], 128, 120).placement


@pytest.mark.parametrize("view", range(len(VIEWS)))
def test_every_view_finds_the_same_face(portrait, placement, view):
    plain, seen = (shipped_aligner().align(portrait[0], placement, one) for one in (0, view))
    assert error(seen.points, portrait[1]) < 1.5
    assert offset(seen.placement, plain.placement) < 0.03
    np.testing.assert_allclose((seen.yaw, seen.tilt), (plain.yaw, plain.tilt), atol=0.06)


def test_a_mirrored_view_keeps_left_and_right(portrait, placement):
    grey = portrait[0].copy()
    cv2.ellipse(grey, (100, 101), (20, 24), 0, 0, 360, 20, -1)  # over the subject's right eye
    for view in (0, 1):
        seen = shipped_aligner().align(grey, placement, view)
        assert seen.visible[RIGHT_EYE].mean() < 0.5 < seen.visible[LEFT_EYE].mean()
        assert seen.errors[RIGHT_EYE].mean() > seen.errors[LEFT_EYE].mean()


def test_its_3d_head_lies_on_its_points(portrait, placement):
    seen = shipped_aligner().align(portrait[0], placement)
    solid = projected(shipped_head().landmarks.shaped(seen.amounts), seen.yaw, seen.tilt)
    assert error(transform(seen.placement, solid[:, :2].copy()), seen.points) < 4


def test_brightness_and_contrast_hardly_move_the_points(portrait, placement):
    plain, faint = (shipped_aligner().align(grey, placement).points for grey in (portrait[0], portrait[0] // 2 + 90))
    assert error(faint, plain) < 0.6


def test_a_cat_and_lettering_are_not_faces():
    page = np.full((300, 500), 230, np.uint8)
    for row, text in enumerate(["OO 00 oo", "GOOD 808", "e_e o.o"], 1):
        cv2.putText(page, text, (10, 90 * row), cv2.FONT_HERSHEY_DUPLEX, 2.5, 20, 5)
    for picture in (page, skimage.data.text(), skimage.data.chelsea()):
        assert not Tracker().still(picture).faces
