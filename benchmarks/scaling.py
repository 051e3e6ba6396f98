"""How the time of a frame grows with the frame's size and with the number of faces, and what each stage costs."""

import argparse
from time import perf_counter

import common
import cv2
import numpy as np

from tracker.analysis.analyser import Analyser
from tracker.api import Settings, Tracker
from tracker.core.observation import Step
from tracker.core.simd import BLOCK, LANES, item, total, zeros
from tracker.fitting import algebra
from tracker.fitting.basis import aligned_zeros

HEIGHTS = (480, 1080, 2160)
ROWS, COLUMNS, ROUNDS = 800, 48, 200_000


def held_ms(frames, faces=1):
    tracker = Tracker(Settings(max_faces=faces))
    tracker.live = False  # so that a crowd is found at once
    results = [tracker.update(frame) for frame in frames][30:]
    return np.mean([result.track_ms for result in results if len(result.faces) == faces])


def measuring_ms(frames):
    """The measurements, taken again by a second analyser."""
    tracker, analyser, spent = Tracker(), Analyser(), []
    for frame in frames:
        if tracker.update(frame).faces:
            started = perf_counter()
            analyser.measure(0, tracker.observations[0], Step(frame, tracker.settings))
            spent.append(perf_counter() - started)
    return 1000 * np.mean(spent)


def best_seconds(function, *arguments):
    times = []
    for _ in range(50):
        started = perf_counter()
        function(*arguments)
        times.append(perf_counter() - started)
    return min(times)


def multiply_adds(values):
    """Ten independent chains keep both multiply-add units busy."""
    a = b = c = d = e = f = g = h = i = j = zeros()
    x = zeros() + item(values, 0)
    for _ in range(ROUNDS):
        a, b, c, d, e = a * x + 1.0, b * x + 2.0, c * x + 3.0, d * x + 4.0, e * x + 5.0
        f, g, h, i, j = f * x + 6.0, g * x + 7.0, h * x + 8.0, i * x + 9.0, j * x + 10.0
    return total(a + b + c + d + e + f + g + h + i + j)


def arithmetic():
    import numba

    peak = 2 * 10 * LANES * ROUNDS / best_seconds(numba.njit(multiply_adds), np.float32([0.5])) / 1e9
    rows = aligned_zeros((ROWS, COLUMNS))
    done = sum(COLUMNS - i // BLOCK * BLOCK for i in range(COLUMNS)) * 2 * ROWS
    rate = done / best_seconds(algebra.gram, rows, ROWS, np.empty((COLUMNS, COLUMNS), np.float32)) / 1e9
    print(f"Hessian product: {rate:.0f} GFLOP/s, {rate / peak:.0%} of this core's {peak:.0f} with {LANES} lanes")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video")
    frames = list(common.grey_frames(parser.parse_args().video, 300))
    common.prepare()
    for height in HEIGHTS:
        scale = height / len(frames[0])
        print(f"{height}p: {held_ms(cv2.resize(frame, None, fx=scale, fy=scale) for frame in frames):.3f} ms")
    for faces in (1, 8, 64):
        grid = max(faces // 8, 1), min(faces, 8)
        crowd = (
            np.tile(cv2.resize(frame, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), grid) for frame in frames
        )
        print(f"{faces} faces, at half size: {held_ms(crowd, faces):.3f} ms")
    print(f"pose, openness, blendshapes and gaze: {measuring_ms(frames):.4f} ms")
    arithmetic()


if __name__ == "__main__":
    main()
