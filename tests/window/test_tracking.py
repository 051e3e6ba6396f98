"""Tracking in the window: cameras, algorithms, and the look inside the fit."""

import time

import cv2
import numpy as np
import pytest
from PySide6.QtCore import Qt
from server import StreamServer
from user import shown

from tracker.api import ALGORITHMS
from tracker.fitting.fitters import FITTERS
from tracker.gui import dialogs, preferences
from tracker.gui.picture import captions_of
from tracker.gui.preferences import Preferences
from tracker.model.geometry import transform
from tracker.outputs.marks import marks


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
    series = window.controller.session.history.series(0)["fit"]
    assert not np.isnan(series).any()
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
    assert np.abs(pixels[y, x] - marks(user.face(), frozenset({"points"}))[-1].colour).mean() < 25
    assert (view.to_view[0, 0] < 0, user.face().points[36, 0] < user.face().points[45, 0]) == (mirror, True)


def test_each_layer_has_a_switch(window, user, clip):
    user.paused_on(clip)
    for key in "POGWUEANI":
        before = shown(window.stage.grid.views[0])
        user.press(key)
        assert (shown(window.stage.grid.views[0]) != before).any(), key


def test_the_selected_fitter_is_the_one_that_runs(window, user, webcam, fitters_run):
    user.on_camera()
    for key, name in enumerate(FITTERS, 1):
        user.press(str(key))
        user.until(lambda name=name: fitters_run[-1][0] == name)


def test_compare(window, user, clip):
    user.paused_on(clip)
    for name in ("raf-blur", "aam-po", "network"):
        user.choose(f"compared {name}")
    user.press("C", "K", "Space")
    user.until(lambda: len(window.controller.snapshot.lanes) == 5 and window.controller.snapshot.number == 30)
    compared = window.controller.snapshot.lanes
    assert [lane.result.algorithm for lane in compared] == list(ALGORITHMS)
    assert [lane.distance > 0 for lane in compared] == [True] * 4 + [False]
    for view, lane in zip(window.stage.grid.views, compared, strict=True):
        assert view.isVisible()
        assert max(map(view.fontMetrics().horizontalAdvance, captions_of(lane))) < view.width()
        assert view.grab() and lane.result.faces[0].box[2] * view.to_view[1, 1] > 60
    user.press("C")
    user.until(lambda: len(window.controller.snapshot.lanes) == 1)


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


def test_an_empty_room_is_said_to_be_searched_until_somebody_comes(window, user, webcam, astronaut):
    webcam.picture = 0 * astronaut
    window.controller.open_source(None)
    user.until(lambda: window.readout.fit.text() == "no face")
    assert window.stage.grid.views[0].note == window.sidebar.face.head.absence == "Looking for a face"
    webcam.picture = astronaut
    user.until(lambda: user.face() and not window.stage.grid.views[0].note)
