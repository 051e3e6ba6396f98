"""`raftrack train`, `calibrate` and `experiment`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from tracker.appearance.build import Recipe
from tracker.cli import common
from tracker.core.errors import OutputError, SourceError
from tracker.model.file import save_model
from tracker.pipeline.calibration import Calibration
from tracker.pipeline.loop import step
from tracker.sources.address import Address
from tracker.tracking.tracker import Tracker
from tracker.training.aam.build import train_model
from tracker.training.aam.portrait import save_portrait
from tracker.training.labels.dataset import find_examples

Out = Annotated[Path, typer.Option(metavar="FILE", help="The model file to write.")]
MODES_HELP = "A count, or below 1 a share of the variance."


def train(
    folders: Annotated[
        list[Path], typer.Argument(metavar="FOLDER...", help="Images with .pts files, or a dlib imglab XML.")
    ],
    out: Out,
    width: Annotated[int, typer.Option(metavar="PX", help="The face's width in the model.")] = 64,
    shape_modes: Annotated[float, typer.Option(metavar="N", help=MODES_HELP)] = 28,
    appearance_modes: Annotated[float, typer.Option(metavar="N", help=MODES_HELP)] = 28,
    picture: Annotated[
        Path | None, typer.Option(metavar="PNG", help="Also draw the mean face and its first modes.")
    ] = None,
    overwrite: common.Overwrite = False,
) -> None:
    """Build an AAM from labelled images, with any scheme of points."""
    recipe = Recipe(width, shape_modes, appearance_modes)
    if picture and (
        picture.resolve() == out.resolve() or (picture.exists() and out.exists() and picture.samefile(out))
    ):
        raise OutputError(f"{out} is named for both the model and the picture")
    for path in filter(None, (out, picture)):
        common.check_free(path, overwrite)
    with common.progress_bars() as bars:
        task = bars.add_task("reading labels", total=None)
        examples = find_examples(folders)
        bars.update(task, description="learning", total=len(examples))
        model = train_model(examples, recipe, lambda: bars.advance(task))
    save_model(model, out)
    if picture:
        save_portrait(model, picture)
    modes = f"{len(model.shape_modes)} shape and {len(model.textures) - 1} appearance modes"
    common.say(f"{out}: {model.points} points, {modes}, from {len(examples):,} faces")


def calibrate(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="Footage of one face, close up, or camera:N.")],
    out: Out,
    max_frames: common.MaxFrames = None,
    overwrite: common.Overwrite = False,
) -> None:
    """Learn one face close up, to track it far away. A camera runs until each pose is covered, or Ctrl-C."""
    common.check_free(out, overwrite)
    common.announce_compiling()
    tracker, calibration, damage = Tracker(), Calibration(), None
    with Address.parse(source).open() as frames, common.stop_on_interrupt() as stop, common.progress_bars() as bars:
        task = bars.add_task("calibrating", total=max_frames or frames.length)
        try:
            for frame in islice(frames, max_frames):
                calibration.write(frame, step(tracker, frames, frame))
                bars.update(task, advance=1, description=calibration.instruction if frames.live else None)
                if stop.is_set() or (frames.live and not calibration.missing):
                    break
        except SourceError as error:
            if not calibration.ready:
                raise
            damage = error
    save_model(calibration.model(), out)
    common.say(
        f"{out}: learned from {len(calibration)} views" + "".join(f"; no {step} seen" for step in calibration.missing)
    )
    if damage:
        raise damage


def experiment(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Labelled images, one sub-folder a person.")],
    out_dir: Annotated[Path, typer.Option(metavar="DIR", help="Where the plots and results.csv go.")],
    quick: Annotated[bool, typer.Option("--quick", help="Only model width 100 and factor 15.")] = False,
    overwrite: common.Overwrite = False,
) -> None:
    """Repeat the paper's experiment, and the studies that it left open."""
    from tracker.experiment.report import FILES, write_report  # here, since matplotlib is slow to import
    from tracker.experiment.studies import Experiment

    for name in FILES:
        common.check_free(out_dir / name, overwrite)
    common.announce_compiling()
    work = Experiment(folder, quick)
    with common.progress_bars() as bars:
        rows = list(bars.track(work.run(), total=len(work), description="conditions"))
    typer.echo(write_report(rows, out_dir))
