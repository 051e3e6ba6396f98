"""Files as people have them give the clean file's points, or a message that names the cause."""

import shutil

import cv2
import numpy as np
import pytest
from helpers import error, ffmpeg, needs_ffmpeg, write_video
from PIL import Image

from tracker.api import SourceError, track
from tracker.core import limits
from tracker.sources.address import Address

X264 = ["-c:v", "libx264", "-crf", "10"]
VARIANTS = {
    "10-bit.mp4": [*X264, "-pix_fmt", "yuv420p10le"],
    "grey.mkv": ["-c:v", "ffv1", "-pix_fmt", "gray"],
    "grey16.mkv": ["-c:v", "ffv1", "-pix_fmt", "gray16le"],
    "rgb.mkv": ["-c:v", "libx264rgb", "-crf", "10"],
    "bottom-up.avi": ["-c:v", "rawvideo", "-pix_fmt", "bgr24"],
    "packed.avi": ["-c:v", "rawvideo", "-pix_fmt", "yuyv422"],
    "interlaced.ts": ["-vf", "setfield=tff", "-flags", "+ildct+ilme", *X264],
    "anamorphic.mp4": ["-vf", "scale=168:192,setsar=4/3", *X264],
    "odd.mkv": ["-vf", "format=yuv444p,crop=223:191:0:0", "-c:v", "ffv1"],
    "late-start.mp4": ["-output_ts_offset", "7.5", *X264],
    "late-start.mkv": ["-output_ts_offset", "7.5", *X264],
    "no-duration.mkv": ["-live", "1", *X264],
    "elementary.h264": X264,
    "b-frames.avi": ["-c:v", "mpeg4", "-bf", "2", "-q:v", "2"],
    "program.mpg": ["-c:v", "mpeg2video", "-bf", "2", "-q:v", "2"],
    "animated.gif": ["-vf", "split[a][b];[a]palettegen[p];[b][p]paletteuse"],
    "audio-first.mkv": ["-f", "lavfi", "-t", "3", "-i", "sine", "-map", "1:a", "-map", "0:v", *X264],
}


def points(source):
    return np.array([result.faces[0].points for result in track(source)])


def frames(source):
    with Address.parse(source).open() as opened:
        return list(opened)


@pytest.fixture(scope="module")
def clean(clip):
    return points(clip)


@needs_ffmpeg
@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_clean_points_and_seeks_exactly(clip, clean, tmp_path, name):
    ffmpeg("-i", clip, *VARIANTS[name], path := tmp_path / name)
    assert error(points(path), clean).mean() < 1.5
    expected = frames(path)
    assert expected[0].timestamp == 0
    with Address.parse(path).open() as source:
        assert source.count() == 30
        for number in (20, 3, 30, 29, 13, 12, 1, 27):
            source.seek(number)
            frame = source.read()
            assert (frame.number, frame.timestamp) == (number, pytest.approx(expected[number - 1].timestamp))
            np.testing.assert_array_equal(frame.grey, expected[number - 1].grey)
            assert frame.colour().shape == (*frame.grey.shape, 3)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
def test_rotation_and_mirror_tags(clip, clean, tmp_path, degrees, mirrored):
    """The track header's matrix takes a stored (x, y) to (a x + c y, b x + d y)."""
    stored = [
        np.rot90(np.fliplr(frame.grey) if mirrored else frame.grey, degrees // 90).copy() for frame in frames(clip)
    ]
    cos, sin = round(np.cos(np.radians(degrees))), round(np.sin(np.radians(degrees)))
    (a, b), (c, d) = np.array([[cos, sin], [-sin, cos]]) * (-1 if mirrored else 1, 1) * 2**16
    content = bytearray(write_video(path := tmp_path / "tagged.mp4", stored).read_bytes())
    at = content.rindex(b"tkhd") + 44
    content[at : at + 20] = np.array([a, b, 0, c, d], ">i4").tobytes()
    path.write_bytes(content)
    assert error(points(path), clean).mean() < 1
    if shutil.which("ffmpeg"):
        ffmpeg("-i", path, "-frames:v", 1, shown := tmp_path / "shown.png")
        assert np.abs(cv2.imread(str(shown)) - frames(path)[0].colour().astype(int)).mean() < 3


def test_variable_rate_keeps_each_frames_time(clip, tmp_path):
    times = [0, 20, 50, 400, 410, 2000]
    path = write_video(tmp_path / "vfr.mkv", [frame.grey for frame in frames(clip)[:6]], times=times)
    assert [round(1000 * result.timestamp) for result in track(path)] == times


@needs_ffmpeg
def test_a_size_change_keeps_the_first_size(clip, clean, tmp_path):
    ffmpeg("-i", clip, "-frames:v", 15, *X264, first := tmp_path / "a.h264")
    ffmpeg(
        "-i", clip, "-vf", "trim=start_frame=15,setpts=PTS-STARTPTS,scale=448:384", *X264, second := tmp_path / "b.h264"
    )
    (path := tmp_path / "both.h264").write_bytes(first.read_bytes() + second.read_bytes())
    assert error(points(path), clean).max() < 1.5


@needs_ffmpeg
def test_cover_art_is_not_the_video(clip, clean, tmp_path):
    cv2.imwrite(str(cover := tmp_path / "cover.png"), np.zeros((600, 600), np.uint8))
    ffmpeg(
        "-i",
        cover,
        "-i",
        clip,
        "-map",
        0,
        "-map",
        1,
        "-c",
        "copy",
        "-disposition:0",
        "attached_pic",
        path := tmp_path / "v.mp4",
    )
    np.testing.assert_array_equal(points(path), clean)
    ffmpeg(
        "-i",
        cover,
        "-f",
        "lavfi",
        "-t",
        1,
        "-i",
        "sine",
        "-map",
        0,
        "-map",
        1,
        "-c:v",
        "copy",
        "-disposition:v",
        "attached_pic",
        song := tmp_path / "song.m4a",
    )
    with pytest.raises(SourceError, match="holds no video"):
        points(song)


@pytest.mark.parametrize("name", ["a b", "café", "顔", "frame%d", "take:1", "-dash", "concat:x"])
def test_awkward_names(clip, clean, astronaut, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    shutil.copy(clip, f"{name}.mp4")
    Image.fromarray(astronaut).save(f"{name}.png")
    np.testing.assert_array_equal(points(f"{name}.mp4"), clean)
    assert len(points(f"{name}.png")) == 1


def test_images_as_people_save_them(portrait, tmp_path):
    grey, exif = portrait[0], Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(grey)).save(tmp_path / "exif.JPG", exif=exif, quality=95)
    Image.fromarray(grey.astype(np.uint16) * 257).save(tmp_path / "16-bit.png")
    Image.fromarray(grey.astype(np.uint16) * 16).save(tmp_path / "12-bit.tif")
    Image.fromarray(grey).convert("CMYK").save(tmp_path / "cmyk.jpg", quality=95)
    Image.fromarray(grey).convert("P").save(tmp_path / "palette.png")
    Image.fromarray(np.dstack([grey, np.pad(np.full((220, 220), 255, np.uint8), 18)])).save(
        tmp_path / "transparent.png"
    )
    for path in tmp_path.iterdir():
        (result,) = track(path)
        assert error(result.faces[0].points, portrait[1]) < 1, path.name
        assert result.algorithm == result.faces[0].algorithm == "network"


def test_a_face_under_transparency_is_not_seen(portrait, tmp_path):
    Image.fromarray(np.dstack([portrait[0], 0 * portrait[0]])).save(tmp_path / "hidden.png")
    assert not next(track(tmp_path / "hidden.png")).faces


def test_an_animated_image_is_not_taken_for_its_first_frame(portrait, tmp_path):
    first, second = (Image.fromarray(picture) for picture in (portrait[0], 255 - portrait[0]))
    first.save(tmp_path / "a.png", save_all=True, append_images=[second])
    with pytest.raises(SourceError, match="several frames"):
        points(tmp_path / "a.png")


def test_frames_numbered_without_padding(clip, clean, tmp_path):
    for frame in frames(clip):
        Image.fromarray(frame.grey).save(tmp_path / f"f{frame.number}.png")
    (tmp_path / "._f1.png").write_bytes(b"resource fork")
    (tmp_path / "notes.txt").write_text("not a frame")
    np.testing.assert_array_equal(points(tmp_path), clean)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.mp4", b"", "empty"),
        ("a.mp4", b"junk" * 500, "not a video"),
        ("a.txt", b"some notes\n" * 500, "not a video"),
        ("a.png", b"junk", "not an image"),
    ],
    ids=["empty", "junk", "text", "image"],
)
def test_a_file_that_is_no_video_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SourceError, match=f"{name}: .*{cause}"):
        points(tmp_path / name)


@needs_ffmpeg
@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.webm"])
def test_a_file_that_is_cut_short_keeps_its_frames_and_says_where(clip, tmp_path, name):
    options = {"a.mp4": [*X264, "-movflags", "faststart"], "a.webm": ["-c:v", "libvpx", "-deadline", "realtime"]}.get(
        name, X264
    )
    ffmpeg("-stream_loop", 2, "-i", clip, "-g", 5, *options, path := tmp_path / name)
    content = path.read_bytes()
    path.write_bytes(content[: len(content) // 2])
    results = []
    with pytest.raises(SourceError, match=r"stopped after frame \d+") as raised:
        results.extend(track(path))
    assert 10 < len(results) < 90
    assert f"frame {len(results)} " in str(raised.value)


def test_a_frame_over_the_limit_is_refused(clip, astronaut, tmp_path, monkeypatch):
    Image.fromarray(astronaut).save(tmp_path / "a.png")
    monkeypatch.setattr(limits, "MAX_FRAME_PIXELS", 1000)
    for source in (clip, tmp_path / "a.png"):
        with pytest.raises(SourceError, match="over the limit"):
            points(source)


@pytest.mark.parametrize(
    "url",
    ["rtsp://me:SECRET@cam/a", "rtsp://me:SE@CRET/x@cam/a", "http://cam/v?user=me&pwd=SECRET", "rtsp://cam/user=me_password=SECRET",
     "http://cam/v?pwd=SE@CRET", "rtsp://me:SE#CRET@cam"],
)  # fmt: skip
def test_a_password_is_in_no_name(url):
    address = Address.parse(url)
    assert "CRET" not in f"{address} {address.name} {address.stem}"
