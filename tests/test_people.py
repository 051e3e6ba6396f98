"""Ids, crowds, and whom the tracker follows."""

import subprocess
import sys

import cv2
import numpy as np
import pandas as pd
import pytest
from helpers import error, follow, pasted, points_of, raftrack, shrink, write_video

from tracker.api import Settings, Tracker, track
from tracker.core.observation import Alignment, Step
from tracker.pipeline.calibration import Calibration
from tracker.sources.base import Frame
from tracker.tracking.identities import Identities
from tracker.tracking.identity import Sighting

SMALL = Alignment(None, 20 * np.eye(2, 3), None, None, 0.02, 9.0, -9.0, 0.0, 0.0, None, None)


@pytest.fixture(scope="module")
def two_faces(portrait, acted):
    """A large real face and a smaller synthetic one."""
    return portrait[0][40:200, 60:200], cv2.resize(
        acted[0][0][20:220, 80:240], None, fx=0.6, fy=0.6, interpolation=cv2.INTER_AREA
    )


@pytest.fixture(scope="module")
def scenes(two_faces):
    """The small face on the left, the large one on the right, both, and nobody."""
    small, large = (two_faces[1], 20, 60), (two_faces[0], 220, 40)
    return [pasted((240, 400), *placed) for placed in ([small], [large], [small, large], [])]


def sides(results):
    """For each frame, "L" or "R" for where its first face is, or "-"."""
    return "".join("LR"[int(result.faces[0].points[30, 0] > 200)] if result.faces else "-" for result in results)


def test_a_face_that_leaves_is_lost_and_returns_with_its_id(two_faces):
    here, empty, there = (
        pasted((240, 400), (two_faces[0], 10, 20)),
        pasted((240, 400)),
        pasted((240, 400), (two_faces[0], 240, 60)),
    )
    results = follow([here] * 15 + [empty] * 60 + [there] * 3)
    assert [len(result.faces) for result in results] == [1] * 15 + [0] * 60 + [1] * 3
    assert results[-1].faces[0].id == 0


@pytest.mark.parametrize("algorithm", ["raf-interp", "network"])
def test_a_cut_to_another_person_in_the_same_place_gives_a_new_id(portrait, acted, algorithm):
    other = cv2.copyMakeBorder(acted[0][0][:, 32:288], 0, 16, 0, 0, cv2.BORDER_REPLICATE)
    ids = [
        result.faces[0].id
        for result in follow([portrait[0]] * 10 + [other] * 10 + [portrait[0]] * 3, algorithm=algorithm)
    ]
    assert ids == [0] * 10 + [1] * 10 + [0] * 3


def test_the_very_frame_after_a_seek_has_its_face_whoever_it_is(portrait, acted):
    other, tracker = cv2.copyMakeBorder(acted[0][0][:, 32:288], 0, 16, 0, 0, cv2.BORDER_REPLICATE), Tracker()
    shared = [
        np.hstack([picture, np.tile(np.uint8([0, 255]).repeat(128), (256, 4))]) for picture in (portrait[0], other)
    ]
    assert [face.id for _ in range(3) for face in tracker.update(shared[0]).faces] == [0] * 3
    tracker.interrupt()  # the stripes keep this from being a cut
    assert [face.id for face in tracker.update(shared[1]).faces] == [1]


def test_the_largest_face_is_taken_and_a_newcomer_does_not_steal_the_track(two_faces):
    alone, both = (
        pasted((240, 400), (two_faces[1], 20, 60)),
        pasted((240, 400), (two_faces[1], 20, 60), (two_faces[0], 220, 40)),
    )
    assert follow([both])[0].faces[0].points[30, 0] > 220
    assert points_of(follow([alone] * 10 + [both] * 70))[:, 30, 0].max() < 120


def test_a_click_chooses_the_face(two_faces):
    both, tracker = pasted((240, 400), (two_faces[1], 20, 60), (two_faces[0], 220, 40)), Tracker()
    tracker.update(both)
    tracker.choose(68, 125)
    assert all(tracker.update(both).faces[0].points[30, 0] < 120 for _ in range(40))


def test_ids_survive_a_crossing_and_one_face_never_has_two_tracks(two_faces):
    frames = [pasted((220, 480), (two_faces[1], 370 - 4 * n, 50), (two_faces[0], 10 + 4 * n, 30)) for n in range(82)]
    results = follow(frames, max_faces=3)
    order = [[face.id for face in sorted(result.faces, key=lambda face: face.points[30, 0])] for result in results]
    assert (order[0], order[-1]) == ([0, 1], [1, 0])
    for first, second in (result.faces for result in results if len(result.faces) == 2):
        assert np.linalg.norm(first.points[30] - second.points[30]) > 30


@pytest.mark.parametrize("rate", [10, 30, 120])
def test_a_lost_faces_place_is_reserved_for_the_same_time_at_any_rate(two_faces, rate):
    alone, both = (pasted((240, 400), (two_faces[1], 20, 60), *more) for more in ([], [(two_faces[0], 220, 40)]))
    other, tracker = pasted((240, 400), (two_faces[0], 220, 40)), Tracker()
    results = [tracker.update(frame, n / rate) for n, frame in enumerate([alone, both, both] + [other] * rate)][3:]
    assert 0.1 <= [bool(result.faces) for result in results].index(True) / rate <= 0.2


@pytest.mark.parametrize("algorithm", ["raf-interp", "network"])
@pytest.mark.parametrize("length", [4, 12, 30])
def test_a_dissolve_gives_a_new_id_and_a_calibration_one_person(portrait, acted, algorithm, length):
    first, second = (
        portrait[0],
        cv2.warpAffine(acted[0][0], np.array([[1.0, 0, -32], [0, 1, -8]]), (256, 256), borderMode=1),
    )
    frames = [
        cv2.addWeighted(first, 1 - share, second, share, 0)
        for share in np.r_[[0] * 20, np.linspace(0, 1, length), [1] * 60]
    ]
    results, calibration = follow(frames, algorithm=algorithm), Calibration()
    assert results[0].faces[0].id not in {face.id for result in results[26 + length :] for face in result.faces}
    for frame, result in zip(frames, results, strict=True):
        calibration.write(Frame(0, 0.0, frame, None), result)
    assert all(
        view.picture[:20].mean() == pytest.approx(calibration._views[-1].picture[:20].mean(), abs=25)
        for view in calibration._views
    )


def test_a_photograph_on_the_wall_gives_way_to_the_user(portrait, acted):
    poster, user = (shrink(acted[0][0], acted[1][0], 2.6)[0], 10, 10), (portrait[0][40:200, 60:200], 220, 40)
    wall, both = pasted((240, 400), poster), pasted((240, 400), poster, user)
    seen = sides(follow([wall] * 20 + [both] * 40 + [wall] * 3 + [both] * 20))
    assert (seen[:20], seen[47:60], seen[66:]) == ("L" * 20, "R" * 13, "R" * 17)


def test_the_earlier_person_is_taken_back(scenes):
    small, large, both, _ = scenes
    results = follow([small] * 10 + [large] * 70 + [both] * 40)
    assert (sides(results)[70:80], sides(results)[107:]) == ("R" * 10, "L" * 13)
    assert results[-1].faces[0].id == 0


def test_no_stranger_stands_in_for_the_chosen_person(scenes):
    _, large, both, nobody = scenes
    tracker = Tracker()
    tracker.update(both)
    tracker.choose(68, 125)
    results = [tracker.update(frame) for frame in [both] * 5 + [large] * 90 + [nobody] * 5 + [both] * 10]
    tracker.interrupt()
    results.append(tracker.update(both))
    assert sides(results) == "L" * 5 + "-" * 95 + "L" * 11
    assert {face.id for result in results for face in result.faces} == {1}
    tracker.reset()
    assert sides([tracker.update(both)]) == "R"


def test_follow_takes_a_pixel_of_the_first_frame(scenes, tmp_path):
    path = write_video(tmp_path / "a.mp4", [scenes[2]] * 5 + [scenes[1]] * 20)
    assert raftrack("track", path, "--out-dir", tmp_path, "--follow", 68, 125).returncode == 0
    assert (pd.read_csv(tmp_path / "a.csv").x_30 < 120).tolist() == [True] * 5 + [False] * 20
    refused = raftrack("track", path, "--out-dir", tmp_path / "other", "--follow", 390, 5)
    assert (refused.returncode, "no face to follow" in refused.stderr) == (1, True)
    tracker = Tracker()
    tracker.choose(68, 125)
    assert sides([tracker.still(scenes[2])]) == "L"


def test_returning_faces_are_assigned_together():
    """The first face is a little more like the second person, who has a far better match."""
    identities, looks = Identities(), np.array([[1.0, 0], [np.cos(0.5), np.sin(0.5)]])
    people = [identities.new(look) for look in looks]
    for person in people:
        identities.lose(person, 2)
    faces = [Sighting(SMALL, np.array([np.cos(angle), np.sin(angle)])) for angle in (0.27, 0.7)]
    assert identities.match(faces) == people


def test_a_files_crowd_is_found_as_soon_as_a_photographs(portrait, tmp_path):
    small = shrink(portrait[0][30:210, 50:210], portrait[1], 6)[0]
    crowd = pasted((540, 960), *((small, x, y) for x in range(30, 900, 150) for y in (40, 260, 480)))
    settings = Settings(max_faces=64)
    first = next(track(write_video(tmp_path / "a.mkv", [crowd] * 2, "ffv1", {"level": "3"}), settings))
    assert len(first.faces) == len(Tracker(settings).still(crowd).faces) == 18


@pytest.mark.parametrize("wait", [20, 23, 27])
def test_a_face_that_joins_another_in_1080p_is_found_within_half_a_second(portrait, wait):
    held, tracker = (portrait[0], 100, 100), Tracker(Settings(max_faces=2))
    for frame in [pasted((1080, 1920), held)] * wait:
        tracker.update(frame)
    joined = pasted((1080, 1920), held, (shrink(*portrait, 3)[0], 1500, 800))
    assert any(len(tracker.update(joined).faces) == 2 for _ in range(15))


@pytest.mark.parametrize("factor", [1, 2.5])
def test_dlibs_detector_finds_a_face_and_can_be_switched_to(portrait, factor, monkeypatch):
    (small, points), tracker = shrink(*portrait, factor), Tracker()
    tracker.update(0 * small)
    tracker.settings = Settings(detector="dlib")
    monkeypatch.setattr("tracker.detection.detector.NetworkDetector.scan", None)
    assert error(tracker.update(small).faces[0].points, points) < 2.5
    assert tracker.still(np.rot90(small)).faces[0].pose.rz == pytest.approx(-np.pi / 2, abs=0.2)


def test_dlib_is_loaded_only_when_it_is_chosen():
    code = "import sys; from tracker.api import track; next(track('demo')); print('dlib' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_look_alike_needs_more_likeness_in_a_crowd():
    identities = Identities()
    identities.lose(person := identities.new(np.array([1.0, 0])), 64)
    alike, same = (Sighting(SMALL, np.array([likeness, np.sqrt(1 - likeness**2)])) for likeness in (0.8, 0.97))
    assert [identities.match([face], held)[0] for face, held in ((alike, 0), (alike, 20), (same, 20))] == [
        person,
        None,
        person,
    ]


def test_a_turn_is_forgiven_within_a_shot_but_not_across_a_cut():
    turned = Sighting(SMALL._replace(yaw=1.4), np.array([0.5, np.sqrt(0.75)]))

    def kept(cut):
        person = Identities().new(look := np.array([1.0, 0]))
        person.found(Sighting(SMALL, look))
        return person.verify(turned, True, Step(None, Settings(), cut=cut))

    assert (kept(cut=False), kept(cut=True)) == (True, False)


def test_a_likely_face_that_was_refused_for_a_moment_is_soon_tried_again(portrait, monkeypatch):
    tracker = Tracker()
    with monkeypatch.context() as patch:
        patch.setattr("tracker.detection.finder.Finder.confirm", lambda *_: None)
        assert not tracker.update(portrait[0]).faces
    assert tracker.update(portrait[0]).faces
