"""A result knows what made it, is never mixed or taken for another, and no fault goes unreported."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import threading
import time
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from helpers import COMMAND, ROOT, needs_posix, write_video
from server import serving

from tracker.api import Settings, Tracker, load_model
from tracker.pipeline import job as jobs
from tracker.pipeline.batch import run_batch
from tracker.pipeline.job import Job, run_job
from tracker.sources.address import Address
from tracker.training.demo import BLINKS


def run(job, **changes):
    return run_job(replace(job, **changes), lambda *_: True)


def record(job):
    return json.loads((job.folder / f"{job.stem}.raftrack.json").read_text())


@pytest.fixture
def job(clip, tmp_path):
    return Job(Address.parse(shutil.copy(clip, tmp_path)), "clip", tmp_path / "out")


@pytest.fixture
def other(tmp_path, portrait):
    (tmp_path / "other").mkdir()
    return Address.parse(write_video(tmp_path / "other/clip.mp4", [portrait[0]] * 8))


def test_the_record_states_the_method_and_what_was_found(tmp_path):
    job = Job(Address.parse("demo"), "demo", tmp_path, Settings(max_faces=2))
    run(job)
    found, digest = record(job), lambda path: hashlib.sha256(path.read_bytes()).hexdigest()
    assert (found["version"], found["settings"]["max_faces"], found["settings"]["algorithm"]) == (1, 2, "raf-interp")
    assert found["models"]["aligner-large.npz"] == digest(ROOT / "models/aligner-large.npz")
    assert (found["source"]["fingerprint"], found["source"]["size"]) == (
        digest(job.address.path),
        job.address.path.stat().st_size,
    )
    assert found["results"] == {"demo.csv": digest(tmp_path / "demo.csv")}
    assert found["frames"] == {"read": 240, "tracked": 240, "damaged": []}
    assert found["faces"] == [
        {"face_id": 0, "first_frame": 1, "last_frame": 240, "share_tracked": 1, "blinks": len(BLINKS)}
    ]


def test_resume_skips_the_same_result_even_if_its_source_has_moved(job, tmp_path):
    run(job)
    assert run(job, resume=True, address=Address.parse(job.address.path.rename(tmp_path / "moved.mp4"))).skipped


def test_a_stored_record_of_version_1_opens(job):
    job.folder.mkdir()
    shutil.copy(ROOT / "tests/stored/record-v1.json", job.folder / "demo.raftrack.json")
    (job.folder / "demo.csv").write_text("rows")
    assert "another source, demo" in run(job, stem="demo", resume=True).error


@pytest.mark.parametrize(
    ("first", "cause"),
    [
        ({"max_frames": 5}, "max_frames was 5, not None"),
        ({"settings": Settings(algorithm="aam-po")}, "algorithm was aam-po, not raf-interp"),
        ({"model": load_model(ROOT / "tests/stored/model-v1.npz")}, "models differ: custom"),
        ("another source", "another source"),
        ("no record", "nothing records what made it"),
        ("edited", "has changed since"),
        ("damaged record", "is damaged"),
    ],
)
def test_resume_says_what_differs_and_changes_nothing(job, other, first, cause):
    run(job, **first if isinstance(first, dict) else {"address": other} if first == "another source" else {})
    table, notes = job.folder / "clip.csv", job.folder / "clip.raftrack.json"
    if first == "no record":
        notes.unlink()
    elif first in ("edited", "damaged record"):
        (table if first == "edited" else notes).write_text("[1]")
    before = table.read_bytes()
    outcome = run(job, resume=True)
    assert (cause in outcome.error, outcome.skipped, table.read_bytes()) == (True, False, before)
    assert (run(job, overwrite=True).frames, run(job, resume=True).skipped) == (30, True)


def test_another_url_of_one_host_is_another_source_and_no_secret_is_kept(job, tmp_path):
    write_video(tmp_path / "a.mkv", [frame.grey for frame in job.address.open()])
    shutil.copy(tmp_path / "a.mkv", tmp_path / "b.mkv")
    with serving(tmp_path) as url:
        first, second = (Address.parse(f"{url}/{name}.mkv?token=SECRET") for name in "ab")
        assert run(job, address=first).frames == 30
        assert run(job, address=first, resume=True).skipped
        assert "another source" in run(job, address=second, resume=True).error
    assert "SECRET" not in json.dumps(record(job))


def test_a_cameras_result_is_never_taken_for_a_new_run(webcam, job):
    job = replace(job, address=Address.parse("camera:0"), max_frames=2)
    assert run(job).error is None
    assert "never the same twice" in run(job, resume=True).error


def test_a_further_format_keeps_the_first_on_record_but_not_another_sources(job, other):
    run(job)
    assert run(job, formats=("pts",), settings=Settings(algorithm="aam-po")).frames == 30
    assert [list(one["results"]) for one in (record(job), *record(job)["earlier"])] == [["clip_pts"], ["clip.csv"]]
    assert run(job, resume=True).skipped
    assert "another source" in run(job, address=other, formats=("openpose",)).error


def test_two_runs_cannot_write_one_result(job, other):
    refusals = []

    def meanwhile(done, _):
        if done == 3:
            refusals.append(run(job, address=other, overwrite=True).error)
        return True

    assert run_job(job, meanwhile).error is None
    assert "another run is writing" in refusals[0]
    assert pd.read_csv(job.folder / "clip.csv").frame.tolist() == list(range(1, 31))
    assert sorted(path.name for path in job.folder.iterdir()) == ["clip.csv", "clip.raftrack.json"]


@pytest.mark.parametrize("where", ["tracking", "warm-up"])
def test_a_bug_in_one_job_is_reported_and_the_batch_goes_on(job, monkeypatch, where):
    owner, name = (Tracker, "update") if where == "tracking" else (jobs, "warm_up")
    real, faults = getattr(owner, name), [ZeroDivisionError("oops")]

    def once(*arguments):
        if faults:
            raise faults.pop()
        return real(*arguments)

    monkeypatch.setattr(owner, name, once)
    (_, first), (_, second) = run_batch([job, replace(job, stem="b")], 1, lambda *_: None, threading.Event())
    assert ("clip.mp4: internal error: ZeroDivisionError" in first.error, second.frames) == (True, 30)


@needs_posix
@pytest.mark.skipif(not Path("/proc/self/task").is_dir(), reason="watches for the workers through /proc")
def test_ctrl_c_while_workers_start_is_an_interruption(job, tmp_path):
    command = [
        *COMMAND,
        "track",
        job.address.path,
        "demo",
        "--out-dir",
        job.folder,
        "--jobs",
        "2",
        "--face-width",
        "99",
    ]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while len(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()) < 2:
            time.sleep(0.002)
        time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        said = process.stderr.read()
    assert (process.returncode, "Traceback" in said, "died" in said) == (130, False, False)
