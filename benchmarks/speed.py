"""Time a frame for each of our algorithms and for the rivals, side by side, on any videos."""

import argparse
from pathlib import Path

import common
import numpy as np

from tracker.api import ALGORITHMS, Settings, Tracker

DLIB_MODEL = "/usr/share/dlib/shape_predictor_68_face_landmarks.dat"


def ours(video, algorithm, frames):
    tracker = Tracker(Settings(algorithm=algorithm))
    results = [tracker.update(grey) for grey in common.grey_frames(video, frames)]
    return {
        "cpu_ms": [r.track_ms for r in results],
        "answers": [r.faces[0].fit_ms if r.faces else None for r in results],
    }


def timed(name, options, model):
    if name in ALGORITHMS:
        return [ours(video, name, options.frames) for video in options.videos]
    return common.run_rival(name, options.videos, model, options.frames)


def row(name, runs, fit):
    """Means are over a video, then over videos. The percentile is of frames that held the face that they began with."""
    held = [np.array([answer is not None for answer in run["answers"]]) for run in runs]
    kept = np.concatenate([np.array(run["cpu_ms"][1:])[h[1:] & h[:-1]] for run, h in zip(runs, held, strict=True)])
    mean, share = np.mean([np.mean(run["cpu_ms"]) for run in runs]), np.mean([h.mean() for h in held])
    fit_ms = f"{np.mean([np.mean([a or 0 for a in run['answers']]) for run in runs]):.3f}" if fit else ""
    print(
        f"| {name} | {mean:.3f} | {np.percentile(kept, 99) if len(kept) else np.nan:.2f} | {fit_ms} | {share:.3f} |",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", nargs="+")
    parser.add_argument("--frames", type=int, default=300, help="of each video")
    parser.add_argument("--rounds", type=int, default=1, help="of all trackers in turn; each video's quickest counts")
    parser.add_argument("--landmarker-model", type=Path, help="MediaPipe's face_landmarker.task")
    parser.add_argument("--dlib-model", type=Path, default=Path(DLIB_MODEL))
    parser.add_argument(
        "--only", nargs="+", default=[*ALGORITHMS, *common.PACKAGES], choices=[*ALGORITHMS, *common.PACKAGES]
    )
    options = parser.parse_args()
    common.prepare()
    models = {"landmarker": options.landmarker_model, "dlib": options.dlib_model}
    names = [name for name in options.only if name not in models or (models[name] and models[name].exists())]
    rounds = [{name: timed(name, options, models.get(name)) for name in names} for _ in range(options.rounds)]
    print("| tracker | ms a frame | 99th percentile | fit_ms | share with a face |\n|---|---|---|---|---|")
    for name in options.only:
        if name in names:
            tries = zip(*(one[name] for one in rounds), strict=True)
            row(name, [min(runs, key=lambda run: sum(run["cpu_ms"])) for runs in tries], fit=name in ALGORITHMS)
        else:
            print(f"| {name} | not run: give its model with --{name}-model | | | |")


if __name__ == "__main__":
    main()
