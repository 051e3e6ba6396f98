"""Eyes and mouths in ../shared, on frames that were checked against the picture."""

from functools import cache
from itertools import islice

import cv2
import numpy as np
import pytest
from helpers import SHARED, needs_shared

from tracker.analysis.events import Events
from tracker.api import Settings, Tracker
from tracker.core.scheme import eye_distance
from tracker.sources.address import Address

pytestmark = needs_shared


def frames_of(clip, last, step=1):
    (path,) = (path for path in SHARED.glob(f"data/video/*/{clip}.*") if path.suffix not in (".npy", ".txt", ".npz"))
    with Address.parse(path).open() as source:
        yield from islice(source, 0, last, step)


@cache
def tracked(clip, last, step=1):
    """The first face of each frame, by its number."""
    tracker = Tracker()
    return {one.number: tracker.update(one.grey, one.timestamp).faces[0] for one in frames_of(clip, last, step)}


def eyes(faces, numbers):
    return np.array([(faces[n].eye_open_right, faces[n].eye_open_left) for n in numbers])


def test_a_wide_open_mouth_shuts_no_eye():
    faces, events = tracked("man_mouth_wide_open", 200), Events()
    assert eyes(faces, [*range(12, 17), 65, 66, 67]).min() > 0.5
    assert sum(len(events.update((face,), number / 30)) for number, face in faces.items()) == 2


@pytest.mark.parametrize(
    ("clip", "numbers"),
    [("older_man_glasses_speech", [40]), ("webcam_man_backlit", [20, 80]),
     ("man_glasses_closeup_winks", range(123, 129))],
)  # fmt: skip
def test_shut_eyes_read_shut_and_are_drawn_shut(clip, numbers):
    faces = tracked(clip, 130)
    assert eyes(faces, numbers).max() < 0.3
    for face in map(faces.get, numbers):
        assert np.linalg.norm(face.points[[37, 44]] - face.points[[41, 46]], axis=1).max() < 0.045 * eye_distance(
            face.points
        )
        assert min(face.blendshapes["eyeBlinkLeft"], face.blendshapes["eyeBlinkRight"]) > 0.6
        assert np.isnan(face.gaze).all()


def test_a_winking_eye_is_shut():
    faces = tracked("man_glasses_closeup_winks", 130)
    assert max(eyes(faces, range(19, 35))[:, 0].max(), eyes(faces, range(52, 74))[:, 1].max()) < 0.3


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    ("clip", "opened", "shut"), [("webcam_man_backlit", 16, 20), ("older_man_glasses_speech", 36, 41)]
)
def test_a_pasted_wink_leaves_the_other_eye_alone(clip, opened, shut, side):
    pictures, points = [one.grey.copy() for one in frames_of(clip, shut)], tracked(clip, 130)[shut].points
    share, size = np.zeros(pictures[0].shape, np.float32), float(eye_distance(points))
    cv2.ellipse(share, (points[36 + 6 * side :][:6].mean(axis=0).tolist(), (0.5 * size, 0.36 * size), 0), 1, -1)
    share, tracker = cv2.GaussianBlur(share, (0, 0), size / 40), Tracker()
    winking = cv2.blendLinear(pictures[-1], pictures[opened - 1], share, 1 - share)
    faces = [tracker.update(picture).faces[0] for picture in [pictures[opened - 1]] * 30 + [winking] * 5]
    values = eyes(faces, range(29, 35))
    assert values[1:, side].max() < 0.3
    assert np.ptp(values[:, 1 - side]) < 0.15


def test_eyes_that_are_held_shut_behind_glare_never_come_to_read_open():
    pictures, tracker = [one.grey.copy() for one in frames_of("man_glasses_reflections", 101)], Tracker()
    faces = [tracker.update(picture).faces[0] for picture in pictures + pictures[-1:] * 180]
    assert not (eyes(faces, range(120, len(faces))) >= 0.3).any()


def test_a_grimacing_mouth_is_open_and_crossed_eyes_are_crossed():
    faces = [tracked("woman_grimaces_crossed_eyes", 740)[number] for number in (300, 620, 740)]
    assert np.greater([face.mouth_open for face in faces], (0.3, 0.3, 0.15)).all()  # her tongue fills the last
    assert min(face.gaze.right[0] - face.gaze.left[0] for face in faces) > 0.1


def test_a_mouth_opens_at_ten_frames_a_second():
    faces = tracked("woman_grimaces_crossed_eyes", 130, 3)
    assert min(faces[number].mouth_open for number in (85, 88, 94, 121, 124, 127)) > 0.3


def test_a_pale_lower_lip_is_no_open_mouth():
    faces = tracked("grid_man_dark_skin_moustache", 75)
    assert max(faces[number].mouth_open for number in (26, 28, 67, 70, 74)) < 0.25


def test_hikers_in_dark_glasses_have_no_eyes():
    tracker = Tracker(Settings(max_faces=4))
    frames = frames_of("hikers_approach", 360)  # those who come later have bare eyes
    faces = [face for one in frames for face in tracker.update(one.grey, one.timestamp).faces]
    shaded = [face for face in faces if face.id != faces[0].id]  # the woman in front wears none
    assert len(shaded) > 150
    assert np.isnan(eyes(shaded, range(len(shaded)))).mean() > 0.97
