"""Seeded bad input for the numerical core. The last test runs the others again with bounds checks on."""

import os
import subprocess
import sys

import numpy as np
import pytest

from tracker.api import ALGORITHMS, Settings, Tracker, fit_image
from tracker.appearance import tuning
from tracker.appearance.region_fitter import RegionFitter
from tracker.core.simd import load, total
from tracker.fitting import algebra
from tracker.fitting.fitters import FITTERS
from tracker.model.file import shipped_model
from tracker.model.geometry import similarity, transform

SIZES = [(1, 1), (1, 50), (3, 2), (12, 12), (33, 47), (120, 160)]


def faceless(random, size):
    yield from (np.full(size, value, np.uint8) for value in (0, 255))
    yield random.integers(0, 256, size, np.uint8)
    yield (np.indices(size).sum(axis=0) % 2 * 255).astype(np.uint8)


def assert_finite(result):
    for face in result.faces:
        assert np.isfinite([*face.points.ravel(), *face.pose, *face.visible, *face.errors]).all()
        values = np.array([face.eye_open_right, face.eye_open_left, face.mouth_open, *face.blendshapes.values()])
        assert ((values >= 0) & (values <= 1) | np.isnan(values)).all()
        assert not np.isinf(face.gaze).any()
        assert 0 <= face.confidence <= 1


@pytest.mark.parametrize("keyframes", [True, False])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_blank_and_noise_frames_claim_no_face_even_straight_after_one(portrait, algorithm, keyframes):
    random, tracker = np.random.default_rng(0), Tracker(Settings(algorithm=algorithm, keyframes=keyframes))
    for frame in faceless(random, portrait[0].shape):
        assert all(tracker.update(portrait[0]).faces for _ in range(3))
        assert not tracker.update(frame).faces
    for size in SIZES:
        for frame in faceless(random, size):
            assert not tracker.update(frame).faces
            assert not Tracker().still(frame).faces


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("direction", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_a_face_that_slides_out_of_the_frame_is_let_go(portrait, algorithm, direction):
    tracker, wide = Tracker(Settings(algorithm=algorithm)), np.pad(portrait[0], 260, constant_values=90)
    for moved in range(0, 240, 5):
        left, top = 260 + moved * direction[0], 260 + moved * direction[1]
        assert_finite(result := tracker.update(wide[top : top + 256, left : left + 256]))
        assert result.faces or moved > 50
    assert not result.faces


@pytest.mark.parametrize("tuned", [True, False])
@pytest.mark.parametrize("algorithm", FITTERS)
def test_folded_and_stray_starts_give_finite_points(portrait, algorithm, tuned):
    random, reference = np.random.default_rng(1), shipped_model().mesh.reference
    images = [portrait[0], *(frame for size in SIZES for frame in faceless(random, size))]
    for _ in range(40):
        shape = reference + random.normal(0, random.choice([0, 0.05, 0.3]), reference.shape)
        start = transform(similarity(random.uniform(8, 90), random.uniform(-3, 3), *random.normal(40, 90, 2)), shape)
        image = images[random.integers(len(images)) * (random.random() < 0.7)]
        fit = fit_image(
            image, start, algorithm=algorithm, downscale=int(random.integers(1, 5)), iterations=6, tuned=tuned
        )
        assert np.isfinite(fit.points).all()
        assert not np.isnan(fit.residual)


@pytest.mark.parametrize("algorithm", FITTERS)
@pytest.mark.parametrize("poison", [np.nan, np.inf, 1e30, -1e12])
def test_a_poisoned_state_is_a_failed_fit(portrait, algorithm, poison):
    for where in ("scale", "place", "texture"):
        fitter = RegionFitter(shipped_model(), tuning.FACE, learns=True)
        fitter.place(portrait[1])
        fitter.prepare(FITTERS[algorithm], None, None)
        if where == "texture":
            fitter.personal.basis.textures[:] = np.nan
        else:
            fitter.placement[0, 0 if where == "scale" else 2] = poison
        assert fitter.fit(portrait[0], 1 / 30).residual == np.inf
        assert np.isfinite(fitter.points).all()


@pytest.mark.parametrize("value", [0, 1, -1, np.nan, np.inf])
def test_a_singular_system_is_refused(value):
    assert not algebra.cholesky(np.full((16, 16), value, np.float32))


def test_a_start_with_nan_is_refused(portrait):
    with pytest.raises(ValueError, match="finite"):
        fit_image(portrait[0], portrait[1] * np.nan)


@pytest.mark.skipif(not os.environ.get("NUMBA_BOUNDSCHECK"), reason="runs inside test_with_bounds_checks")
def test_bounds_checks_cover_vector_loads():
    import numba

    with pytest.raises(IndexError):
        numba.njit(lambda values: total(load(values, 30)))(np.zeros(32, np.float32))


@pytest.mark.skipif(bool(os.environ.get("NUMBA_BOUNDSCHECK")), reason="already running with bounds checks")
def test_with_bounds_checks():
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", __file__]
    done = subprocess.run(command, env=os.environ | {"NUMBA_BOUNDSCHECK": "1"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-3000:]
