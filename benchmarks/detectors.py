"""Each detector's recall on labelled photographs, with the aligner confirming, and its cost on a frame with no face."""

import argparse
from pathlib import Path

import common
import cv2
import numpy as np

from tracker.api import Settings, Tracker
from tracker.core.settings import DETECTOR_SUMMARIES
from tracker.sources.images import read_grey
from tracker.training.labels.pts import read_pts

SETS = {"validate": "validate/*/*.pts", "diverse": "diverse/*/*.pts", "profile": "profile/validate/*.pts"}
MARGIN = 0.3  # added around each photograph, some of which are tight crops


def found(tracker, label, height):
    """Whether the labelled face is found, once it is `height` pixels high."""
    points = read_pts(label)
    image = read_grey(next(file for file in label.parent.glob(f"{label.stem}.*") if file != label))
    zoom = height / (np.nanmax(points[:, 1]) - np.nanmin(points[:, 1]))
    image = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    margin = round(MARGIN * len(image))
    faces = tracker.still(cv2.copyMakeBorder(image, *[margin] * 4, cv2.BORDER_REPLICATE)).faces
    return any(np.linalg.norm(face.points[30] - margin - zoom * points[30]) < height / 3 for face in faces)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stills", type=Path)
    parser.add_argument("empty", help="a video with no face")
    parser.add_argument("--count", type=int, default=50, help="photographs of each set")
    options = parser.parse_args()
    common.prepare()
    frames = [cv2.resize(frame, (640, 480)) for frame in common.grey_frames(options.empty, 40)]
    for detector in DETECTOR_SUMMARIES:
        tracker = Tracker(Settings(detector=detector))
        cost = np.mean([tracker.update(frame).track_ms for frame in frames][1:])
        print(f"{detector}: {cost:.1f} ms a 640×480 frame")
        for name, pattern in SETS.items():
            labels = sorted(options.stills.glob(pattern))
            labels = labels[:: max(len(labels) // options.count, 1)][: options.count]
            recalls = (
                f"{np.mean([found(tracker, one, size) for one in labels]):.2f} at {size} px" for size in (90, 16)
            )
            print(f"  {name}: {', '.join(recalls)}", flush=True)


if __name__ == "__main__":
    main()
