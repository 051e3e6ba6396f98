"""The close-ups, and what is measured from them: on a photograph, the demo, and made-up readings."""

import cv2
import numpy as np
import pytest

from tracker.analysis import legibility, openness
from tracker.api import BLENDSHAPES, Settings, Tracker, resting_face
from tracker.core.head import FACE_MM, shipped_head
from tracker.core.observation import Reading
from tracker.core.scheme import EXPRESSIONS, IDENTITY_MODES, MIRRORED_EXPRESSIONS, eye_distance
from tracker.model.geometry import similarity, transform
from tracker.networks.parts import PARTS
from tracker.networks.regressor import regressed, shipped_regressor

ALL_LEGIBLE = np.ones(3, bool)
EYE_SHAPES, MOUTH_SHAPES = ([EXPRESSIONS[i] for i in part.shapes] for part in PARTS[::2])


def held(picture, frames=12, **settings):
    tracker, random = Tracker(Settings(**settings)), np.random.default_rng(0)
    noisy = (cv2.add(picture, random.normal(0, 2, picture.shape), dtype=cv2.CV_8U) for _ in range(frames))
    return [tracker.update(frame).faces[0] for frame in noisy]


def test_a_smiling_portrait_smiles_and_looks_into_the_lens(portrait):
    face = Tracker().still(portrait[0]).faces[0]
    assert min(face.blendshapes["mouthSmileLeft"], face.blendshapes["mouthSmileRight"]) > 0.6
    assert max(face.blendshapes[name] for name in ("jawOpen", "eyeBlinkLeft", "cheekPuff", "mouthPucker")) < 0.3
    assert min(face.eye_open_left, face.eye_open_right) > 0.7
    assert np.degrees(np.abs(face.gaze.angles)).max() < 10
    np.testing.assert_allclose(np.linalg.norm(face.gaze, axis=1), 1)
    assert all(0 <= value <= 1 for value in face.blendshapes.values())


def test_a_mirror_swaps_left_and_right_and_nothing_else(portrait):
    plain, mirrored = (Tracker().still(picture).faces[0] for picture in (portrait[0], portrait[0][:, ::-1]))
    np.testing.assert_allclose(mirrored.blendshapes.array[MIRRORED_EXPRESSIONS], plain.blendshapes.array, atol=0.15)
    np.testing.assert_allclose(np.multiply(mirrored.gaze.angles, (-1, 1)), plain.gaze.angles, atol=0.04)


def test_gaze_is_in_the_cameras_axes_wherever_the_face_is(portrait):
    """She looks into the lens, which is to her side once the frame's middle is elsewhere."""
    middle, aside = (
        Tracker(Settings(intrinsics=(500, 500, cx, 100))).still(portrait[0]).faces[0] for cx in (128, -160)
    )
    assert np.degrees(aside.gaze.angles[0] - middle.gaze.angles[0]) == pytest.approx(-30, abs=1.5)


def test_the_dense_head_and_the_3d_points_lie_on_the_face(portrait):
    face = Tracker().still(portrait[0]).faces[0]
    vertices, triangles = face.mesh()

    def pixels(solid):
        return solid[:, :2] / solid[:, 2:] * face.camera[:2] + face.camera[2:]

    assert triangles.max() < len(vertices)
    np.testing.assert_allclose(pixels(face.points_3d), face.points)
    assert np.linalg.norm(pixels(vertices[17:68]) - face.points[17:68], axis=1).mean() < 0.06 * eye_distance(
        face.points
    )
    assert 80 < eye_distance(face.points_3d) < 105


def test_a_resting_face_reads_as_zero(portrait):
    resting = resting_face([face.blendshapes for face in held(portrait[0])])
    shapes = held(portrait[0], resting_face=resting)[-1].blendshapes
    assert max(shapes[name] for name in BLENDSHAPES if 0 < resting[EXPRESSIONS.index(name)] < 0.7) < 0.12
    assert shapes["mouthSmileLeft"] < shapes.measured[EXPRESSIONS.index("mouthSmileLeft")]


@pytest.mark.parametrize("shade", [0, 35])
def test_eyes_behind_dark_glasses_have_no_values(portrait, shade):
    picture, points = portrait[0].copy(), portrait[1]
    for eye in (points[36:42], points[42:48]):
        cv2.ellipse(
            picture,
            (eye.mean(axis=0).tolist(), (0.55 * eye_distance(points), 0.4 * eye_distance(points)), 0),
            shade,
            -1,
        )
    for face in [*held(picture), Tracker().still(picture).faces[0]]:
        assert np.isnan([face.eye_open_left, face.eye_open_right, *face.gaze.angles]).all()
        assert np.isnan([face.blendshapes[name] for name in EYE_SHAPES]).all()
        assert face.mouth_open > 0.1


@pytest.mark.parametrize("shade", [30, 220])
def test_a_mouth_behind_a_mask_has_no_values_and_lowers_the_confidence(portrait, shade):
    picture = cv2.fillPoly(portrait[0].copy(), [portrait[1][[*range(2, 15), 29]].astype(np.int32)], shade)
    for face in held(picture):
        assert np.isnan([face.mouth_open, *(face.blendshapes[name] for name in MOUTH_SHAPES)]).all()
        assert face.eye_open_left > 0.5
    assert face.confidence < held(portrait[0])[-1].confidence - 0.1


def test_eyes_too_small_to_tell_have_no_values(portrait):
    face = held(cv2.resize(portrait[0], None, fx=1 / 7, fy=1 / 7, interpolation=cv2.INTER_AREA))[-1]
    assert np.isnan([face.eye_open_left, face.eye_open_right, face.blendshapes["eyeBlinkLeft"]]).all()


def test_a_part_that_flickers_into_sight_stays_absent():
    memory = legibility.memory()

    def legible(seen):
        reading = Reading(None, None, np.full(3, seen), np.ones(3), np.full(3, 0.005), None, None)
        return legibility.legible_parts(reading, 0.0, 1 / 30, memory)[0]

    assert [legible(seen) for seen in (0.7, 0.2, 0.7, 0.95, 0.3, 1.0, 1.0, 1.0)] == [1, 0, 0, 0, 0, 0, 0, 1]


@pytest.mark.parametrize("rate", [10, 30, 120])
@pytest.mark.parametrize("gap", [0.031, 0.05, 0.08])
def test_open_eyes_count_as_open_from_the_first_frame_however_narrow_they_are(gap, rate):
    memory = openness.memory()
    values = [openness.openness_of(np.full(3, gap), ALL_LEGIBLE, 1 / rate, memory)[0] for _ in range(3 * rate)]
    assert (min(values) > 0.5, values[-1] > 0.9) == (True, True)
    right, left, _ = openness.openness_of(np.array([0.01, gap, 0]), ALL_LEGIBLE, 1 / rate, memory)
    assert (right < 0.05, left > 0.9) == (True, True)


def test_a_sleepers_eyes_stay_shut():
    memory = openness.memory()
    assert max(openness.openness_of(np.full(3, 0.02), ALL_LEGIBLE, 1 / 30, memory)[0] for _ in range(3000)) < 0.3


@pytest.mark.parametrize("name", ["jawOpen", "mouthSmileLeft", "browOuterUpRight", "mouthLeft", "eyeLookInLeft"])
def test_the_regressor_reads_a_shape_off_the_points_wherever_they_are(name):
    regressor, place = shipped_regressor(), EXPRESSIONS.index(name)
    move = shipped_head().landmarks.modes[IDENTITY_MODES + place, :, :2] / FACE_MM
    shapes = [regressor[1] + amount * move for amount in (0, 0.4, 0.8)]
    odds = [regressed(regressor, shape)[place] for shape in shapes]
    assert np.diff(odds).min() > 0.3
    assert regressed(regressor, transform(similarity(80, 2, 300, 40), shapes[1]))[place] == pytest.approx(
        odds[1], abs=0.01
    )
