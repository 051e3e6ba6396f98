"""The F1 of the `events` file's blinks, against clips whose eyes are labelled open, shut or unsure.

A labelled blink is a run of frames with both eyes shut, no longer than a blink. A reported one is right if it meets
such a run that no other has met; counts neither way if it lies on unsure frames instead; and is otherwise wrong.
"""

import argparse
import tempfile
from collections import Counter
from itertools import groupby
from pathlib import Path

import common
import numpy as np
import pandas as pd

from tracker.analysis.events import BLINK, LONGEST_BLINK
from tracker.api import export

AFTER = 30  # frames that are tracked past the labels, so that a blink at their end can finish


def read_labels(path):
    """Each frame's "shut", "open" or "unsure". Lines are a first frame, a last one, and each eye's state."""
    states = []
    for first, last, *eyes in map(str.split, path.read_text().splitlines()):
        state = "unsure" if "unsure" in eyes else "shut" if "open" not in eyes else "open"
        states += [state] * (int(last) - int(first) + 1)
    return states


def score(states, times, blinks):
    """Counts, and a word on each mistake."""
    runs = [[n for n, _ in run] for state, run in groupby(enumerate(states), lambda pair: pair[1]) if state == "shut"]
    unmet = [run for run in runs if len(run) * np.median(np.diff(times)) <= LONGEST_BLINK]
    counts, mistakes = Counter(), []
    for start, end in blinks:
        if not (frames := [n for n in range(len(states)) if start <= times[n] < end]):
            continue
        under = {states[n] for n in frames}
        if met := next((run for run in unmet if set(run) & set(frames)), None):
            unmet.remove(met)
        verdict = "right" if met else "unsure" if "unsure" in under and "shut" not in under else "wrong"
        counts[verdict] += 1
        mistakes += [f"wrong at {frames[0] + 1}"] * (verdict == "wrong")
    return counts + Counter(missed=len(unmet)), mistakes + [f"missed at {run[0] + 1}" for run in unmet]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("videos", type=Path, help="a folder with labels/NAME.eyes.txt and scored/NAME.mp4")
    folder, total = parser.parse_args().videos, Counter()
    common.prepare()
    for labels in sorted(folder.glob("labels/*.eyes.txt")):
        name, states = labels.name.split(".")[0], read_labels(labels)
        video = next(path for path in folder.glob(f"scored/{name}.*") if path.suffix != ".npy")
        with tempfile.TemporaryDirectory() as out:
            export(video, out, ["csv", "events"], max_frames=len(states) + AFTER)
            times, events = pd.read_csv(f"{out}/{name}.csv").timestamp, pd.read_csv(f"{out}/{name}_events.csv")
        blinks = events[events.event == BLINK][["start", "end"]].to_numpy()
        counts, mistakes = score(states[: len(times)], times.to_numpy(), blinks)
        total += counts
        print(name, dict(counts), *mistakes, sep="; ")
    print(dict(total), f"F1 {2 * total['right'] / (2 * total['right'] + total['wrong'] + total['missed']):.3f}")


if __name__ == "__main__":
    main()
