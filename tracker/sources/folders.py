"""What a folder holds: videos, the frames of one video, or unrelated photographs."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from tracker.core.errors import SourceError
from tracker.sources.images import is_image, read_grey, visible_entries

VIDEO_SUFFIXES = {
    ".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".h264", ".h265", ".hevc", ".m2ts", ".m4v", ".mjpeg", ".mkv", ".mov",
    ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv", ".y4m",
}  # fmt: skip
PAIRS, SIDE = 7, 128  # neighbouring images that are compared, and the pixels a side at which they are
# The peak of their phase correlation, from which they are frames. Shaky video gives 0.8; studio portraits give 0.3.
FOLLOWING = 0.55
BLANK = 3.0  # grey levels of spread, under which an image tells nothing
NAMED = 5  # files of one kind that are named one by one when they are left out


class Contents(NamedTuple):
    videos: list[Path]
    images: list[Path]  # none if there is only a thumbnail beside videos
    left_out: list[Path]


def contents_of(folder: Path) -> Contents:
    try:
        entries = visible_entries(folder)
    except OSError as error:
        raise SourceError(f"{folder}: {error.strerror}") from error
    files = [entry for entry in entries if not entry.is_dir()]
    videos, images = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES], list(filter(is_image, files))
    images = [] if videos and len(images) == 1 else images
    used = {*videos, *images}
    return Contents(videos, images, [entry for entry in entries if entry not in used])


def listed(paths: Sequence[Path]) -> str:
    """Their names, or a count where there are many of one kind."""
    kinds = defaultdict(list)
    for path in paths:
        kinds["folders" if path.is_dir() else f"{path.suffix.lower() or 'other'} files"].append(path.name)
    return ", ".join(
        ", ".join(names) if len(names) <= NAMED else f"{len(names):,} {kind} ({names[0]} to {names[-1]})"
        for kind, names in kinds.items()
    )


def are_frames(images: Sequence[Path]) -> bool:
    """Whether each image follows from the one before. Names cannot tell: cameras number their photographs too."""
    peaks, window = [], cv2.createHanningWindow((SIDE, SIDE), cv2.CV_32F)
    for first in np.unique(np.linspace(0, len(images) - 2, PAIRS).round().astype(int)) if len(images) > 1 else ():
        with suppress(SourceError):  # it is reported when its turn comes
            pair = [
                cv2.resize(read_grey(f), (SIDE, SIDE), interpolation=cv2.INTER_AREA) for f in images[first : first + 2]
            ]
            if min(picture.std() for picture in pair) > BLANK:
                before, after = ((picture - picture.mean()).astype(np.float32) for picture in pair)
                peaks.append(cv2.phaseCorrelate(before, after, window)[1])
    return not peaks or median(peaks) > FOLLOWING
