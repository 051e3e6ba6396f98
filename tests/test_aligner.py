"""The aligner's crop, and its views."""

import cv2
import numpy as np
import pytest
from helpers import error
from numpy.lib.stride_tricks import sliding_window_view

from tracker.model.geometry import compose, similarity
from tracker.tracking import aligner, crop


def test_a_crop_shows_the_square_at_its_placement(portrait):
    smooth, placement = cv2.GaussianBlur(portrait[0], (0, 0), 2), similarity(70, 0.3, 128.3, 120.6)
    corner = -crop.SPAN / 2 * (1 - 1 / crop.SIZE)
    to_frame = compose(placement, similarity(crop.SPAN / crop.SIZE, 0, corner, corner))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = cv2.warpAffine(smooth.astype(np.float32), to_frame, (crop.SIZE, crop.SIZE), flags=flags)
    np.testing.assert_allclose(crop.cut(smooth, placement, crop.SIZE, crop.SPAN), expected, atol=1)


def test_patches_are_the_windows_of_the_first_convolution():
    picture = np.random.default_rng(0).integers(0, 256, (crop.SIZE, crop.SIZE), np.uint8)
    windows = sliding_window_view(np.pad(picture, 1, constant_values=crop.MIDDLE), (crop.PATCH, crop.PATCH))
    expected = windows[:: crop.PATCH_STRIDE, :: crop.PATCH_STRIDE].reshape(crop.PATCHES, crop.PATCHES, -1)
    used, padding = np.split(crop.patches(picture)[0], [crop.PATCH**2], axis=2)
    np.testing.assert_array_equal(used, expected)
    assert (padding == crop.MIDDLE).all()


@pytest.mark.parametrize("view", range(len(aligner.VIEWS)))
def test_every_view_finds_the_same_points(portrait, view):
    grey, points = portrait
    assert error(aligner.align(grey, aligner.placement_of(points), view).points, points) < 1.5


def test_brightness_and_contrast_hardly_move_the_points(portrait):
    grey, placement = portrait[0], aligner.placement_of(portrait[1])
    assert error(aligner.align(grey // 2 + 90, placement).points, aligner.align(grey, placement).points) < 0.6
