"""Damage does not end a file: every frame keeps its number and its time, and the damaged ones are named."""

import json
from contextlib import suppress

import av
import numpy as np
import pandas as pd
import pytest
from helpers import error, ffmpeg, needs_ffmpeg, raftrack, table_points
from server import serving

from tracker.api import SourceError, track
from tracker.sources.address import Address

pytestmark = needs_ffmpeg
FRAMES, STRUCK = 90, 40
X264 = ["-c:v", "libx264", "-crf", 14]
KINDS = {
    "a.mp4": [*X264, "-movflags", "faststart"],
    "a.ts": X264,
    "a.mkv": X264,
    "a.webm": ["-c:v", "libvpx", "-deadline", "realtime", "-b:v", "2M"],
    "mjpeg.avi": ["-c:v", "mjpeg", "-q:v", 3],
    "mpeg4.avi": ["-c:v", "mpeg4", "-q:v", 3],
}


def damaged_copy(folder, name, harm, struck=STRUCK):
    """The demo's first three seconds: whole, and with damage at one packet."""
    demo, options = Address.parse("demo").path, KINDS[name]
    ffmpeg(
        "-i",
        demo,
        "-frames:v",
        FRAMES,
        "-vf",
        "scale=320:240,noise=alls=6:allf=t",
        "-g",
        15,
        *options,
        clean := folder / f"clean-{name}",
    )
    with av.open(clean) as container:
        places = [packet.pos for packet in container.demux(video=0) if packet.size]
    content, start = bytearray(clean.read_bytes()), places[struck]
    if harm == "a lost TS packet":
        del content[start + 188 : start + 376]
    else:
        start, end = (start + 40, start + 552) if harm == "zeroed bytes" else (start - 12, places[struck + 3] - 12)
        content[start:end] = bytes(end - start)
    (path := folder / name).write_bytes(content)
    return clean, path


def read(source):
    results = []
    with pytest.raises(SourceError, match=r"damaged frames: \d+") as raised:
        results.extend(track(source))
    return results, str(raised.value)


@pytest.mark.parametrize(
    ("name", "harm"),
    [("a.ts", "a lost TS packet"), ("a.mp4", "zeroed bytes"), ("mjpeg.avi", "zeroed bytes"),
     *((name, "lost frames") for name in KINDS)],
)  # fmt: skip
def test_later_frames_keep_their_numbers_times_and_points(tmp_path, name, harm):
    clean, path = damaged_copy(tmp_path, name, harm)
    expected, (results, message) = list(track(clean)), read(path)
    np.testing.assert_allclose(
        [(r.frame, r.timestamp) for r in results], [(r.frame, r.timestamp) for r in expected], atol=2e-3
    )
    damaged = [result.frame for result in results if result.damaged]
    assert STRUCK - 5 <= damaged[0] <= STRUCK + 4
    assert damaged[-1] <= 60
    assert f"frames: {damaged[0]}" in message
    assert not all(result.faces for result in results)
    for result, truth in zip(results, expected, strict=True):
        assert result.damaged or error(result.faces[0].points, truth.faces[0].points) < 2.5
    with Address.parse(path).open() as source:
        for number in (80, 20, 70):
            source.seek(number)
            frame = source.read()
            assert (frame.number, frame.timestamp) == (number, pytest.approx(expected[number - 1].timestamp, abs=2e-3))


@pytest.mark.parametrize("name", ["a.mp4", "a.ts"])
def test_a_url_behaves_as_its_file_does(tmp_path, name):
    _, path = damaged_copy(tmp_path, name, "lost frames")
    with serving(tmp_path) as url:
        local, remote = ([(r.frame, r.timestamp, r.damaged) for r in read(one)[0]] for one in (path, f"{url}/{name}"))
    assert local == remote


def test_the_command_writes_a_whole_result_names_the_damage_and_fails(tmp_path):
    _, path = damaged_copy(tmp_path, "mjpeg.avi", "lost frames")
    for again in ([], ["--resume"]):
        done = raftrack("track", path, "--out-dir", tmp_path / "out", *again)
        assert (done.returncode, "damaged frames: 41-43" in done.stderr) == (1, True)
    table = pd.read_csv(tmp_path / "out/mjpeg.csv")
    assert table.frame[table.success == 0].tolist() == [41, 42, 43]
    assert np.isfinite(table_points(table)[43:]).all()
    frames = json.loads((tmp_path / "out/mjpeg.raftrack.json").read_text())["frames"]
    assert frames == {"read": FRAMES, "tracked": FRAMES - 3, "damaged": [[41, 43]]}


@pytest.mark.parametrize("name", KINDS)
def test_random_damage_gives_rising_times_or_a_clear_error(tmp_path, name):
    clean, path = damaged_copy(tmp_path, name, "zeroed bytes")
    random, content = np.random.default_rng(0), clean.read_bytes()
    for at in random.integers(0, len(content), 6):
        path.write_bytes(content[:at] + random.bytes(700) + content[at + 700 :])
        times = []
        with suppress(SourceError), Address.parse(path).open() as source:
            times.extend(frame.timestamp for frame in source)
        assert (np.diff(times) > 0).all()
        assert len(times) <= FRAMES + 1
