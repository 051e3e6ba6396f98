"""Each person's colour, id, lane and plots."""

import math
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
from faces import AHEAD, as_results, made
from helpers import write_video
from PySide6.QtCore import QPoint, Qt
from user import painted

from tracker.model.geometry import transform
from tracker.outputs.marks import colour_of
from tracker.outputs.overlay import overlaid
from tracker.pipeline.attendance import BLINK, HELD, LOST, UNSEEN, Attendance
from tracker.pipeline.history import History


def test_a_click_chooses_the_face_and_r_looks_again(window, user, pair, tmp_path, qtbot):
    cv2.imwrite(str(tmp_path / "1.png"), pair)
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


def test_the_chosen_person_is_kept_through_home_compare_and_export(window, user, pair, tmp_path):
    user.in_export()
    user.paused_on(write_video(tmp_path / "two.mp4", [pair] * 12), 6)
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


def test_a_person_has_one_colour_in_the_picture_the_lanes_the_plots_and_the_video(window, user, pair, tmp_path):
    window.controller.change(max_faces=2)
    user.play_through(write_video(tmp_path / "two.mp4", [pair] * 12), 12)
    people, result = window.transport.lanes, window.controller.snapshot.lane.result
    user.until(lambda: [(person, stay.frames) for person, stay in people.people] == [(0, 12), (1, 12)])
    video, view = (
        overlaid(cv2.cvtColor(pair, cv2.COLOR_GRAY2BGR), result, frozenset())[..., ::-1],
        window.stage.grid.views[0],
    )
    for face in result.faces:
        colour, on_the_left = colour_of(face.id), face.box[0] < 250
        for pixels in (painted(view, colour), (video == colour).all(axis=2)):
            assert set((np.argwhere(pixels)[:, 1] < pixels.shape[1] / 2).tolist()) == {on_the_left}
        assert set(np.argwhere(painted(people, colour))[:, 0] // people.row) == {face.id}
    user.click(people, 12, 1.5 * people.row)
    user.until(lambda: user.face().id == 1 and painted(window.readout.plot, colour_of(1)).sum() > 100)
    assert painted(window.readout.plot, colour_of(0)).sum() < 20


def test_plots_start_anew_after_a_seek(window, user, clip):
    user.play_through(clip, 30)
    assert window.controller.session.history.series(0)["frame"].tolist() == [*range(1, 31)]
    user.seek(10)
    user.press("3", ".")
    user.until(lambda: window.controller.snapshot.number == 11)
    assert window.controller.session.history.series(0)["frame"].tolist() == [10, 11]


def test_plots_hold_one_person_with_gaps_and_a_bounded_past():
    history, one, other = History(), made(), made(AHEAD._replace(ry=0.5), number=1)
    for result in as_results([one] * 300 + [other, one, other]):
        history.add(result)
    np.testing.assert_allclose(history.series(1)["yaw"], [math.degrees(0.5), math.nan, math.degrees(0.5)])
    assert (np.nanmax(history.series(0)["yaw"]), history.series(0)["time"][0]) == (0, pytest.approx(-8, abs=0.04))


def test_a_lane_has_its_losses_and_blinks_and_a_replay_counts_once():
    results = as_results([None, made(), made(eyes=(0, 0)), made(), made(number=1), made()])
    attendance = Attendance()
    for result in [*results[3:], *results, *results]:
        attendance.add(result)
    stay = attendance.people[0]
    assert (stay.first, list(stay.marks), stay.frames, stay.blinks) == (2, [HELD, HELD, BLINK, UNSEEN, HELD], 4, 1)
    assert (list(attendance.marks), stay.blink_rate) == ([LOST] + [HELD] * 5, None)
    attendance.add(replace(results[4], faces=(made(),)))
    assert (list(attendance.people), stay.frames) == ([0], 5)
