"""Playing, stepping and seeking a file."""

import subprocess
import threading

import numpy as np
import pytest
from helpers import write_video
from PySide6.QtCore import QPoint, Qt
from user import WAIT

from tracker.api import track
from tracker.gui.preferences import PreferenceFile
from tracker.gui.window import Window
from tracker.pipeline import session as engine
from tracker.pipeline import warmup
from tracker.pipeline.attendance import HELD, LOST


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
    seen, drawn, residual = (widget.pixels.astype(float) for widget in window.sidebar.details.pictures)
    assert np.corrcoef(seen[5:-5, 5:-5].ravel(), drawn[5:-5, 5:-5].ravel())[0, 1] > 0.9
    assert (abs(residual.mean() - 128) < 5, window.sidebar.details.learned.value() >= 1) == (True, True)


def test_a_change_of_view_while_paused_does_not_advance_the_tracker(window, user, clip, qtbot):
    user.paused_on(clip, 5)
    result = window.controller.snapshot.lane.result
    user.press("D", "L", "]", "G")
    user.until(lambda: window.controller.snapshot.lane.inside.drawn is not None)
    assert window.controller.snapshot.lane.result is result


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
    assert list(window.controller.session.attendance.marks) == [HELD] * 10 + [LOST] * 10 + [HELD] * 10
    user.press(*"[[[", "L", "Space")
    for part in (range(1, 10), range(20, 31), range(1, 10)):
        user.until(lambda part=part: window.controller.snapshot.number in part)


def test_a_file_waits_for_the_kernels_and_then_tracks_its_first_frame(qtbot, clip, tmp_path, monkeypatch):
    compiled = threading.Event()
    monkeypatch.setattr(engine, "warm_up", compiled.wait)
    window = Window(PreferenceFile(tmp_path / "settings.json"))
    window.controller.open_source(str(clip))
    qtbot.waitUntil(lambda: window.controller.snapshot is not None, timeout=WAIT)
    qtbot.waitUntil(lambda: window.readout.fit.text() == "getting ready", timeout=WAIT)
    assert "face" not in window.stage.grid.views[0].note + window.sidebar.face.head.absence
    waiting = window.controller.snapshot
    compiled.set()
    qtbot.waitUntil(lambda: window.controller.snapshot.number > 3, timeout=WAIT)
    window.close()
    assert (waiting.number, waiting.lanes, list(window.controller.session.attendance.marks[:3])) == (1, (), [HELD] * 3)


def test_dropped_files_open_and_become_recent(window, user, clip, tmp_path):
    (bad := tmp_path / "<b>.mp4").write_bytes(b"junk" * 99)
    for path, seen in ((bad, lambda: "<b>.mp4: not a video" in window.stage.message.text()), (clip, user.face)):
        user.drop(path)
        user.until(seen)
    window.menus.recent.aboutToShow.emit()
    assert (window.controller.preferences.recent, window.menus.recent.actions()[0].text()) == ((str(clip),), "clip.mp4")
    assert window.stage.message.textFormat() == Qt.TextFormat.PlainText


def test_quitting_ends_a_first_runs_compiler(tmp_path, monkeypatch):
    started, start = [], subprocess.Popen
    monkeypatch.setattr(warmup, "is_compiled", lambda: False)
    monkeypatch.setattr(
        subprocess, "Popen", lambda *given, **more: started.append(start(*given, **more)) or started[-1]
    )
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    session = engine.Session(lambda _: None)
    session.quit()
    session.warming.join(20)
    assert {process.returncode not in (None, 0) for process in started} == {True}
