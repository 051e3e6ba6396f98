"""Clips, commands and figures that many tests need."""

import os
import shutil
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
import pytest

from tracker.api import Settings, Tracker
from tracker.core.scheme import eye_distance

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
MILLISECOND = Fraction(1, 1000)
COMMAND = [sys.executable, str(ROOT / "main.py")]
needs_shared = pytest.mark.skipif(not (SHARED / "data").is_dir(), reason="needs the face data in ../shared")
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs the ffmpeg program")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def raftrack(*arguments, **options):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=180, **options)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)], check=True)


def write_video(path, frames, codec="libx264", options=None, times=None):
    """`times` are in milliseconds."""
    with av.open(f"file:{path}", "w") as container:
        height, width = frames[0].shape[:2]
        stream = container.add_stream(codec, 30, options or {"crf": "12", "g": "12"}, width=width, height=height)
        if times:
            stream.codec_context.time_base = MILLISECOND
        for number, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(picture, format="gray" if picture.ndim == 2 else "bgr24")
            if times:
                frame.pts, frame.time_base = times[number], MILLISECOND
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def error(points, truth):
    """In % of the eye distance."""
    return 100 * np.linalg.norm(points - truth, axis=-1)[..., :68].mean(axis=-1) / eye_distance(truth)


def shrink(picture, points, factor):
    return cv2.resize(picture, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA), (
        points + 0.5
    ) / factor - 0.5


def noisy(picture, random, sigma=2):
    return (picture + random.normal(0, sigma, picture.shape)).clip(0, 255).round().astype(np.uint8)


def pasted(size, *placed):
    """A grey scene with pictures at (x, y)."""
    scene = np.full(size, 120, np.uint8)
    for picture, x, y in placed:
        scene[y : y + picture.shape[0], x : x + picture.shape[1]] = picture
    return scene


def table_points(table):
    return np.stack([table[[f"{axis}_{i}" for i in range(68)]].to_numpy() for axis in "xy"], axis=2)


def follow(frames, **settings):
    tracker = Tracker(Settings(**settings))
    return [tracker.update(frame) for frame in frames]


def points_of(results):
    return np.array([result.faces[0].points for result in results])
