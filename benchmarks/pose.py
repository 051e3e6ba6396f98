"""Yaw and pitch against MediaPipe's transformation matrix, once each video's constant offset is removed."""

import argparse
from itertools import islice
from pathlib import Path

import common
import numpy as np

from tracker.api import track

TO_OUR_AXES = np.diag([1, -1, -1])  # MediaPipe's y is up, and its z is toward the camera


def angles(matrix):
    r = TO_OUR_AXES @ np.array(matrix)[:3, :3] @ TO_OUR_AXES
    return np.arcsin(r[0, 2]), np.arctan2(-r[1, 2], r[2, 2])


def differences(video, answers):
    pairs = zip(islice(track(video), len(answers)), answers, strict=False)
    both = np.degrees(
        [np.subtract((r.faces[0].pose.ry, r.faces[0].pose.rx), angles(m)) for r, m in pairs if r.faces and m]
    )
    return np.abs(both - both.mean(axis=0)).mean(axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+")
    parser.add_argument("--landmarker-model", required=True)
    parser.add_argument("--frames", type=int, default=300)
    options = parser.parse_args()
    common.prepare()
    runs, rows = common.run_rival("landmarker", options.videos, options.landmarker_model, options.frames), []
    for video, run in zip(options.videos, runs, strict=True):
        rows.append(differences(video, run["answers"]))
        print("{:40} yaw {:.2f}°  pitch {:.2f}°".format(Path(video).stem, *rows[-1]))
    print("{:40} yaw {:.2f}°  pitch {:.2f}°".format("mean", *np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
