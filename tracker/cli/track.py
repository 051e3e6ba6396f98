"""`raftrack track`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.progress import TaskID

from tracker.cli import common
from tracker.cli.live_options import with_live_options
from tracker.cli.resting import measure_resting_face
from tracker.cli.sending import Sending
from tracker.core.errors import RaftrackError
from tracker.core.limits import MAX_FRAME_SIDE
from tracker.core.settings import DETECTOR_SUMMARIES
from tracker.outputs.live.group import Live
from tracker.outputs.registry import FORMATS, check_formats
from tracker.pipeline.batch import distinct_stems, expanded, run_batch
from tracker.pipeline.job import Job, Outcome
from tracker.sources.address import Address
from tracker.sources.folders import listed

INTERRUPTED = 130
FORMAT_HELP = "{}; may be repeated. The default is csv. These save pictures: {}.".format(
    ", ".join(FORMATS), ", ".join(name for name, writer in FORMATS.items() if writer.saves_pictures)
)


@with_live_options
def track(
    sources: Annotated[list[str], typer.Argument(metavar="SOURCE...", help=common.SOURCE_HELP)],
    out_dir: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the results go, named after each source. Optional if sending live."),
    ] = None,
    algorithm: common.Algorithm = None,
    model: common.ModelFile = None,
    face_width: Annotated[
        float | None, typer.Option(metavar="PX", help="The face's width as the fitter sees it.")
    ] = None,
    downscale: Annotated[int | None, typer.Option(metavar="K", help="Or a fixed, whole downscale factor.")] = None,
    max_faces: Annotated[int, typer.Option(metavar="N", help="Faces to follow, the largest first.")] = 1,
    follow: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="X Y", help="Follow the face at this pixel of the first frame."),
    ] = None,
    detector: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"{' or '.join(DETECTOR_SUMMARIES)}; the first is the default.")
    ] = None,
    max_frames: common.MaxFrames = None,
    no_keyframes: Annotated[
        bool, typer.Option("--no-keyframes", help="Run the fitter bare, from the first shape.")
    ] = False,
    formats: Annotated[list[str] | None, typer.Option("--format", metavar="NAME", help=FORMAT_HELP)] = None,
    intrinsics: Annotated[
        tuple[float, float, float, float] | None,
        typer.Option(metavar="FX FY CX CY", help="The camera's, in pixels, for head pose."),
    ] = None,
    resting_face: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="A photograph, a clip or camera:N of the face at rest, to count as zero."),
    ] = None,
    images_are: Annotated[
        Literal["frames", "photographs"] | None,
        typer.Option(help="What a folder's images are. By default they are looked at."),
    ] = None,
    jobs: Annotated[int, typer.Option(min=1, max=256, metavar="N", help="Sources to track at once.")] = 1,
    overwrite: common.Overwrite = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Skip results that are complete, and of this source and these settings.")
    ] = False,
    *,
    live: Live | None,
) -> None:
    """Track faces without a window. Ctrl-C ends a camera's run and keeps its result."""
    if out_dir is None and (formats or not live):
        needed = "--format needs it" if formats else "give it, or a live output such as --vmc"
        raise typer.BadParameter(f"it is missing; {needed}", param_hint="--out-dir")
    with common.as_mistake():
        check_formats(formats or [])
    if follow and not all(abs(value) < MAX_FRAME_SIDE for value in follow):
        raise RaftrackError("--follow needs a pixel's x and y")
    if overwrite and resume:
        raise RaftrackError("give --overwrite or --resume, not both")
    settings = common.settings_from(
        algorithm=algorithm,
        face_width=face_width,
        downscale=downscale,
        max_faces=max_faces,
        keyframes=not no_keyframes,
        intrinsics=intrinsics,
        detector=detector,
    )
    loaded = common.model_from(model)
    addresses = _addresses(sources, images_are)
    common.announce_compiling()
    if resting_face:
        settings = replace(settings, resting_face=measure_resting_face(Address.parse(resting_face), settings))
    work = [
        Job(
            address,
            stem,
            out_dir,
            settings,
            loaded,
            tuple(formats or ["csv"]),
            max_frames,
            overwrite,
            resume,
            live,
            follow,
        )
        for address, stem in zip(addresses, distinct_stems(addresses), strict=True)
    ]
    for job in work:
        if out_dir and job.stem != job.address.stem:
            common.say(f"{job.address.name} shares its name with another source; its results are named {job.stem}")
    ended = _run(work, 1 if live else jobs, Sending(live) if live else None)
    outcomes = list(ended.values())
    unfinished = len(work) - sum(not outcome.stopped for outcome in outcomes)
    if len(work) > 1 or not outcomes or not outcomes[0].error:
        for place, outcome in sorted(ended.items()):
            if outcome.found:
                common.say(f"{work[place].address.name}: {outcome.found}" + " so far" * outcome.stopped)
        common.say(_summary(outcomes, unfinished, out_dir))
    raise typer.Exit(INTERRUPTED if unfinished else int(any(outcome.error for outcome in outcomes)))


def _addresses(sources: Sequence[str], images_are: str | None) -> list[Address]:
    """Each source once."""
    addresses: dict[object, Address] = {}
    for given in map(Address.parse, sources):
        found, left_out = expanded(replace(given, unrelated=images_are == "photographs" if images_are else None))
        addresses |= {address.path or address.url or address.name: address for address in found}
        if left_out:
            common.say(f"{given.name}: left out: {listed(left_out)}")
    return list(addresses.values())


def _run(work: Sequence[Job], processes: int, sending: Sending | None) -> dict[int, Outcome]:
    """The outcomes by their jobs' places."""
    outcomes: dict[int, Outcome] = {}
    tasks: dict[int, TaskID] = {}
    with common.stop_on_interrupt() as stop, common.progress_bars() as bars:
        overall = bars.add_task("sources", total=len(work), visible=len(work) > 1)

        def show(place: int, done: int, expected: int | None) -> None:
            if sending:
                sending.report()
            if place not in tasks:
                tasks[place] = bars.add_task(work[place].stem)
            if not bars.disable:
                bars.update(tasks[place], completed=done, total=expected)

        for place, outcome in run_batch(work, processes, show, stop):
            outcomes[place] = outcome
            bars.advance(overall)
            if place in tasks:
                bars.remove_task(tasks.pop(place))
            if outcome.error:
                common.say(f"raftrack: {outcome.error}")
    return outcomes


def _summary(outcomes: Sequence[Outcome], unfinished: int, folder: Path | None) -> str:
    frames, tracked = sum(outcome.frames for outcome in outcomes), sum(outcome.tracked for outcome in outcomes)
    failed, skipped = sum(bool(outcome.error) for outcome in outcomes), sum(o.skipped and not o.error for o in outcomes)
    done = sum(not (outcome.error or outcome.skipped or outcome.stopped) for outcome in outcomes)
    counts = [f"{done} done", f"{failed} failed", *[f"{skipped} skipped"] * bool(skipped)]
    counts += [f"{unfinished} interrupted" + " (go on with --resume)" * bool(folder)] * bool(unfinished)
    results = f"results in {folder}" if folder else "no file written"
    return f"{frames:,} frames, {tracked / max(frames, 1):.1%} tracked; {', '.join(counts)}; {results}"
