"""The window, driven as a user would."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import cv2
import numpy as np
import pandas as pd
import pytest
from helpers import COMMAND, ROOT, needs_posix, pasted, write_video
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QFileDialog
from server import StreamServer

from tracker.api import ALGORITHMS, load_model, track
from tracker.fitting.fitters import FITTERS
from tracker.gui import dialogs, launch, preferences
from tracker.gui.commands import Commands
from tracker.gui.preferences import PreferenceFile, Preferences
from tracker.gui.window import Window
from tracker.model.geometry import transform
from tracker.outputs.marks import SKY
from tracker.outputs.sink import BACKLOG
from tracker.pipeline import job
from tracker.pipeline import session as engine
from tracker.pipeline.history import HELD, LOST

WAIT = 20_000


@pytest.fixture
def window(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "RECONNECT", 0.05)
    window = Window(PreferenceFile(tmp_path / "settings.json"))
    window.controller.change(folder=str(tmp_path / "saved"))
    window.show()
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    yield window
    window.shut_down()
    window.deleteLater()


@pytest.fixture
def user(qtbot, window):
    def until(condition):
        qtbot.waitUntil(lambda: bool(condition()), timeout=WAIT)

    def face():
        lane = window.controller.snapshot and window.controller.snapshot.lane
        return lane.result.faces[0] if lane and lane.result.faces else None

    def press(*keys):
        for key in keys:
            qtbot.keySequence(window, key)

    def paused_on(path, number=1):
        window.controller.open_source(str(path))
        window.controller.session.play(False)
        window.controller.session.seek(number)
        until(
            lambda: (
                window.controller.snapshot
                and window.controller.snapshot.lanes
                and window.controller.snapshot.number == number
                and not window.controller.state.playing
            )
        )

    def on_camera():
        window.controller.open_source(None)
        until(face)

    def choose(name):
        assert window.menus.named[name].isEnabled()
        window.menus.named[name].trigger()

    return SimpleNamespace(until=until, face=face, press=press, paused_on=paused_on, on_camera=on_camera, choose=choose)


def shown(view):
    image = view.grab().toImage()
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., 2::-1].astype(int)


def test_without_a_camera_it_says_so_and_offers_the_demo(window, user, webcam, qtbot):
    webcam.plugged = set()
    window.controller.open_source(None)
    user.until(lambda: "Cannot open camera 0" in window.stage.message.text())
    qtbot.mouseClick(window.stage.buttons[1], Qt.MouseButton.LeftButton)
    user.until(user.face)
    assert window.windowTitle().startswith("demo")


def test_keys_switch_the_algorithm_without_losing_the_face(window, user, webcam):
    user.on_camera()
    for key, name in reversed(list(enumerate(ALGORITHMS, 1))):
        user.press(str(key))
        user.until(lambda name=name: window.controller.snapshot.lane.result.algorithm == name)
        assert (user.face().id, window.toolbar.algorithm.currentText()) == (0, name)
    series = window.controller.session.history.series()["fit_ms"]
    assert not np.isnan(series[np.argmax(~np.isnan(series)) : -1]).any()
    user.until(lambda: "fps" in window.readout.rate.text() and "ms" in window.readout.fit.text())


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize("zoom", [False, True])
def test_points_are_drawn_on_the_picture_that_was_fitted(window, user, webcam, mirror, zoom):
    webcam.picture = webcam.picture.copy()
    webcam.picture[80:83, 140:143] = (255, 0, 255)
    window.controller.change(mirror=mirror, zoom=zoom, layers=("points",))
    user.on_camera()
    view = window.stage.grid.views[0]
    pixels = shown(view)
    marker = np.argwhere(np.abs(pixels - (255, 0, 255)).sum(axis=2) < 150).mean(axis=0)[::-1] + 0.5
    np.testing.assert_allclose(marker, transform(view.to_view, np.array([[141.0, 81.0]]))[0], atol=1.2)
    x, y = transform(view.to_view, user.face().points[:68]).astype(int).T
    assert np.abs(pixels[y, x] - SKY).mean() < 25
    assert (view.to_view[0, 0] < 0, user.face().points[36, 0] < user.face().points[45, 0]) == (mirror, True)


def test_each_layer_has_a_switch(window, user, clip):
    user.paused_on(clip)
    for key in "POGUANI":
        before = shown(window.stage.grid.views[0])
        user.press(key)
        assert (shown(window.stage.grid.views[0]) != before).any(), key


def test_stepping_and_seeking_are_exact_and_keep_the_face(window, user, clip, qtbot):
    expected = [result.faces[0].points[30, 0] for result in track(clip)]
    user.paused_on(clip, 20)
    for key, number in ((".", 21), (",", 20), ("Left", 19), ("Right", 20), ("Home", 1)):
        user.press(key)
        user.until(lambda number=number: window.controller.snapshot.number == number)
        assert (user.face().id, user.face().points[30, 0]) == (0, pytest.approx(expected[number - 1], abs=0.8))
    timeline = window.transport.timeline
    qtbot.mouseClick(timeline, Qt.MouseButton.LeftButton, pos=QPoint(timeline.width() - 1, 8))
    user.until(lambda: window.controller.snapshot.number == 30)
    assert window.transport.position.text().endswith("30 / 30")


def test_a_change_while_paused_refits_the_frame(window, user, clip):
    user.paused_on(clip, 5)
    user.press("3", *"+" * 7, "D")
    user.until(lambda: (inside := window.controller.snapshot.lane.inside).factor == 7 and inside.drawn is not None)
    assert (window.controller.snapshot.number, user.face().algorithm) == (5, "aam-sic")
    seen, drawn, residual = (widget.pixels.astype(float) for widget in window.details.pictures)
    assert np.corrcoef(seen[5:-5, 5:-5].ravel(), drawn[5:-5, 5:-5].ravel())[0, 1] > 0.9
    assert (abs(residual.mean() - 128) < 5, window.details.learned.value() >= 1) == (True, True)


def test_a_change_of_view_while_paused_does_not_advance_the_tracker(window, user, clip, qtbot):
    user.paused_on(clip, 5)
    result = window.controller.snapshot.lane.result
    user.press("D", "L", "]", "G")
    user.until(lambda: window.controller.snapshot.lane.inside.drawn is not None)
    assert window.controller.snapshot.lane.result is result


def test_the_selected_fitter_is_the_one_that_runs(window, user, webcam, fitters_run):
    user.on_camera()
    for key, name in enumerate(FITTERS, 1):
        user.press(str(key))
        user.until(lambda name=name: fitters_run[-1][0] == name)


def test_a_slow_host_does_not_hold_up_tracking(window, user, webcam, monkeypatch):
    answered = threading.Event()
    monkeypatch.setattr(socket, "gethostbyname", lambda _: answered.wait(20) and "127.0.0.1")
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        window.controller.change(targets={"opentrack": f"slow:{listener.getsockname()[1]}"})
        user.on_camera()
        user.press("Ctrl+T")
        number = window.controller.snapshot.number
        user.until(lambda: window.controller.snapshot.number > number + 5)
        assert not window.controller.state.sending
        answered.set()
        user.until(lambda: window.controller.state.sending == ("opentrack",))
        window.close()


def test_every_frame_is_tracked_and_losses_are_marked(window, user, portrait, tmp_path):
    path = write_video(tmp_path / "gap.mp4", [portrait[0]] * 10 + [0 * portrait[0]] * 10 + [portrait[0]] * 10)
    user.press(*"]]]")
    window.controller.open_source(str(path))
    user.until(
        lambda: (
            window.controller.snapshot
            and window.controller.snapshot.number == 30
            and not window.controller.state.playing
        )
    )
    assert list(window.transport.timeline.marks) == [HELD] * 10 + [LOST] * 10 + [HELD] * 10
    user.press(*"[[[", "L", "Space")
    for part in (range(1, 10), range(20, 31), range(1, 10)):
        user.until(lambda part=part: window.controller.snapshot.number in part)


def test_a_file_waits_for_the_kernels_and_then_tracks_its_first_frame(qtbot, clip, tmp_path, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(engine, "warm_up", compiled.wait)
    window = Window(PreferenceFile(tmp_path / "settings.json"))
    window.controller.open_source(str(clip))
    qtbot.waitUntil(lambda: window.controller.snapshot is not None, timeout=WAIT)
    qtbot.wait(150)
    waiting = window.controller.snapshot
    compiled.set()
    qtbot.waitUntil(lambda: window.controller.snapshot.number > 3, timeout=WAIT)
    window.close()
    assert (waiting.number, waiting.lanes, list(window.controller.session.history.marks[:3])) == (1, (), [HELD] * 3)


def test_dropped_files_open_and_become_recent(window, user, clip, tmp_path):
    (bad := tmp_path / "<b>.mp4").write_bytes(b"junk" * 99)
    for path, seen in ((bad, lambda: "<b>.mp4: not a video" in window.stage.message.text()), (clip, user.face)):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path)])
        window.dropEvent(
            QDropEvent(
                QPointF(), Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
            )
        )
        user.until(seen)
    window.menus.recent.aboutToShow.emit()
    assert (window.controller.preferences.recent, window.menus.recent.actions()[0].text()) == ((str(clip),), "clip.mp4")
    assert window.stage.message.textFormat() == Qt.TextFormat.PlainText


def test_compare(window, user, clip):
    user.paused_on(clip)
    for name in ("raf-blur", "aam-po", "network"):
        user.choose(f"compared {name}")
    user.press("C", "K", "Space")
    user.until(lambda: len(window.controller.snapshot.lanes) == 5 and window.controller.snapshot.number == 30)
    lanes = window.controller.snapshot.lanes
    assert [lane.result.algorithm for lane in lanes] == list(ALGORITHMS)
    assert [lane.distance > 0 for lane in lanes] == [True] * 4 + [False]
    assert all(view.isVisible() for view in window.stage.grid.views)
    user.press("C")
    user.until(lambda: len(window.controller.snapshot.lanes) == 1)


def test_a_click_chooses_the_face_and_r_looks_again(window, user, portrait, acted, tmp_path, qtbot):
    cv2.imwrite(
        str(tmp_path / "1.png"), pasted((256, 500), (portrait[0], 0, 0), (cv2.resize(acted[0][0], (192, 144)), 290, 50))
    )
    user.paused_on(tmp_path)
    view = window.stage.grid.views[0]
    view.grab()
    qtbot.mouseClick(
        view, Qt.MouseButton.LeftButton, pos=QPoint(*transform(view.to_view, np.array([[386.0, 128.0]]))[0].astype(int))
    )
    user.until(lambda: user.face().points[30, 0] > 300)
    user.press("R")
    user.until(lambda: user.face().points[30, 0] < 200)
    window.controller.change(max_faces=2)
    user.press("R")
    user.until(lambda: len(window.controller.snapshot.lane.result.faces) == 2)


def test_the_chosen_person_is_kept_through_home_compare_and_export(
    window, user, portrait, acted, tmp_path, monkeypatch
):
    both = pasted((256, 500), (portrait[0], 0, 0), (cv2.resize(acted[0][0], (192, 144)), 290, 50))
    monkeypatch.setattr(dialogs.ExportDialog, "exec", lambda _: 1)
    user.paused_on(write_video(tmp_path / "two.mp4", [both] * 12), 6)
    window.controller.session.choose(386, 128)
    user.until(lambda: user.face().points[30, 0] > 300)
    user.press("Home", "C")
    user.until(lambda: window.controller.snapshot.number == 1 and len(window.controller.snapshot.lanes) == 2)
    assert (user.face().id, user.face().points[30, 0] > 300) == (1, True)
    user.press("Ctrl+E")
    user.until(lambda: "Exported 12 frames" in window.statusBar().currentMessage())
    table = pd.read_csv(tmp_path / "saved/two.csv")
    assert (set(table.face_id), (table.x_30 > 300).all()) == ({1}, True)
    user.choose("detector dlib")
    assert window.controller.preferences.settings.detector == "dlib"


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


def test_export_asks_before_replacing_and_can_be_cancelled(window, user, tmp_path, monkeypatch):
    monkeypatch.setattr(dialogs.ExportDialog, "exec", lambda dialog: dialog.formats["pts"].setChecked(True) or 1)
    user.paused_on("demo")
    user.press("Ctrl+E")
    user.until(lambda: "Exported 240 frames" in window.statusBar().currentMessage())
    monkeypatch.setattr(Commands, "confirm", lambda *_: False)
    user.press("Ctrl+E")
    assert not window.export.running
    monkeypatch.setattr(Commands, "confirm", lambda *_: True)
    user.choose("export")
    window.export.cancel_button.click()
    user.until(lambda: "cancelled" in window.statusBar().currentMessage())
    assert len(pd.read_csv(tmp_path / "saved/demo.csv")) == len(list((tmp_path / "saved/demo_pts").iterdir())) == 240


def test_a_bug_in_an_export_or_in_the_warm_up_is_shown(window, user, clip, tmp_path, monkeypatch, qtbot):
    monkeypatch.setattr(dialogs.ExportDialog, "exec", lambda _: 1)
    user.paused_on(clip)
    monkeypatch.setattr(job, "step", lambda *_: 1 / 0)
    user.press("Ctrl+E")
    user.until(lambda: "ZeroDivisionError" in window.banner.text() and not window.export.running)
    monkeypatch.setattr(engine, "warm_up", lambda: 1 / 0)
    second = Window(PreferenceFile(tmp_path / "second.json"))
    user.until(lambda: "Cannot track: internal error" in second.banner.text())
    second.close()


def test_opentrack_is_off_until_asked_for(window, user, webcam):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(0.3)
        window.controller.change(targets={"opentrack": f":{listener.getsockname()[1]}"})
        user.on_camera()
        with pytest.raises(TimeoutError):
            listener.recv(99)
        user.press("Ctrl+T")
        user.until(lambda: window.controller.state.sending)
        listener.settimeout(5)
        assert not np.frombuffer(listener.recv(99)).round(6).any()
        webcam.picture = np.roll(webcam.picture, 20, axis=1)
        assert any(np.frombuffer(listener.recv(99))[0] > 1 for _ in range(100))
        user.press("X")
        assert any(not np.frombuffer(listener.recv(99)).round(6).any() for _ in range(100))
        user.press("Ctrl+T")
        user.until(lambda: not window.controller.state.sending)


def test_calibrate_save_forget_and_load(window, user, tmp_path, monkeypatch):
    for name in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, name, lambda *_: (str(tmp_path / "me.npz"), ""))
    user.paused_on("demo")
    user.press("Ctrl+L", "]", "Space")
    user.until(lambda: window.guide.isVisible() and window.guide.bars["blink"].value() == 100)
    user.press("Return")
    user.until(lambda: window.controller.model and not window.guide.isVisible())
    monkeypatch.setattr(Commands, "confirm", lambda *_: False)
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


def test_unplugging_is_shown_and_plugging_back_resumes(window, user, webcam):
    user.on_camera()
    webcam.plugged.clear()
    user.until(lambda: window.stage.message.isVisible() and "camera 0" in window.stage.message.text().lower())
    webcam.plugged.add(0)
    user.until(lambda: user.face() and window.stage.grid.isVisible())


def test_quitting_does_not_wait_for_a_stalled_camera(window, user, webcam):
    user.on_camera()
    webcam.stalled = True
    time.sleep(0.1)
    assert window.close()
    assert webcam.stalled


def test_a_stream_returns_and_its_password_is_kept_nowhere(window, user, astronaut, tmp_path):
    with StreamServer(astronaut) as server:
        window.controller.open_source(server.url)
        user.until(user.face)
        texts, server.up = window.windowTitle(), False
        user.until(window.stage.message.isVisible)
        texts, server.up = texts + window.stage.message.text(), True
        user.until(user.face)
        window.close()
    assert "SECRET" not in texts + (tmp_path / "settings.json").read_text()


def test_a_camera_is_chosen_and_remembered_by_name(window, user, webcam, monkeypatch):
    def pick(dialog):
        dialog.camera.setCurrentText("2: Desk")
        dialog.mode.setCurrentText("1280×720, 60 fps")
        return 1

    listing, webcam.plugged = {0: "Lid", 2: "Desk"}, {0, 2}
    for module in (dialogs, preferences):
        monkeypatch.setattr(module, "list_cameras", lambda _: listing)
    monkeypatch.setattr(dialogs.CameraDialog, "exec", pick)
    user.press("Ctrl+K")
    user.until(user.face)
    assert (webcam.opened[-1], webcam.asked[cv2.CAP_PROP_FRAME_WIDTH], webcam.asked[cv2.CAP_PROP_FPS]) == (2, 1280, 60)
    listing = {1: "Lid", 4: "Desk"}
    assert [preferences.remembered_camera(p) for p in (window.controller.preferences, Preferences())] == [4, 1]


def test_settings_persist_and_can_be_restored(window, user, tmp_path):
    user.press("4", "K", "D")
    user.choose("theme dark")
    user.until(lambda: window.palette().window().color().lightness() < 100)
    user.until(
        lambda: (
            (stored := PreferenceFile(tmp_path / "settings.json").load()).theme == "dark"
            and stored.algorithm == "aam-po"
        )
    )
    assert window.minimumSizeHint().width() <= 800
    assert window.minimumSizeHint().height() <= 560
    user.choose("defaults")
    assert window.controller.preferences == Preferences()
    user.until(lambda: window.palette().window().color().lightness() > 150)


def test_version_1_settings_open_whole_and_unknown_keys_are_kept(tmp_path):
    stored = json.loads((ROOT / "tests/stored/settings-v1.json").read_text()) | {"later": 1}
    del stored["camera_backend"]  # each system has its own
    (path := tmp_path / "settings.json").write_text(json.dumps(stored))
    store = PreferenceFile(path)
    store.save(store.load())
    assert (store.complaint, stored.items() <= json.loads(path.read_text()).items()) == (None, True)


@pytest.mark.parametrize(
    "text",
    ["", "{", "[]", '{"algorithm": "x"}', '{"downscale": -3}', '{"layers": [1]}', '{"compared": []}', '{"zoom": 1}'],
)
def test_damaged_settings_give_defaults_and_are_set_aside(tmp_path, text):
    (path := tmp_path / "settings.json").write_text(text)
    store = PreferenceFile(path)
    assert (store.load(), bool(store.complaint)) == (Preferences(), True)
    store.save(Preferences())
    assert (tmp_path / "settings.damaged.json").read_text() == text


@pytest.mark.skipif(sys.platform != "linux", reason="X11 only")
def test_a_missing_display_or_library_gets_advice(tmp_path, monkeypatch):
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name} | {"QT_QPA_PLATFORM": "xcb"}
    done = subprocess.run(COMMAND, env=bare, capture_output=True, text=True)
    assert (done.returncode, "no display" in done.stderr) == (1, True)
    monkeypatch.setenv("DISPLAY", ":0")
    assert "libxcb-cursor0" in launch.startup_advice(["Could not load the Qt platform plugin"])
