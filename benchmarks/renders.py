"""Pose and points on renders of people who are not in the training data, at every angle.

It needs the `scan.npz` that training leaves in its working folder (`--only head` makes it), and scikit-image.
"""

import argparse
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import common
import numpy as np

from tracker.api import Settings, Tracker
from tracker.core.head import Solid, load_head
from tracker.core.rotations import head_angles, rotation
from tracker.model.geometry import transform
from tracker.training.head.scan import load_scan
from tracker.training.labels.photographs import Kind, crops
from tracker.training.synthesis.bank import Studio
from tracker.training.synthesis.clutter import Clutter
from tracker.training.synthesis.pictures import SIDE, TO_PICTURE, UNIT

FAR_CAMERA = 1e5, 1e5, SIDE / 2, SIDE / 2  # a render's pose is from the line of sight
BANDS = (0, 30, 60, 90)  # degrees of yaw


def open_studio(data, work):
    scan = replace(load_scan(data / "head"), solid=Solid(**np.load(work / "scan.npz")))
    return Studio(
        load_head(work / "head.npz"), scan, Clutter([person.image for person in crops(data / "stills/validate")])
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    options = parser.parse_args()
    common.prepare()
    people = crops(options.data / "stills/validate")
    studio, rows = open_studio(options.data, options.work), []
    for number, person in enumerate(people):
        for picture, label in studio.entries(person, number):
            if label["kind"] == Kind.RENDERED:
                errors = np.full(3, np.nan)
                for face in Tracker(Settings(intrinsics=FAR_CAMERA)).still(picture).faces:
                    off = np.linalg.norm(face.points - transform(TO_PICTURE, label["shape"].astype(float)), axis=1)
                    angles = np.subtract(head_angles(rotation(*face.pose[3:]))[:2], (label["yaw"], label["tilt"]))
                    errors[:] = *np.degrees(np.abs(angles)), 100 * off.mean() / UNIT
                rows.append((np.degrees(abs(label["yaw"])), *errors))
    rows = np.array(rows)
    for low, high in (*pairwise(BANDS), (BANDS[0], BANDS[-1])):
        band = rows[(rows[:, 0] >= low) & (rows[:, 0] < high), 1:]
        (yaw, tilt, points), found = np.nanmean(band, axis=0), np.isfinite(band[:, 0]).mean()
        print(f"{low}-{high}°: {found:.1%} of {len(band)}, yaw {yaw:.1f}°, tilt {tilt:.1f}°, points {points:.2f}")


if __name__ == "__main__":
    main()
