"""Super-resolution of a small face."""

import cv2
import numpy as np
from helpers import error, shrink

from tracker.model.file import shipped_model
from tracker.model.geometry import fit_affine, fit_similarity, transform
from tracker.networks.aligner import shipped_aligner
from tracker.networks.detail import Detail

FACTOR = 8


def shifted(portrait, x, y):
    """The frame, its points and its placement."""
    frame, points = shrink(np.roll(portrait[0], (y, x), (0, 1)), portrait[1] + (x, y), FACTOR)
    return frame, points, fit_similarity(shipped_model().mesh.reference, points)


def gathered(views):
    detail = Detail(*views[0][1:])
    for view in views:
        detail.add(*view, 1 / 30)
    return detail


def test_an_affine_map_is_recovered():
    random = np.random.default_rng(0)
    points, matrix = random.normal(50, 20, (70, 2)), random.normal(size=(2, 3))
    np.testing.assert_allclose(fit_affine(points, transform(matrix, points)), matrix, atol=1e-6)


def test_a_moving_face_is_placed_better_than_from_single_frames(portrait):
    views = [shifted(portrait, *shift) for shift in np.random.default_rng(0).integers(0, FACTOR, (60, 2))]
    aligner, plain, fine = shipped_aligner(), [], []
    for count in range(30, 61, 2):
        frame, points, placement = views[count - 1]
        plain.append(error(aligner.align(frame, placement).points, points))
        fine.append(error(aligner.align(frame, placement, detail=gathered(views[:count])).points, points))
    assert np.mean(fine) < 0.9 * np.mean(plain)


def test_the_latest_frame_shows_at_once(portrait):
    frame, points, placement = view = shifted(portrait, 0, 0)
    other = cv2.bitwise_not(frame), points, placement
    after, alone = (gathered([*earlier, other]).crop(placement).ravel() for earlier in ([view] * 30, []))
    assert np.corrcoef(after, alone)[0, 1] > 0.95
