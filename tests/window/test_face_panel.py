"""The 3D head, the bars and the readings."""

import math
from dataclasses import replace

import numpy as np
import pytest
from faces import AHEAD, made
from PySide6.QtWidgets import QToolButton
from user import painted, shown

from tracker.api import track
from tracker.core.blendshapes import BLENDSHAPES
from tracker.outputs.bust import bust, unhidden
from tracker.outputs.marks import colour_of, marks
from tracker.training import demo


def test_the_head_follows_the_pose_the_eyes_and_the_mouth():
    def changed(face, **options):
        """The middle of what differs from the head at rest."""
        return np.argwhere(np.abs(bust(face, 200, **options).astype(int) - rest).max(axis=2) > 40).mean(axis=0)

    rest = bust(made(), 200)
    assert (rest[100, 100, 3], rest[5, 5].any()) == (255, False)
    (eye_y, eye_x), (mouth_y, _) = changed(made(eyeBlinkLeft=1)), changed(made(jawOpen=1))
    assert (eye_x > 110, eye_y < 110, mouth_y > 140) == (True, True, True)
    assert changed(made(eyeLookOutRight=1))[1] < 90
    turned = made(AHEAD._replace(ry=1.0))
    eyes = [np.argwhere(bust(turned, 200, mirror)[..., :3].min(axis=2) > 225)[:, 1].mean() for mirror in (False, True)]
    assert eyes[0] < 100 < eyes[1]


def test_a_head_hides_its_far_side():
    assert unhidden(made()).all()
    seen = unhidden(made(AHEAD._replace(ry=1.3)))  # to the image's left, where the right eye is
    assert seen[[36, 17, 1, 45, 26, 15, 30]].tolist() == [0, 0, 0, 1, 1, 1, 1]


def test_hidden_points_are_rings_with_no_lines_to_them():
    face = replace(made(), visible=np.arange(70) >= 5)
    contours, rings, dots = marks(face, frozenset({"contours", "points"}))
    assert (rings.hollow, dots.hollow, len(dots.dots), len(contours.lines[0])) == (True, False, 63, 12)
    np.testing.assert_array_equal(rings.dots, face.points[:5])


def test_gaze_arrows_point_where_the_eyes_look_and_unseen_eyes_have_none():
    (arrows,) = marks(made(look=(1, -0.5, -1)), frozenset({"gaze"}))
    assert [np.sign(line[1] - line[0]).tolist() for line in arrows.lines] == [[1, -1]] * 2
    assert marks(made(look=[math.nan] * 3), frozenset({"gaze"}))[0].lines == []


def test_the_dense_mesh_lies_on_the_face():
    face = made(AHEAD._replace(tx=80, ry=0.3))
    ends = marks(face, frozenset({"dense"}))[0].net.reshape(-1, 2)
    assert len(ends) > 3000
    assert np.linalg.norm(ends[:, None] - face.points[17:68], axis=2).min(axis=0).max() < 3


def test_each_blendshape_has_a_bar_of_its_own_length(window):
    bars = window.sidebar.face.bars
    bars.show_face(made(jawOpen=0.5, eyeBlinkLeft=1, mouthSmileRight=math.nan))
    filled = painted(bars, colour_of(0))
    lengths = {name: filled[y + 1, x : x + width].mean().round(1) for name, (x, y, width, _) in bars.boxes.items()}
    assert lengths == dict.fromkeys(BLENDSHAPES, 0) | {"jawOpen": 0.5, "eyeBlinkLeft": 1}


def test_readings_are_in_degrees_or_absent(window):
    panel = window.sidebar.face
    panel.refresh(made(AHEAD._replace(rx=0.1, ry=-0.5), look=[math.nan] * 3), None)
    assert [label.text() for label in panel.readings.values()] == ["−29°", "6°", "0°", "–", "–", "–"]


def test_the_demo_winks_smiles_turns_far_and_has_its_blinks_counted(window, user):
    panel, frames = window.sidebar.face, demo.SECONDS * demo.RATE
    user.click(panel.head.findChild(QToolButton))
    user.play_through("demo", frames)
    wanted = str(len(demo.BLINKS)), "blinks, 30/min"  # the read-outs lag the last frame
    user.until(lambda: (panel.readings["blinks"].text(), panel.captions["blinks"].text()) == wanted)
    user.until(lambda: window.controller.state.drawable)
    assert (shown(panel.head) != shown(panel.head)[-1, 0]).any(axis=2).mean() > 0.15
    faces = [result.faces[0] for result in track("demo")]
    wink, smile, turn = (faces[round(demo.RATE * time)] for time in (demo.WINK, demo.SMILE, demo.FAR_TURN))
    assert wink.eye_open_left < 0.3 < 0.6 < wink.eye_open_right
    assert smile.blendshapes["mouthSmileLeft"] > faces[0].blendshapes["mouthSmileLeft"] + 0.3
    assert math.degrees(turn.pose.ry) == pytest.approx(demo.YAWS[demo.FAR_TURN], abs=6)
    assert {face.id for face in faces} == {0}
