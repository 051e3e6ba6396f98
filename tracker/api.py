"""raftrack for Python programs. Importing it loads no Qt."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from tracker.appearance.still import ImageFit, StillFitter
from tracker.appearance.tuning import FACE
from tracker.core.blendshapes import BLENDSHAPES, resting_face
from tracker.core.errors import ModelError, RaftrackError, SourceError
from tracker.core.results import Face, Gaze, HeadMesh, Pose, Result
from tracker.core.settings import ALGORITHMS, Settings
from tracker.fitting.fitters import FITTERS
from tracker.model.aam import Model
from tracker.model.file import load_model, shipped_model
from tracker.outputs.files.columns import as_columns
from tracker.outputs.files.tally import Span, damage_report, extend
from tracker.outputs.live.group import Live
from tracker.outputs.motion import Style
from tracker.outputs.registry import check_formats, open_live
from tracker.pipeline.job import Job, run_job
from tracker.pipeline.loop import step
from tracker.pipeline.warmup import warm_up
from tracker.sources.address import Address
from tracker.tracking.tracker import Tracker, as_grey, check_trackable

__all__ = [
    "ALGORITHMS", "BLENDSHAPES", "Face", "Gaze", "HeadMesh", "ImageFit", "Live", "Model", "ModelError", "Pose",
    "RaftrackError", "Result", "Settings", "SourceError", "Style", "Tracker", "as_columns", "export", "fit_image",
    "load_model", "open_live", "resting_face", "track",
]  # fmt: skip


def track(
    source: str | os.PathLike[str], settings: Settings | None = None, *, model: Model | None = None
) -> Iterator[Result]:
    """One `Result` for each frame of a video, image, folder of images, `camera:N`, stream URL or `demo`.

    Raises `SourceError` if the source cannot be read, after the frames that could. Damage does not end a file:
    its frames are marked, and the error names them after the last frame.
    """
    tracker, address, damaged = Tracker(settings, model), Address.parse(source), list[Span]()
    warm_up()  # first, since a live source's frames would pile up meanwhile
    with address.open() as frames:
        for frame in frames:
            if frame.damage:
                extend(damaged, frame.number)
            yield step(tracker, frames, frame)
    if damaged:
        raise SourceError(damage_report(frames.name, damaged, frames.causes()))


def export(
    source: str | os.PathLike[str],
    out_dir: str | os.PathLike[str],
    formats: str | Sequence[str] = "csv",
    settings: Settings | None = None,
    *,
    model: Model | None = None,
    max_frames: int | None = None,
    overwrite: bool = False,
) -> None:
    """Track one source into files, as `raftrack track` does. Raises `RaftrackError` if anything fails."""
    address, formats = Address.parse(source), (formats,) if isinstance(formats, str) else tuple(formats)
    check_formats(formats or [""])
    job = Job(address, address.stem, Path(out_dir), settings or Settings(), model, formats, max_frames, overwrite)
    if error := run_job(job, lambda *_: True).error:
        raise RaftrackError(error)


def fit_image(
    image: np.ndarray,
    start: np.ndarray | None = None,
    *,
    algorithm: str = "raf-interp",
    model: Model | None = None,
    downscale: int | None = None,
    iterations: int = 40,
    tuned: bool = True,
) -> ImageFit | None:
    """Fit one uint8 image, grey or BGR, with one of the four AAM fitters.

    `start` is (n, 2) points of (x, y). Without it, the fit starts from the aligner's points on the largest
    face, and the result is None if there is no face. `downscale` is a whole factor; by default it follows
    the face's size. With `tuned=False` the fitter runs as the paper prints it.
    """
    if algorithm not in FITTERS:
        raise ValueError(f"no fitter is called {algorithm!r}; choose from {', '.join(FITTERS)}")
    grey, model, downscale = as_grey(image), model or shipped_model(), Settings(downscale=downscale).downscale
    if start is None:
        if not (faces := Tracker(model=check_trackable(model)).still(grey).faces):
            return None
        start = faces[0].points[: model.points]
    start = np.array(start, float, order="C")
    if start.shape != (model.points, 2) or not np.isfinite(start).all():
        raise ValueError(f"the start must be {model.points} finite points of (x, y); its shape is {start.shape}")
    factor = downscale or max(1, round(float(np.ptp(start, axis=0).max()) / FACE.working_width))
    return StillFitter(model, FITTERS[algorithm], tuned).fit(grey, start, factor, iterations)
