"""Folders and photographs as people have them, and their overlays."""

import json
import shutil

import av
import cv2
import numpy as np
import pandas as pd
import pillow_heif
import pytest
from helpers import SHARED, error, ffmpeg, needs_ffmpeg, needs_shared, pasted, raftrack
from PIL import Image

from tracker.api import Settings, SourceError, track
from tracker.pipeline.job import Job, run_job
from tracker.sources.address import Address
from tracker.sources.folders import are_frames


@pytest.fixture
def album(tmp_path, portrait, acted):
    (folder := tmp_path / "album").mkdir()
    pictures = {
        '=1+1, "a".png': portrait[0],
        "IMG_2.png": acted[0][0],
        "IMG_3.png": pasted((300, 700), (portrait[0], 400, 9)),
    }
    for name, picture in pictures.items():
        Image.fromarray(picture).save(folder / name)
    return folder


def overlay(source, folder, **settings):
    job = Job(Address.parse(source), "a", folder, Settings(**settings), formats=("overlay",), overwrite=True)
    assert run_job(job, lambda *_: True).error is None
    return next(folder.glob("a_overlay.*"))


def test_a_folders_videos_are_a_batch_and_the_rest_is_named(clip, astronaut, tmp_path):
    (folder := tmp_path / "in" / "more").mkdir(parents=True)
    for name in ("a.mp4", "b.MOV"):
        shutil.copy(clip, folder.parent / name)
    Image.fromarray(astronaut).save(folder.parent / "thumbnail.jpg")
    done = raftrack("track", folder.parent, "--out-dir", tmp_path / "out")
    assert (done.returncode, "2 done" in done.stderr, "left out: more, thumbnail.jpg" in done.stderr) == (0, True, True)
    assert [len(pd.read_csv(tmp_path / f"out/{stem}.csv")) for stem in "ab"] == [30, 30]
    with pytest.raises(SourceError, match=r"holds videos; open one of them: a\.mp4"):
        next(track(folder.parent))


def test_photographs_give_one_table_and_no_tracking(album, tmp_path):
    assert raftrack("track", album, "--out-dir", tmp_path).returncode == 0
    table = pd.read_csv(tmp_path / "album.csv")
    assert (len(table.columns), table.file.tolist()) == (223, ['./=1+1, "a".png', "IMG_2.png", "IMG_3.png"])
    assert (table.face_id.tolist(), set(table.algorithm)) == ([0, 1, 2], {"network"})
    assert table.x_30[2] == pytest.approx(next(track(album / "IMG_3.png")).faces[0].points[30, 0], abs=1e-3)
    assert json.loads((tmp_path / "album.raftrack.json").read_text())["source"]["kind"] == "photographs"
    assert (
        "read as photographs"
        in raftrack("track", album, "--out-dir", tmp_path, "--resume", "--images-are", "frames").stderr
    )


def test_an_unreadable_photograph_is_named_and_the_rest_are_measured(album):
    (album / "IMG_2.png").write_bytes(b"junk")
    results = []
    with pytest.raises(SourceError, match=r"damaged frames: 2; .*IMG_2\.png: not an image"):
        results.extend(track(album))
    assert [(len(result.faces), result.damaged) for result in results] == [(1, False), (0, True), (1, False)]


@needs_shared
def test_studio_portraits_are_not_frames_and_shaky_video_is(tmp_path):
    assert not are_frames(sorted(SHARED.glob("data/stills/train/london/*_03.jpg")))
    with Address.parse(SHARED / "data/video/boxes/jumping_motion_blur.mpg").open() as source:
        for frame in source:
            cv2.imwrite(str(tmp_path / f"{frame.number:04}.bmp"), frame.grey)
    assert are_frames(sorted(tmp_path.iterdir()))


@pytest.mark.parametrize("name", ["a.HEIC", "renamed.jpg"])
def test_a_phones_tiled_heic_opens_whole(portrait, tmp_path, name):
    picture = Image.fromarray(pasted((700, 1100), (portrait[0], 800, 420))).convert("RGB")
    pillow_heif.from_pillow(picture).save(tmp_path / name, quality=90, tile_size=512)
    assert b"grid" in (tmp_path / name).read_bytes()[:2000]
    assert error(next(track(tmp_path / name)).faces[0].points, portrait[1] + (800, 420)) < 1.5


def test_a_photographs_overlay_is_a_picture_and_follows_the_intrinsics(album, tmp_path):
    plain, wide = (
        cv2.imread(str(overlay(album / "IMG_3.png", tmp_path, intrinsics=camera))) for camera in (None, (90, 90, 0, 0))
    )
    assert [path.suffix for path in tmp_path.glob("a_overlay.*")] == [".png"]
    assert plain.shape == wide.shape
    assert (plain != wide).any()


def test_mixed_sizes_are_not_stretched(album, tmp_path):
    with Address.parse(overlay(album, tmp_path)).open() as source:
        wide = list(source)[2].colour().mean(axis=(1, 2)) > 40
    assert wide.mean() == pytest.approx(300 / 700, abs=0.02)


@needs_ffmpeg
def test_an_overlay_has_its_sources_sound_in_step(clip, tmp_path):
    beep = "aevalsrc='between(t,0.5,0.6)*sin(4000*t)':d=3:s=22050"
    ffmpeg("-i", clip, "-f", "lavfi", "-i", beep, "-c:v", "copy", "-output_ts_offset", 5, path := tmp_path / "in.mkv")
    with av.open(overlay(path, tmp_path)) as container:
        heard = [(frame.time, np.abs(frame.to_ndarray()).mean()) for frame in container.decode(audio=0)]
    with av.open(tmp_path / "a_overlay.mp4") as container:
        start = next(container.decode(video=0)).time
    times, loudness = np.transpose(heard)
    assert np.average(times + 0.01 - start, weights=loudness) == pytest.approx(0.55, abs=0.035)
    assert times[-1] < 1.15


@needs_ffmpeg
@pytest.mark.parametrize("curve", ["smpte2084", "arib-std-b67"])
def test_high_dynamic_range_is_not_washed_out(clip, tmp_path, curve):
    convert = f"zscale=min=170m:pin=709:tin=709:m=2020_ncl:p=2020:t={curve}:npl=203,format=yuv420p10le"
    ffmpeg("-i", clip, "-frames:v", 2, "-vf", convert, "-c:v", "ffv1", path := tmp_path / "hdr.mkv")
    with Address.parse(clip).open() as plain, Address.parse(path).open() as high:
        expected, shown = (
            cv2.cvtColor(source.read().colour(), cv2.COLOR_BGR2HSV).astype(float) for source in (plain, high)
        )
    assert shown[..., 1].mean() > 0.8 * expected[..., 1].mean()
    assert shown[..., 2].std() > 0.8 * expected[..., 2].std()
