"""Calibrate on the first half of each video at full size, then track the second half shrunk.

Each video needs reference points beside it: a `.npy` of (frames, 70, 2), NaN where unknown.
"""

import argparse
from pathlib import Path

import common
import cv2
import numpy as np

from tracker.api import Tracker
from tracker.core.scheme import IBUG_POINTS, eye_distance
from tracker.pipeline.calibration import Calibration
from tracker.sources.base import Frame

FRAMES, NOISE, WORST = 300, 2.0, 15.0


def calibrated(frames):
    tracker, calibration = Tracker(), Calibration()
    for frame in frames:
        calibration.write(Frame(0, 0.0, frame, None), tracker.update(frame))
    return calibration.model()


def shrunk(frames, truth, width):
    random, size = np.random.default_rng(0), np.array(frames[0].shape[::-1])
    small = (size * width / np.nanmedian(np.ptp(truth[:, :IBUG_POINTS, 0], axis=1))).round().astype(int)
    frames = [cv2.resize(frame, small.tolist(), interpolation=cv2.INTER_AREA) for frame in frames]
    frames = [(frame + random.normal(0, NOISE, frame.shape) + 0.5).clip(0, 255).astype(np.uint8) for frame in frames]
    return frames, (truth + 0.5) * small / size - 0.5


def error(frames, truth, model):
    """In % of the eye distance; a missed face, or anything worse than WORST, counts as that."""
    tracker = Tracker(model=model)
    found = [
        faces[0].points if (faces := tracker.update(frame).faces) else np.full((70, 2), np.nan) for frame in frames
    ]
    errors = 100 * np.linalg.norm(found - truth, axis=2)[:, :IBUG_POINTS].mean(axis=1) / eye_distance(truth)
    return np.fmin(errors, WORST)[~np.isnan(truth[:, 0, 0])].mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+", type=Path)
    parser.add_argument("--width", type=float, default=12, help="of the shrunk face, in pixels")
    options = parser.parse_args()
    common.prepare()
    rows = []
    for video in options.videos:
        truth = np.load(video.with_suffix(".npy"))[:FRAMES].astype(float)
        frames, half = list(common.grey_frames(video, len(truth))), len(truth) // 2
        far = shrunk(frames[half:], truth[half:], options.width)
        rows.append((error(*far, calibrated(frames[:half])), error(*far, None)))
        print("{:40} calibrated {:.2f}  not {:.2f}".format(video.stem, *rows[-1]), flush=True)
    print("{:40} calibrated {:.2f}  not {:.2f}".format("mean", *np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
