"""`raftrack track`, in a process of its own: batches, signals, full disks and streams."""

import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import cv2
import pandas as pd
import pytest
from helpers import COMMAND, needs_posix, raftrack
from server import StreamServer

from tracker.api import Settings, SourceError, resting_face, track
from tracker.cli import resting
from tracker.core.scheme import EXPRESSIONS
from tracker.outputs.registry import FORMATS
from tracker.pipeline.batch import distinct_stems
from tracker.pipeline.job import Job, run_job
from tracker.sources import video
from tracker.sources.address import Address
from tracker.training.demo import BLINKS


def started(*arguments, partial):
    """The command, once it has written a few rows."""
    process = subprocess.Popen([*COMMAND, *map(str, arguments)], stderr=subprocess.PIPE, text=True)
    while not (partial.exists() and partial.stat().st_size > 8000):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.005)
    return process


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["none.mp4"], "none.mp4: No such file"),
        (["demo", "--algorithm", "x"], "no algorithm"),
        (["demo", "--format", "x"], "no format"),
        (["demo", "--model", __file__], "not a raftrack model"),
        (["demo", "--max-faces", "999"], "from 1 to 64"),
        (["demo", "--opentrack-to", ":99999"], "not an address"),
        (["demo", "--mirror"], "only what is sent live"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(tmp_path, arguments, cause):
    done = raftrack("track", *arguments, "--out-dir", tmp_path / "out")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_result_is_replaced_only_on_request(clip, tmp_path):
    (result := tmp_path / "clip.csv").write_text("precious")
    refused = raftrack("track", clip, "--out-dir", tmp_path)
    assert (refused.returncode, "--overwrite" in refused.stderr, result.read_text()) == (1, True, "precious")
    options = "--overwrite", "--max-frames", 5, "--algorithm", "aam-po", "--face-width", 16
    assert raftrack("track", clip, "--out-dir", tmp_path, *options).returncode == 0
    assert pd.read_csv(result).algorithm.tolist() == ["aam-po"] * 5


def test_a_batch_goes_on_past_a_bad_file_and_names_twins_apart(clip, tmp_path):
    for name in ("monday", "tuesday"):
        (tmp_path / name).mkdir()
        shutil.copy(clip, tmp_path / name)
    (tmp_path / "bad.mp4").write_bytes(b"junk" * 99)
    sources = ["monday/clip.mp4", "bad.mp4", "tuesday/clip.mp4", "demo"]
    done = raftrack("track", *sources, "--out-dir", "out", "--jobs", 2, cwd=tmp_path)
    assert done.returncode == 1
    assert all(
        text in done.stderr
        for text in ("bad.mp4: not a video", "named monday_clip", "300 frames, 100.0% tracked; 3 done, 1 failed")
    )
    assert f"demo: 1 person, 100.0% of 240 frames tracked, {len(BLINKS)} blinks" in done.stderr
    first, second = (
        pd.read_csv(tmp_path / "out" / f"{day}_clip.csv").loc[:, :"iterations"] for day in ("monday", "tuesday")
    )
    pd.testing.assert_frame_equal(first, second)


def test_stems_differ_whatever_the_case_or_order():
    addresses = [
        Address.parse(name)
        for name in ("a/x.mp4", "a/X.avi", "b/x.mp4", "c/a/x.mp4", "x.partial.mp4", "a_x.mp4", "y.mp4")
    ]
    stems = distinct_stems(addresses)
    assert len({stem.casefold() for stem in stems}) == len(stems)
    assert (stems[-1], distinct_stems(addresses[::-1])) == ("y", stems[::-1])


def test_no_result_of_one_source_has_the_name_of_anothers():
    endings = [writer.ending for writer in FORMATS.values()]
    stems = distinct_stems([Address.parse(f"x{end}.mp4") for end in ("", "_events", "_openface", "_livelink")])
    assert len({stem + end for stem in stems for end in endings}) == len(stems) * len(endings)


@needs_posix
@pytest.mark.parametrize("number", ["SIGINT", "SIGKILL"])
def test_an_interrupted_batch_keeps_its_rows_and_resumes(clip, tmp_path, number):
    arguments = "track", clip, "demo", "--out-dir", tmp_path, "--algorithm", "raf-blur", "--face-width", 90
    with started(*arguments, partial=(partial := tmp_path / "demo.partial.csv")) as process:
        process.send_signal(getattr(signal, number))
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    assert pd.read_csv(partial).track_ms.notna().all()
    assert not (tmp_path / "demo.csv").exists()
    resumed = raftrack(*arguments, "--resume")
    assert (resumed.returncode, "1 skipped" in resumed.stderr) == (0, True)
    assert "clip.mp4: 1 person, 100.0% of 30 frames tracked, 0 blinks" in resumed.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == [
        f"{stem}.{end}" for stem in ("clip", "demo") for end in ("csv", "raftrack.json")
    ]


@needs_posix
@pytest.mark.parametrize("kind", ["csv", "overlay"])
def test_a_full_disk_is_named_and_leaves_whole_rows(tmp_path, kind):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))

    done = raftrack("track", "demo", "--out-dir", tmp_path, "--format", kind, preexec_fn=limit)
    assert (done.returncode, done.stderr.count("\n"), "cannot write" in done.stderr) == (1, 1, True)
    if kind == "csv":
        table = pd.read_csv(tmp_path / "demo.partial.csv")
        assert len(table) > 10
        assert table.track_ms.notna().all()


def test_a_folder_that_cannot_be_written_is_named(clip):
    outcome = run_job(Job(Address.parse(clip), "a", clip / "under a file"), lambda *_: True)
    assert "cannot write" in outcome.error


@needs_posix
def test_ctrl_c_ends_a_stream_with_its_result_and_no_password(astronaut, tmp_path):
    with StreamServer(astronaut) as server:
        stem = Address.parse(server.url).stem
        with started("track", server.url, "--out-dir", tmp_path, partial=tmp_path / f"{stem}.partial.csv") as process:
            process.send_signal(signal.SIGINT)
            said = process.stderr.read()
        server.up = False
        said += raftrack("track", server.url, "--out-dir", tmp_path, "--overwrite").stderr
    assert process.returncode == 0
    assert pd.read_csv(tmp_path / f"{stem}.csv").success.all()
    assert "127.0.0.1" in said
    assert "SECRET" not in said + str(list(tmp_path.iterdir()))


@pytest.mark.parametrize("fault", ["stalls", "vanishes"])
def test_a_stream_that_fails_keeps_its_rows(astronaut, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(video, "TIMEOUT", 1.5)
    with StreamServer(astronaut) as server:

        def progress(done, _):
            server.stalled, server.up = done > 3 and fault == "stalls", done <= 3 or fault == "stalls"
            return True

        job = Job(Address.parse(server.url), "a", tmp_path)
        outcome = run_job(job, progress)
        server.stalled, server.up = False, True
        assert "earlier run" in run_job(job, progress).error
    assert f"stopped after frame {outcome.frames}" in outcome.error
    assert len(pd.read_csv(tmp_path / "a.partial.csv")) == outcome.frames > 3


def test_stopping_a_camera_completes_its_result(webcam, tmp_path):
    address = Address.parse("camera:0")
    run_job(Job(address, address.stem, tmp_path), lambda done, _: done < 5)
    assert pd.read_csv(tmp_path / "camera0.csv").frame.tolist() == [1, 2, 3, 4, 5]


@pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="counts threads through /proc")
def test_tracking_uses_one_thread(tmp_path):
    plain = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    process = subprocess.Popen([*COMMAND, "track", "demo", "--out-dir", tmp_path], env=plain, stderr=subprocess.DEVNULL)
    threads = []
    while process.poll() is None:
        if (tmp_path / "demo.partial.csv").exists():
            threads.append(len(list(Path(f"/proc/{process.pid}/task").iterdir())))
        time.sleep(0.01)
    assert max(threads) == 1


def test_a_resting_face_counts_as_zero_and_is_on_record(clip, astronaut, tmp_path):
    done = raftrack("track", clip, "--out-dir", tmp_path, "--resting-face", clip)
    rest = json.loads((tmp_path / "clip.raftrack.json").read_text())["settings"]["resting_face"]
    plain = [result.faces[0].blendshapes for result in track(clip)]
    assert (done.returncode, rest) == (0, pytest.approx(resting_face(plain), abs=0.02))
    name = max(plain[0], key=lambda name: plain[0][name] * (plain[0][name] < 0.5) * ("Look" not in name))
    assert pd.read_csv(tmp_path / "clip.csv")[name].median() < 0.02 < 0.1 < plain[0][name]
    cv2.imwrite(str(blank := tmp_path / "blank.png"), 0 * astronaut)
    with pytest.raises(SourceError, match="no face"):
        resting.measure_resting_face(Address.parse(blank), Settings())


def test_a_camera_gives_its_resting_face_in_moments(webcam, monkeypatch, capsys):
    monkeypatch.setattr(resting, "SETTLING", 0.1)
    monkeypatch.setattr(resting, "RESTING", 0.2)
    rest = resting.measure_resting_face(Address.parse("camera:0"), Settings())
    assert (rest[EXPRESSIONS.index("mouthSmileLeft")] > 0.3, "relaxed" in capsys.readouterr().err) == (True, True)
