"""Each format, read back by a real reader."""

import json
import math
import subprocess
import threading
from dataclasses import replace

import dlib
import numpy as np
import pandas as pd
import pytest
from helpers import needs_ffmpeg, table_points, write_video
from pose_format.utils.openpose import load_openpose_directory

from tracker.api import track
from tracker.outputs.files.movie import Encoder
from tracker.outputs.files.table import HEADER, rows
from tracker.outputs.registry import FORMATS
from tracker.pipeline.job import Job, run_job
from tracker.sources.address import Address
from tracker.training.labels.dataset import find_examples
from tracker.training.labels.pts import read_pts

TIMES = [0, 30, 70, 500, 520, 900]
STEM = "a&b <c>,%d"


@pytest.fixture(scope="module")
def video(tmp_path_factory, portrait):
    """Four frames with a face, then two without, at a variable rate."""
    return write_video(tmp_path_factory.mktemp("in") / "a.mkv", [portrait[0]] * 4 + [0 * portrait[0]] * 2, times=TIMES)


@pytest.fixture(scope="module")
def faces(video):
    return [face for result in track(video) for face in result.faces]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, video):
    folder = tmp_path_factory.mktemp("out")
    assert run_job(Job(Address.parse(video), STEM, folder, formats=tuple(FORMATS)), lambda *_: True).error is None
    assert not list(folder.glob("*partial*"))
    return folder


def test_csv(folder, faces):
    table = pd.read_csv(folder / f"{STEM}.csv")
    assert list(table.columns[:12]) == [
        "frame",
        "face_id",
        "timestamp",
        "confidence",
        "success",
        *(f"pose_{k}{a}" for k in "TR" for a in "xyz"),
        "x_0",
    ]
    assert list(table.columns[147:159]) == [
        "pupil_right_x", "pupil_right_y", "pupil_left_x", "pupil_left_y", "eye_open_right", "eye_open_left",
        "mouth_open", "algorithm", "keyframe", "iterations", "fit_ms", "track_ms",
    ]  # fmt: skip
    assert table.frame.tolist() == [1, 2, 3, 4, 5, 6]
    assert table.success.tolist() == [1, 1, 1, 1, 0, 0]
    assert (1000 * table.timestamp).round().tolist() == TIMES
    np.testing.assert_allclose(table_points(table)[:4], [face.points[:68] for face in faces], atol=6e-4)
    np.testing.assert_allclose(table.loc[0, "pose_Tx":"pose_Rz"].astype(float), faces[0].pose, atol=6e-3)
    assert table.pupil_right_x[0] == pytest.approx(faces[0].points[68, 0], abs=6e-4)
    assert table.loc[4:, "pose_Tx":"mouth_open"].isna().all(axis=None)


def test_openpose(folder, faces):
    files = sorted((folder / f"{STEM}_openpose").iterdir())
    assert [file.name for file in files] == [f"{STEM}_{n:012d}_keypoints.json" for n in range(6)]
    first, last = (json.loads(files[n].read_text()) for n in (0, 5))
    (person,) = first["people"]
    assert (first["version"], person["person_id"], len(person), last["people"]) == (1.3, [0], 9, [])
    body = load_openpose_directory(str(files[0].parent)).body.data
    np.testing.assert_allclose(body[0, 0, 25:95], faces[0].points, atol=1e-3)
    np.testing.assert_allclose(np.reshape(person["face_keypoints_2d"], (70, 3))[:, :2], faces[0].points, atol=6e-4)


def test_pts_are_one_based(folder, faces):
    files = sorted((folder / f"{STEM}_pts").iterdir())
    assert [file.name for file in files] == [f"00000{n}.pts" for n in (1, 2, 3, 4)]
    np.testing.assert_allclose(np.loadtxt(files[0], skiprows=3, comments="}"), faces[0].points + 1, atol=6e-4)
    np.testing.assert_allclose(read_pts(files[0]), faces[0].points, atol=6e-4)


def test_imglab_loads_in_dlib_and_in_train(folder, faces):
    path = folder / f"{STEM}_imglab" / "dataset.xml"
    images = dlib.image_dataset_metadata.load_image_dataset_metadata(str(path)).images
    parts = images[0].boxes[0].parts
    assert len(images) == 4
    assert [[parts[name].x, parts[name].y] for name in sorted(parts)] == faces[0].points.round().tolist()
    np.testing.assert_array_equal(find_examples([path])[3].points, faces[3].points.round())


@needs_ffmpeg
def test_overlay_is_h264_with_the_sources_timing(folder):
    command = ["ffprobe", "-v", "error", "-show_entries", "stream=codec_name:frame=pts_time", "-of", "json"]
    probe = json.loads(subprocess.check_output([*command, folder / f"{STEM}_overlay.mp4"]))
    assert probe["streams"][0]["codec_name"] == "h264"
    assert [round(1000 * float(frame["pts_time"])) for frame in probe["frames"]] == TIMES


def test_overwriting_a_folder_drops_our_old_files_and_keeps_the_users(video, tmp_path):
    (old := tmp_path / "a_pts").mkdir()
    (old / "000099.pts").write_text("stale")
    (old / "notes.txt").write_text("mine")
    run_job(Job(Address.parse(video), "a", tmp_path, formats=("pts",), max_frames=1, overwrite=True), lambda *_: True)
    assert sorted(file.name for file in old.iterdir()) == ["000001.pts", "notes.txt"]


def test_what_cannot_be_seen_has_an_empty_cell(video):
    result = next(track(video))
    hidden = replace(result, faces=(replace(result.faces[0], eye_open_left=math.nan),))
    row = dict(zip(HEADER.split(","), rows(hidden).split(","), strict=True))
    assert (row["eye_open_left"], float(row["eye_open_right"]) > 0.5) == ("", True)


def test_pictures_are_encoded_off_the_tracking_thread(video, tmp_path, monkeypatch):
    threads, add = set(), Encoder.add
    monkeypatch.setattr(Encoder, "add", lambda *arguments: threads.add(threading.get_ident()) or add(*arguments))
    assert run_job(Job(Address.parse(video), "a", tmp_path, formats=("overlay",)), lambda *_: True).frames == 6
    assert len(threads - {threading.get_ident()}) == len(threads) == 1


@pytest.mark.parametrize("failing", [1, 6])
def test_a_fault_in_the_background_is_reported_and_nothing_is_published(video, tmp_path, monkeypatch, failing):
    def add(writer, frame, result):
        if result.frame == failing:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(FORMATS["overlay"], "add", add)
    outcome = run_job(Job(Address.parse(video), "a", tmp_path, formats=("overlay",)), lambda *_: True)
    assert "No space left" in outcome.error
    assert not (tmp_path / "a_overlay.mp4").exists()
