import re
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT, error

from tracker.api import ALGORITHMS, Settings, SourceError, Tracker, fit_image, track
from tracker.fitting.fitters import FITTERS


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/researchers.md"])
def test_the_documented_examples_run_and_load_no_qt(page, tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    script = "\n".join([*examples, "import sys; assert not any(name.startswith('PySide') for name in sys.modules)"])
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout
    assert not list(tmp_path.iterdir())


def test_every_layout_of_a_frame_gives_the_same_points(astronaut, portrait):
    grey = portrait[0]
    locked = grey.copy()
    locked.flags.writeable = False
    strided = astronaut[..., ::-1].copy()[..., ::-1]
    layouts = [
        astronaut,
        strided,
        np.dstack([astronaut, grey]),
        grey[..., None],
        np.asfortranarray(grey),
        grey.repeat(2, 1)[:, ::2],
        locked,
    ]
    for image in layouts:
        np.testing.assert_array_equal(Tracker().update(image).faces[0].points, Tracker().update(grey).faces[0].points)


def test_changing_a_result_does_not_disturb_the_tracker(portrait):
    tracker = Tracker(Settings(algorithm="network"))
    tracker.update(portrait[0]).faces[0].points[:] = 0
    tracker.settings = Settings()
    assert error(tracker.update(portrait[0]).faces[0].points, portrait[1]) < 2


@pytest.mark.parametrize("image", [None, np.zeros((4, 4)), np.zeros((0, 0), np.uint8), np.zeros((4, 4, 2), np.uint8)])
def test_a_bad_frame_is_named(image):
    with pytest.raises(ValueError, match="a frame must be"):
        Tracker().update(image)


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "x"},
        {"downscale": 0},
        {"downscale": 1.5},
        {"face_width": np.nan},
        {"max_faces": 65},
        {"intrinsics": (0, 1, 1, 1)},
        {"downscale": 2, "face_width": 9},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(ValueError):
        Settings(**options)


def test_fit_image_finds_its_own_start(portrait):
    assert error(fit_image(portrait[0]).points, portrait[1]) < 6
    assert fit_image(np.zeros((50, 50), np.uint8)) is None


def test_track_numbers_its_frames(clip, tmp_path):
    assert [(r.frame, round(30 * r.timestamp, 3)) for r in track(clip)] == [(n + 1, n) for n in range(30)]
    with pytest.raises(SourceError, match="No such file"):
        next(track(tmp_path / "none.mp4"))


def test_a_frames_number_and_time_are_passed_on_as_they_are(portrait):
    tracker = Tracker()
    results = [tracker.update(portrait[0], *given) for given in [(0.5, 0), (None, 7), (np.nan,), ()]]
    assert [result.frame for result in results] == [0, 7, 3, 4]
    assert (results[0].timestamp, all(result.faces for result in results)) == (0.5, True)


def test_settings_take_numpys_numbers():
    settings = Settings(downscale=np.int64(3), max_faces=np.uint8(2), intrinsics=np.array([500, 500, 320, 240]))
    assert settings == Settings(downscale=3, max_faces=2, intrinsics=(500.0, 500.0, 320.0, 240.0))
    assert type(settings.downscale) is int


def test_every_algorithm_but_the_network_has_a_fitter():
    assert (*FITTERS, "network") == ALGORITHMS
