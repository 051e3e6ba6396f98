"""Recording, snapshots, exporting and calibrating."""

import json
import shutil
import subprocess
import sys
import time

import cv2
import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, needs_posix, write_video
from PySide6.QtWidgets import QFileDialog
from user import Button

from tracker.api import load_model, track
from tracker.gui.preferences import PreferenceFile
from tracker.gui.window import Window
from tracker.outputs.sink import BACKLOG
from tracker.pipeline import job
from tracker.pipeline import session as engine
from tracker.sources.address import Address


@pytest.mark.parametrize("ending", ["stop", "close", "replug"])
def test_a_recording_has_a_row_for_each_frame(window, user, webcam, tmp_path, ending):
    user.on_camera()
    assert not (tmp_path / "saved").exists()
    user.press("Ctrl+R")
    user.until(lambda: (window.controller.snapshot.recorded or 0) > 0.3)
    if ending == "replug":
        webcam.plugged.clear()
        user.until(window.stage.message.isVisible)
        time.sleep(0.6)
        webcam.plugged.add(0)
        user.until(lambda: user.face() and window.controller.snapshot.recorded > 1.2)
    window.close() if ending == "close" else user.press("Ctrl+R")
    user.until(lambda: [path.suffix for path in sorted((tmp_path / "saved").iterdir())] == [".csv", ".mp4", ".json"])
    table, movie, record = sorted((tmp_path / "saved").iterdir())
    assert json.loads(record.read_text())["frames"]["read"] == len(pd.read_csv(table))
    assert ending != "replug" or pd.read_csv(table).timestamp.diff().max() > 0.6
    table, replayed = pd.read_csv(table), list(track(movie))
    np.testing.assert_allclose(table[["frame", "timestamp"]], [(r.frame, r.timestamp) for r in replayed], atol=1e-4)
    assert table.x_30[0] == pytest.approx(replayed[0].faces[0].points[30, 0], abs=1)  # not mirrored
    if ending == "stop":
        user.paused_on(movie, 2)
        assert user.face().points[30, 0] == table.x_30[1]
        assert window.reviewing.text() == f"Reviewing {movie.stem}.csv: raf-interp, one face."


@needs_posix
def test_a_killed_recording_still_plays(tmp_path):
    script = """if True:
        import os, sys, pathlib
        from tracker.api import Tracker
        from tracker.outputs.files.recorder import Recorder
        from tracker.sources.address import Address
        source = Address.parse("demo").open()
        recorder, tracker = Recorder(pathlib.Path(sys.argv[1]), source, {}), Tracker()
        for frame in source:
            recorder.write(frame, tracker.update(frame.grey, frame.timestamp))
            if frame.number == 20:
                os.kill(os.getpid(), 9)
    """
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -9
    table, movie = sorted(tmp_path.iterdir())
    rows, frames = len(pd.read_csv(table)), len(list(track(movie)))
    assert rows >= 20 - BACKLOG
    assert abs(frames - rows) <= 1


def test_snapshots_never_replace_each_other(window, user, clip, tmp_path):
    user.paused_on(clip)
    user.press("Ctrl+Shift+S", "Ctrl+Shift+S")
    assert [cv2.imread(str(path)).std() > 20 for path in (tmp_path / "saved").iterdir()] == [True, True]


def test_a_folder_that_cannot_be_written_stops_only_the_recording(window, user, webcam, clip):
    window.controller.change(folder=str(clip / "under a file"))
    user.on_camera()
    user.press("Ctrl+R")
    user.until(lambda: window.banner.isVisible() and not window.controller.state.recording)
    number = window.controller.snapshot.number
    user.until(lambda: window.controller.snapshot.number > number)
    assert "cannot write" in window.banner.text().lower()


def test_export_asks_before_replacing_and_can_be_cancelled(window, user, tmp_path):
    user.in_export(lambda dialog: dialog.formats["pts"].setChecked(True))
    user.paused_on("demo")
    user.press("Ctrl+E")
    user.until(lambda: "Exported 240 frames" in window.statusBar().currentMessage())
    user.answer(Button.Cancel)
    user.press("Ctrl+E")
    assert not window.export.running
    user.answer(Button.Yes)
    user.choose("export")
    window.export.cancel_button.click()
    user.until(lambda: "cancelled" in window.statusBar().currentMessage())
    assert len(pd.read_csv(tmp_path / "saved/demo.csv")) == len(list((tmp_path / "saved/demo_pts").iterdir())) == 240


def test_a_bug_in_an_export_or_in_the_warm_up_is_shown(window, user, clip, tmp_path, monkeypatch, qtbot):
    user.in_export()
    user.paused_on(clip)
    monkeypatch.setattr(job, "step", lambda *_: 1 / 0)
    user.press("Ctrl+E")
    user.until(lambda: "ZeroDivisionError" in window.banner.text() and not window.export.running)
    monkeypatch.setattr(engine, "warm_up", lambda: 1 / 0)
    second = Window(PreferenceFile(tmp_path / "second.json"))
    user.until(lambda: "Cannot track: internal error" in second.banner.text())
    second.close()


def test_calibrate_save_forget_and_load(window, user, tmp_path, monkeypatch):
    for name in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(tmp_path / "me.npz"), ""))
    user.paused_on("demo")
    user.press("Ctrl+L", "]", "Space")
    user.until(lambda: window.guide.isVisible() and window.guide.bars["blink"].value() == 100)
    user.press("Return")
    user.until(lambda: window.controller.model and not window.guide.isVisible())
    user.answer(Button.Cancel)
    assert not window.close()
    assert not list(tmp_path.glob("*.npz"))
    user.choose("save")
    user.choose("forget")
    assert (window.controller.model, load_model(tmp_path / "me.npz").personal) == (None, True)
    user.choose("load")
    assert window.controller.model.personal
    (tmp_path / "me.npz").write_text("junk")
    user.choose("load")
    assert ("not a raftrack model" in window.banner.text(), window.controller.model.personal) == (True, True)


def test_quitting_offers_to_save_a_calibration(window, user, tmp_path, monkeypatch):
    window.controller.use_model(load_model(ROOT / "tests/stored/model-v1.npz"), unsaved=True)
    user.answer(Button.Save)
    (tmp_path / "file").touch()
    for path, closes in (("", False), (tmp_path / "file/me.npz", False), (tmp_path / "me.npz", True)):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, path=path: (str(path), ""))
        assert window.close() == closes
    assert ("cannot write" in window.banner.text().lower(), load_model(tmp_path / "me.npz").points) == (True, 70)


def test_export_shows_its_settings_and_person_and_takes_a_batch(window, user, pair, clip, tmp_path):
    def look_and_add(dialog):
        said.append(dialog.warning.text())
        dialog.warning.button.click()
        dialog.add(map(Address.parse, (clip, tmp_path / "missing.mp4", clip)))
        said.extend([dialog.warning.text(), dialog.method.text(), dialog.person.text()])

    said = []
    user.paused_on(write_video(tmp_path / "two.mp4", [pair] * 12))
    window.controller.session.choose(386, 128)
    user.until(lambda: user.face().id == 1)
    user.press("K", "2")
    user.in_export(look_and_add)
    user.press("Ctrl+E")
    assert said == [
        "Experimental settings: keyframes off.", "", "raf-blur, one face",
        "Person 1, whom you chose in two.mp4; in the other files, whoever is found first",
    ]  # fmt: skip
    user.until(lambda: "Exported 42 frames of 2 files" in window.statusBar().currentMessage())
    assert "missing.mp4" in window.banner.text()
    for stem, person in (("two", 1), ("clip", 0)):
        assert set(pd.read_csv(tmp_path / f"saved/{stem}.csv").face_id) == {person}
        assert json.loads((tmp_path / f"saved/{stem}.raftrack.json").read_text())["settings"]["keyframes"]


def test_several_dropped_files_are_exported_beside_themselves(window, user, clip, tmp_path):
    user.in_export(lambda dialog: dialog.beside.setChecked(True))
    user.drop(*(shutil.copy(clip, tmp_path / name) for name in ("a.mp4", "b.mp4")))
    user.until(lambda: "Reviewing a.csv" in window.reviewing.text())
    assert len(pd.read_csv(tmp_path / "b.csv")) == 30
