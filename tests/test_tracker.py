"""The tracker, on a real photograph that is moved about and on the synthetic face, whose points are known."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import error, follow, noisy, pasted, points_of, shrink

from tracker.api import ALGORITHMS, Settings, Tracker
from tracker.core.scheme import eye_distance
from tracker.fitting.fitters import FITTERS, GaussNewton
from tracker.model.geometry import transform
from tracker.networks.aligner import shipped_aligner


def swayed(portrait, count, pace=1.0):
    grey, points = portrait
    moves = [
        cv2.getRotationMatrix2D((128, 120), 10 * np.sin(t / 9), 1 + 0.1 * np.sin(t / 13))
        for t in pace * np.arange(count)
    ]
    moves = [move + np.array([[0, 0, 14 * np.sin(pace * n / 7)], [0, 0, 0]]) for n, move in enumerate(moves)]
    frames = [cv2.warpAffine(grey, move, (256, 256), borderMode=cv2.BORDER_REFLECT) for move in moves]
    return frames, np.array([transform(move, points) for move in moves])


def test_a_photographs_points_are_on_its_features(portrait):
    features = {68: (107, 101), 69: (151, 104), 30: (128, 126), 8: (125, 177)}  # model-labelled
    assert all(np.linalg.norm(portrait[1][point] - place) < 5 for point, place in features.items())


@pytest.mark.parametrize("pace", [1, 3], ids=["30 fps", "10 fps"])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_known_motion_is_recovered_without_lag(portrait, algorithm, pace):
    frames, truth = swayed(portrait, 50, pace)
    results = follow(frames, algorithm=algorithm)
    assert error(points_of(results), truth).mean() < 2
    assert {(face.id, face.algorithm) for result in results for face in result.faces} == {(0, algorithm)}


def test_a_face_12_pixels_wide_is_tracked(portrait):
    random = np.random.default_rng(0)
    frames, truth = zip(*(shrink(*pair, 8) for pair in zip(*swayed(portrait, 60), strict=True)), strict=True)
    assert np.ptp(truth[0][:, 0]) < 12.5
    assert error(points_of(follow([noisy(frame, random) for frame in frames])), np.array(truth)).mean() < 4


@pytest.mark.parametrize(("size", "frames"), [((480, 640), 15), ((1080, 1920), 90)])
def test_a_tiny_face_is_found_in_a_large_frame(portrait, size, frames):
    small, points = shrink(*portrait, 7.5)
    corner = size[1] - 90, size[0] - 70
    assert error(follow([pasted(size, (small, *corner))] * frames)[-1].faces[0].points, points + corner) < 6


@pytest.mark.parametrize(("factor", "x", "y"), [(1, 1500, 700), (3, 30, 900), (7.5, 1800, 1000), (7.5, 945, 620)])
def test_a_face_that_enters_a_1080p_frame_is_found_within_half_a_second(portrait, factor, x, y):
    tracker, empty = Tracker(), pasted((1080, 1920))
    for _ in range(20):
        tracker.update(empty)
    entered = pasted((1080, 1920), (shrink(*portrait, factor)[0], x, y))
    assert any(tracker.update(entered).faces for _ in range(15))


def test_switching_takes_effect_at_once_and_keeps_the_face(portrait):
    (frames, truth), tracker = swayed(portrait, 60), Tracker()
    for number, (frame, points) in enumerate(zip(frames, truth, strict=True)):
        algorithm = ALGORITHMS[number // 2 % 5]
        tracker.settings = replace(tracker.settings, algorithm=algorithm, downscale=[None, 3, 6][number // 20])
        (face,) = tracker.update(frame).faces
        assert (face.algorithm, face.id) == (algorithm, 0)
        assert error(face.points, points) < 4


def test_keyframes_are_few_and_can_be_turned_off(acted):
    assert 0.04 < np.mean([result.faces[0].keyframe for result in follow(acted[0])]) <= 0.2
    bare = follow(acted[0], keyframes=False)
    assert [result.faces[0].keyframe for result in bare] == [True] + [False] * 119


def test_every_run_gives_the_same_points(acted):
    np.testing.assert_array_equal(points_of(follow(acted[0])), points_of(follow(acted[0])))


def test_a_still_head_gives_still_points(portrait):
    random = np.random.default_rng(0)
    points = points_of(follow(noisy(portrait[0], random, 3) for _ in range(70)))[30:]
    assert 100 * np.linalg.norm(np.diff(points, axis=0), axis=2).mean() / eye_distance(portrait[1]) < 0.05


def test_speech_is_followed_without_lag(acted):
    gaps = [np.linalg.norm(p[:, 66] - p[:, 62], axis=1) for p in (points_of(follow(acted[0])), acted[1])]
    correlations = [np.corrcoef(np.roll(gaps[0], -lag), gaps[1])[0, 1] for lag in (0, 1, 2)]
    assert correlations[0] == max(correlations) > 0.95
    assert np.ptp(gaps[0]) > 0.75 * np.ptp(gaps[1])


def test_exposure_swings_do_not_move_the_points(portrait):
    frames = [(portrait[0] * gain).clip(0, 255).astype(np.uint8) for gain in 0.65 + 0.5 * np.sin(np.arange(50) / 3)]
    assert error(points_of(follow(frames)), portrait[1]).max() < 2.5


def test_a_hand_is_not_learned_and_what_it_hides_is_said_to_be_hidden(portrait):
    tracker, covered = Tracker(), portrait[0].copy()
    cv2.ellipse(covered, (135, 160), (42, 26), 20, 0, 360, 60, -1)
    for frame in [portrait[0]] * 12:
        tracker.update(frame)
    learned = tracker.inside(False).learned
    (face,) = [tracker.update(frame) for frame in [covered] * 40][-1].faces
    assert tracker.inside(False).learned == learned < 8
    assert error(face.points, portrait[1]) < 6
    assert face.visible[60:68].mean() < 0.4 < face.visible[36:48].min()
    assert np.isnan(face.mouth_open)


def test_the_personal_model_is_bounded(acted):
    tracker = Tracker()
    keyframes = sum(tracker.update(frame).faces[0].keyframe for frame in acted[0] + acted[0][::-1])
    assert keyframes > tracker.inside(False).learned == tracker.inside(False).capacity


@pytest.mark.parametrize("algorithm", FITTERS)
def test_the_points_between_keyframes_are_the_selected_fitters(portrait, algorithm, fitters_run, monkeypatch):
    """A fitter that is made to answer 5 pixels too far right must move the reported points by as much."""
    tracker, fit = Tracker(Settings(algorithm=algorithm, downscale=3)), GaussNewton.fit
    before = [tracker.update(portrait[0]) for _ in range(45)][-1].faces[0]

    def biased(*arguments):
        true = fit(*arguments)
        return true._replace(placement=true.placement + np.array([[0, 0, 5], [0, 0, 0]]))

    monkeypatch.setattr(GaussNewton, "fit", biased)
    after = tracker.update(portrait[0]).faces[0]
    assert {name for name, _ in fitters_run} == {algorithm} == {after.algorithm}
    assert not after.keyframe
    moved, steered = after.points - before.points, np.isfinite(tracker.observations[0].reading.errors)
    np.testing.assert_allclose(moved[~steered], [(5, 0)] * 26, atol=0.3)
    np.testing.assert_allclose(moved[steered].mean(axis=0), (5, 0), atol=0.3)


def test_the_network_is_steadied_too(portrait, fitters_run):
    random, aligner = np.random.default_rng(0), shipped_aligner()
    frames, tracker = [noisy(portrait[0], random, 3) for _ in range(40)], Tracker(Settings(algorithm="network"))
    steadied = points_of([tracker.update(frame) for frame in frames])
    raw = np.array([aligner.align(frame, tracker.observations[0].placement).points for frame in frames])
    assert np.abs(np.diff(steadied, axis=0)).mean() < 0.3 * np.abs(np.diff(raw, axis=0)).mean()
    assert not fitters_run


def test_keyframes_turned_on_between_frames_start_learning(acted):
    tracker = Tracker(Settings(keyframes=False))
    for frame in acted[0][:10]:
        tracker.update(frame)
    assert tracker.inside(False).learned == 0
    tracker.settings = Settings()
    assert {tracker.update(frame).faces[0].id for frame in acted[0][10:50]} == {0}
    assert tracker.inside(False).learned > 3


def test_a_photograph_between_frames_disturbs_nothing(acted, portrait):
    tracker, found = Tracker(), []
    for number, frame in enumerate(acted[0][:30]):
        if number == 15:
            assert tracker.still(portrait[0]).faces[0].id == 1
        found.append(tracker.update(frame))
    np.testing.assert_array_equal(points_of(found), points_of(follow(acted[0][:30])))


def test_footage_behaves_alike_at_any_rate(portrait):
    """Two seconds of one movement: as accurate, and with no more keyframes a second, at 120 fps as at 30."""
    errors, keyframes = {}, {}
    for rate in (10, 30, 120):
        tracker, (frames, truth) = Tracker(), swayed(portrait, 2 * rate, 30 / rate)
        results = [tracker.update(frame, number / rate) for number, frame in enumerate(frames)]
        errors[rate], keyframes[rate] = (
            error(points_of(results), truth).mean(),
            sum(r.faces[0].keyframe for r in results),
        )
    assert max(errors.values()) < 2
    assert keyframes[10] <= keyframes[30]
    assert keyframes[120] == pytest.approx(keyframes[30], rel=0.3)


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_face_on_its_side_or_upside_down_is_found_with_its_true_roll(portrait, turns):
    scene = pasted((480, 480), (portrait[0], 100, 60))
    (upright,), turned = Tracker().still(scene).faces, np.rot90(scene, -turns)
    tracker = Tracker()
    late = [tracker.update(frame) for frame in [pasted((480, 480))] * 5 + [turned] * 25][-1]
    for (face,) in (late.faces, Tracker().still(turned).faces):
        expected = transform(cv2.getRotationMatrix2D((239.5, 239.5), -90 * turns, 1), upright.points)
        assert error(face.points, expected) < 2.5
        assert np.cos(face.pose.rz - upright.pose.rz - turns * np.pi / 2) > np.cos(0.1)


def test_a_face_that_is_always_covered_is_steady_within_the_keyframe_budget(portrait):
    random, covered = np.random.default_rng(0), portrait[0].copy()
    cv2.ellipse(covered, (135, 160), (42, 26), 20, 0, 360, 250, -1)
    results = follow(noisy(covered, random, 3) for _ in range(90))
    assert np.mean([result.faces[0].keyframe for result in results]) <= 0.2
    steps = np.linalg.norm(np.diff(points_of(results)[30:], axis=0), axis=2)
    assert 100 * steps.mean() / eye_distance(portrait[1]) < 0.1


def test_confidence_falls_as_the_true_error_rises(portrait):
    random, pairs = np.random.default_rng(0), []
    for factor in (1, 2, 4, 6, 8):
        for sigma in (0, 8, 16):
            small, truth = shrink(*portrait, factor)
            pairs += [
                (face.confidence, error(face.points, truth))
                for face in Tracker().still(noisy(small, random, sigma)).faces
            ]
    assert len(pairs) > 11
    assert np.corrcoef(np.transpose(pairs))[0, 1] < -0.7
