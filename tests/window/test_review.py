"""Showing a stored result without tracking again."""

import io
import math
import shutil

import cv2
import numpy as np
import pandas as pd
import pytest
from faces import CAMERA, as_results, made
from helpers import ROOT, write_video

from tracker.api import Settings, export
from tracker.core.errors import OutputError
from tracker.outputs.files.table import HEADER, rows
from tracker.pipeline.attendance import HELD
from tracker.pipeline.stored import Stored


@pytest.fixture
def tracked(pair, tmp_path):
    """A video of two people with a gap, and its result beside it."""
    video = write_video(tmp_path / "two.mp4", [pair] * 10 + [0 * pair] * 5 + [pair] * 10)
    export(video, tmp_path, "csv", Settings(algorithm="aam-sic", max_faces=2))
    return video


def test_a_result_beside_a_video_is_scrubbed_without_tracking(window, user, tracked, fitters_run):
    table = pd.read_csv(tracked.with_suffix(".csv"))
    user.paused_on(tracked, 20)
    assert window.reviewing.text() == "Reviewing two.csv: aam-sic, up to 2 faces."
    attendance = window.controller.session.attendance
    assert [mark == HELD for mark in attendance.marks] == table.groupby("frame").success.max().astype(bool).tolist()
    assert {person: stay.frames for person, stay in attendance.people.items()} == dict(
        table[table.success == 1].face_id.value_counts()
    )
    for number in (25, 3, 12, 22):
        user.seek(number)
        faces, stored = window.controller.snapshot.lane.result.faces, table.query(f"frame == {number} and success")
        assert [(face.id, face.points[30, 0]) for face in faces] == list(zip(stored.face_id, stored.x_30, strict=True))
    assert window.controller.session.history.series(user.face().id)["frame"][-3:].tolist() == [20, 21, 22]
    window.controller.follow(faces[1].id)
    user.until(lambda: user.face().id == faces[1].id)
    assert not fitters_run


def test_tracking_again_and_going_back(window, user, tracked):
    user.paused_on(tracked, 5)
    for leave, algorithm in (
        (lambda: user.click(window.reviewing.button), "raf-interp"),
        (lambda: user.press("4"), "aam-po"),
    ):
        leave()
        user.until(lambda name=algorithm: user.face() and user.face().algorithm == name and window.reviewing.isHidden())
        user.press("V")
        user.until(lambda: user.face() and user.face().algorithm == "aam-sic" and window.reviewing.isVisible())


def test_a_finished_export_is_reviewed(window, user, clip):
    user.paused_on(clip)
    user.in_export()
    user.press("Ctrl+E")
    user.until(lambda: "Reviewing clip.csv" in window.reviewing.text())
    assert list(window.controller.session.attendance.marks) == [HELD] * 30


@pytest.mark.parametrize("name", ["album", "album/a, b.png"])
def test_photographs_are_reviewed_too(window, user, pair, portrait, tmp_path, name):
    (tmp_path / "album").mkdir()
    for file, picture in (("a, b.png", pair), ("c.png", portrait[0])):
        cv2.imwrite(str(tmp_path / "album" / file), picture)
    export(source := tmp_path / name, source.parent, "csv", Settings(max_faces=2))
    user.paused_on(source)
    assert (len(window.controller.snapshot.lane.result.faces), window.reviewing.isVisible()) == (2, True)


def test_another_videos_result_is_refused(window, user, tracked, clip):
    shutil.copy(clip, tracked)
    user.paused_on(tracked)
    assert ("made from another source" in window.banner.text(), user.face().algorithm) == (True, "raf-interp")


def test_a_table_that_is_no_result_is_passed_over_unless_it_is_asked_for(window, user, tracked):
    tracked.with_suffix(".csv").write_text("take,note\n1,good\n")
    user.paused_on(tracked)
    assert (window.banner.isHidden(), user.face().algorithm) == (True, "raf-interp")
    user.drop(tracked.with_suffix(".csv"))
    user.until(lambda: "not a result of raftrack" in window.banner.text())


def test_a_result_that_changes_is_read_again(window, user, tracked):
    user.paused_on(tracked)
    table = tracked.with_suffix(".csv")
    table.write_text("".join(table.read_text().splitlines(True)[:11]))
    user.seek(20)
    user.until(lambda: "it ends at frame 5; it has changed since it was made" in window.reviewing.text())
    user.until(lambda: window.stage.grid.views[0].note == "No face is stored for this frame")


def test_a_table_of_0_2_0_opens_whole(window, user):
    table = pd.read_csv(path := ROOT / "tests/stored/table-0.2.0.csv")
    user.paused_on("demo", 3)
    user.drop(path)
    user.until(lambda: "nothing records what made it" in window.reviewing.text() and user.face())
    user.until(lambda: user.face().points[30, 0] == table.x_30[2])
    assert (table.shape, user.face().pose.ry, user.face().mouth_open) == (
        (5, 159),
        table.pose_Ry[2],
        table.mouth_open[2],
    )
    assert np.isnan([*user.face().blendshapes.values(), *user.face().gaze.angles]).all()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_what_is_written_is_read_back(tmp_path, ending):
    results = as_results([made(jawOpen=0.5, look=(1, 0, -1)), None, (made(number=4), made(eyes=(math.nan, 1)))])
    text = HEADER + "".join(map(rows, results))
    (path := tmp_path / "a.csv").write_bytes((text + "\n").replace("\n", ending).encode("utf-8-sig"))
    stored = Stored(path)
    for read in (list(stored.scan(CAMERA)), [stored.result(number, CAMERA) for number in (1, 2, 3)]):
        again = pd.read_csv(io.StringIO(HEADER + "".join(map(rows, read))))
        pd.testing.assert_frame_equal(again, pd.read_csv(io.StringIO(text)), atol=0.11)


@pytest.mark.parametrize("harm", [("600.00", "x"), ("600.00", "inf"), ("600.00", ""), ("2,", "7,"), (",network", "\n")])
def test_a_damaged_row_is_named(tmp_path, harm):
    first, second = map(rows, as_results([made(), made()]))
    (path := tmp_path / "a.csv").write_text(HEADER + first + second.replace(*harm, 1))
    with pytest.raises(OutputError, match="damaged at frame 2"):
        list(Stored(path).scan(CAMERA))
