"""Real faces from ../shared. The figures themselves are the scoreboard's; these guard against losing them."""

import json
import shlex
import shutil
import subprocess
import sys
from itertools import islice

import numpy as np
import pandas as pd
import pytest
from helpers import COMMAND, SHARED, ffmpeg, needs_ffmpeg, needs_shared, raftrack

from tracker.api import Settings, track
from tracker.sources.address import Address

pytestmark = needs_shared
VIDEO = SHARED / "data" / "video"


def test_the_scoreboard():
    command = [
        sys.executable,
        SHARED / "tools/scoreboard.py",
        "video-16",
        "boxes",
        "--json",
        "--command",
        shlex.join([*COMMAND, "track"]),
    ]
    small, boxes = map(json.loads, subprocess.check_output(command, text=True).splitlines())
    assert small["error"] < 2.4
    assert small["motion"] < 0.8
    assert small["held"] > 0.99
    assert small["keyframe"] <= 0.2
    assert boxes["held"] > 0.9


def test_a_head_is_followed_into_profile_by_the_selected_fitter(fitters_run):
    faces = [result.faces[0] for result in track(VIDEO / "hard/tv_woman_harsh_light_profile.avi")]
    turned = [face for face in faces if face.pose.ry > np.radians(62)]
    assert (len(turned) > 30, {face.id for face in faces}) == (True, {0})
    assert np.mean([face.keyframe for face in turned]) < 0.3
    assert len(fitters_run) >= len(faces)
    assert np.mean([np.isnan(face.eye_open_right) for face in turned]) > 0.8  # the far one
    assert np.mean([face.eye_open_left > 0.5 for face in turned]) > 0.85  # the near one, but where it is in doubt


def test_a_full_profile_reads_as_one():
    images = sorted(SHARED.glob("data/stills/profile/validate/*.webp"))[:30]
    far = Settings(intrinsics=(1e5, 1e5, 0, 0))  # these are crops, which no wide camera took
    yaws = [abs(face.pose.ry) for image in images for face in next(track(image, far)).faces]
    assert len(yaws) >= 27
    assert 60 < np.degrees(np.median(yaws)) < 90


def test_the_head_stays_still_while_the_mouth_pulls_aside():
    results = list(islice(track(VIDEO / "scored/man_glasses_reflections.mp4"), 51))
    rest, left, right = (np.degrees(results[frame - 1].faces[0].pose[3:]) for frame in (1, 19, 51))
    reference = np.load(VIDEO / "scored/man_glasses_reflections.npy")[[0, 18, 50]].astype(float)
    rolls = np.degrees(np.arctan2(*(reference[:, 45] - reference[:, 36]).T[::-1]))  # he does roll it, by a degree
    assert np.abs([left - rest, right - rest] - np.outer(rolls[1:] - rolls[0], (0, 0, 1))).max() < 2


@needs_ffmpeg
@pytest.mark.parametrize(("turn", "roll"), [("hflip,vflip", 180), ("transpose=1", 90)])
def test_footage_that_is_turned_over_has_its_true_roll(tmp_path, turn, roll):
    ffmpeg("-i", VIDEO / "scored/man_head_rotations.mp4", "-frames:v", 75, "-vf", turn, path := tmp_path / "a.mp4")
    rolls = np.array([result.faces[0].pose.rz for result in track(path)])
    assert np.cos(rolls - np.radians(roll)).min() > np.cos(np.radians(10))


def test_no_face_is_claimed_among_bottles_and_hands():
    assert not any(result.faces for result in track(VIDEO / "noface/bottles_and_hands.mp4"))


def test_the_track_stays_when_a_second_person_enters():
    faces = [result.faces[0] for result in track(VIDEO / "hard/tv_second_person_enters.avi") if result.faces]
    assert len(faces) > 150
    assert {face.id for face in faces} == {0}


def test_a_man_keeps_his_id_from_darkness_into_light():
    (clip,) = (path for path in VIDEO.glob("boxes/david_dark_to_bright.*") if path.suffix != ".txt")
    before_his_glasses_come_off = islice(track(clip), 330)
    assert {face.id for result in before_his_glasses_come_off for face in result.faces} == {0}


def test_three_people_get_three_tracks():
    results = list(islice(track(VIDEO / "hard/webcam_three_people.avi", Settings(max_faces=5)), 150))
    assert {frozenset(face.id for face in result.faces) for result in results[20:]} == {frozenset({0, 1, 2})}


@pytest.mark.parametrize("path", sorted(VIDEO.glob("awkward/*")), ids=lambda path: path.stem)
def test_awkward_files_read_to_the_end_and_seek(path):
    with Address.parse(path).open() as source:
        seen = [(frame.timestamp, int(frame.grey[::7, ::7].sum())) for frame in source]
        assert (np.diff([time for time, _ in seen]) > 0).all()
        assert source.count() == len(seen)
        source.seek(len(seen) * 2 // 3 + 1)
        assert source.read().grey[::7, ::7].sum() == seen[len(seen) * 2 // 3][1]


def test_the_papers_experiment_meets_its_target(tmp_path):
    assert raftrack("experiment", SHARED / "data/stills/paper", "--out-dir", tmp_path, "--quick").returncode == 0
    errors = pd.read_csv(tmp_path / "results.csv").set_index(["algorithm", "variant"]).rms_px
    assert errors["raf-interp", "tuned"] <= min(3.5, errors["aam-sic", "paper"] / 2)


@needs_ffmpeg
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="the stand-in webcam needs Linux and cc")
def test_a_camera_through_v4l2(tmp_path):
    camera = ["bash", SHARED / "tools/virtual-camera/with-camera", VIDEO / "scored/grid_older_woman_fringe.mpg"]
    subprocess.run([*camera, *COMMAND, "track", "camera:0", "--max-frames", "20", "--out-dir", tmp_path], check=True)
    assert pd.read_csv(tmp_path / "camera0.csv").success.tolist() == [1] * 20
