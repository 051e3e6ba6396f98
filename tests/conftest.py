import os
import threading
import time

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import cv2
import numpy as np
import pytest
import skimage.data
from actor import Actor
from helpers import shrink, write_video

from tracker.api import Tracker
from tracker.fitting.fitters import GaussNewton
from tracker.pipeline.warmup import warm_up
from tracker.sources import camera


def pytest_sessionstart():
    """Before any worker starts, so that the kernels are compiled once."""
    warm_up()


@pytest.fixture(autouse=True)
def no_leaked_threads():
    before = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - before:
        thread.join(3)
        assert not thread.is_alive(), f"{thread.name} is still running"


@pytest.fixture(scope="session")
def astronaut():
    """A real photograph's head and shoulders, in BGR."""
    return np.ascontiguousarray(skimage.data.astronaut()[:256, 96:352, ::-1])


@pytest.fixture(scope="session")
def portrait(astronaut):
    """The same in grey, with the aligner's points."""
    grey = cv2.cvtColor(astronaut, cv2.COLOR_BGR2GRAY)
    return grey, Tracker().still(grey).faces[0].points


@pytest.fixture(scope="session")
def acted():
    """The synthetic face for four seconds at 320×240, with its true points."""
    actor = Actor()
    frames, points = zip(*(shrink(*actor.frame(n / 30), 2) for n in range(120)), strict=True)
    return list(frames), np.array(points)


@pytest.fixture(scope="session")
def clip(tmp_path_factory, astronaut):
    """30 frames of the photograph, moving right by a pixel a frame."""
    frames = [np.ascontiguousarray(astronaut[:192, 32 - n : 256 - n]) for n in range(30)]
    return write_video(tmp_path_factory.mktemp("clip") / "clip.mp4", frames)


@pytest.fixture
def fitters_run(monkeypatch):
    """A growing list of the name and the result of each fit."""
    runs, fit = [], GaussNewton.fit

    def spy(fitter, *arguments):
        runs.append((fitter.name, fit(fitter, *arguments)))
        return runs[-1][1]

    monkeypatch.setattr(GaussNewton, "fit", spy)
    return runs


class FakeCamera:
    """Stands in for OpenCV's devices. Tests set `plugged`, `stalled` and `empty`."""

    def __init__(self, picture):
        self.picture, self.plugged, self.stalled, self.empty = picture, {0}, False, False
        self.opened, self.asked, self.reads = [], {}, 0

    def capture(self, index, _backend):
        device = self
        device.opened.append(index)

        class Capture:
            def isOpened(self):
                return index in device.plugged

            def get(self, _key):
                return 30

            def set(self, key, value):
                device.asked[key] = value

            def read(self):
                time.sleep(1 / 60)
                while device.stalled:
                    time.sleep(0.01)
                device.reads += 1
                picture = device.picture[:0, :0] if device.empty else device.picture.copy()
                picture[:1, :1] = device.reads % 256
                return index in device.plugged, picture

            def release(self):
                pass

        return Capture()


@pytest.fixture
def webcam(monkeypatch, astronaut):
    device = FakeCamera(astronaut)
    monkeypatch.setattr(camera.cv2, "VideoCapture", device.capture)
    yield device
    device.stalled = False
