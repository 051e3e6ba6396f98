"""Cameras and streams, against fakes of each system's back end."""

import subprocess
import sys
import time
from itertools import islice
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
from server import StreamServer

from tracker.api import SourceError, track
from tracker.sources import camera, newest
from tracker.sources.address import Address

MJPG = cv2.VideoWriter.fourcc(*"MJPG")
WIDTH, HEIGHT, RATE, FORMAT = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT, cv2.CAP_PROP_FPS, cv2.CAP_PROP_FOURCC


@pytest.fixture
def prompt(monkeypatch):
    """macOS's answers to whether the camera may be used: a test may put "not yet" (0) before the last."""
    answers = [3]
    device = SimpleNamespace(authorizationStatusForMediaType_=lambda _: answers.pop(0) if answers[1:] else answers[0])
    monkeypatch.setitem(sys.modules, "AVFoundation", SimpleNamespace(AVCaptureDevice=device, AVMediaTypeVideo="vide"))
    return answers


def test_a_camera_gives_its_newest_frame(webcam):
    with Address.parse("camera:0").open() as source:
        source.read()
        while webcam.reads < 12:
            time.sleep(0.01)
        frame = source.read()
    assert frame.number == 2
    assert frame.grey[0, 0] >= 11


@pytest.mark.parametrize(
    ("fault", "value", "cause"),
    [("plugged", set(), "unplugged"), ("empty", True, "no picture"), ("stalled", True, "stalled")],
)
def test_a_camera_that_fails_says_how(webcam, monkeypatch, fault, value, cause):
    monkeypatch.setattr(newest, "STALL", 0.6)
    with Address.parse("camera:0").open() as source:
        source.read()
        setattr(webcam, fault, value)
        with pytest.raises(SourceError, match=cause):
            list(source)


@pytest.mark.parametrize(
    ("platform", "advice"),
    [("win32", "Privacy & security"), ("darwin", "System Settings"), ("linux", "not plugged in")],
)
def test_a_camera_that_will_not_open_gets_its_systems_advice(webcam, prompt, monkeypatch, platform, advice):
    monkeypatch.setattr(camera.sys, "platform", platform)
    with pytest.raises(SourceError, match=advice):
        next(track("camera:77"))
    assert len(webcam.opened) == (2 if platform == "darwin" else 1)  # macOS is first asked from the main thread


def test_macos_waits_for_the_answer_to_its_prompt(webcam, prompt, monkeypatch):
    capture, prompt[:] = webcam.capture, [0, 0, 0, 0, 3]
    monkeypatch.setattr(camera.sys, "platform", "darwin")
    monkeypatch.setattr(camera, "PROMPT_WAIT", 20)
    monkeypatch.setattr(cv2, "VideoCapture", lambda index, backend: capture(9 if prompt[0] == 0 else index, backend))
    assert next(track("camera:0")).faces


def test_the_setting_that_windows_needs_comes_before_opencv():
    code = """if True:
        import os, sys
        name = "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS"
        os.environ.pop(name, None)
        sys.addaudithook(lambda event, on: event == "import" and on[0] == "cv2" and print(os.environ.get(name)))
        import tracker.api
    """
    assert set(subprocess.check_output([sys.executable, "-c", code], text=True).split()) == {"0"}


class Driver:
    """Takes a size only once both its sides are set, and gives its full rate only if the frames fit through USB 2."""

    def __init__(self, forgets_format):
        self.values, self.sides, self.forgets_format = (
            {WIDTH: 640, HEIGHT: 360, RATE: 30, FORMAT: 0},
            {},
            forgets_format,
        )
        self.isOpened, self.get = lambda: True, self.values.get

    def set(self, key, value):
        (self.sides if key in (WIDTH, HEIGHT) else self.values)[key] = value
        if len(self.sides) == 2:
            self.values |= self.sides
            self.sides = {}
        if self.forgets_format and key != FORMAT:
            self.values[FORMAT] = 0

    def mode(self):
        width, height, rate = (self.values[key] for key in (WIDTH, HEIGHT, RATE))
        return width, height, rate if self.values[FORMAT] == MJPG else min(rate, 640 * 480 * 30 // (width * height))


@pytest.mark.parametrize("backend", [cv2.CAP_V4L2, cv2.CAP_DSHOW])
@pytest.mark.parametrize("mode", [(640, 480, 30), (640, 480, 60), (1280, 720, 30), (320, 240, 30), (640, 360, 15)])
def test_a_camera_gets_the_mode_that_is_asked_for(monkeypatch, backend, mode):
    driver = Driver(forgets_format=backend == cv2.CAP_DSHOW)
    monkeypatch.setitem(camera.BACKENDS, "fake", backend)
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: driver)
    camera.Camera(0, camera.CameraMode(*mode, "fake"))
    assert driver.mode() == mode


@pytest.mark.parametrize("error", [cv2.error("no buffer"), RuntimeError("no buffer")])
def test_a_driver_that_raises_is_a_fault_and_not_an_end(webcam, error):
    def fail():
        raise error

    with Address.parse("camera:0").open() as source:
        source.read()
        webcam.picture = SimpleNamespace(copy=fail)
        with pytest.raises(SourceError, match="no buffer"):
            list(source)


def test_rtsp_prefers_tcp(monkeypatch):
    def refuse(_, options, **__):
        raise ConnectionRefusedError(111, options["rtsp_flags"])

    monkeypatch.setattr(av, "open", refuse)
    with pytest.raises(SourceError, match="prefer_tcp"):
        Address.parse("rtsp://127.0.0.1/a").open()


@pytest.mark.parametrize("rate", [10, 50])
def test_a_stream_without_times_is_timed_by_arrival_however_slow_its_reader(astronaut, rate):
    with StreamServer(astronaut, rate) as server, Address.parse(server.url).open() as source:
        time.sleep(0.5)
        times = [frame.timestamp for frame in islice(source, 12)]
    assert 0.9 / rate < np.median(np.diff(times)) < 1.6 / rate
    assert times[-1] > 9 / rate
