"""Every output. The command's options and the window's menus are built from this list."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import ExitStack

from tracker.outputs.files.events import EventsWriter
from tracker.outputs.files.folders import ImglabWriter, OpenPoseWriter, PtsWriter
from tracker.outputs.files.glb import GlbWriter
from tracker.outputs.files.livelink import LiveLinkWriter
from tracker.outputs.files.movie import OverlayWriter
from tracker.outputs.files.openface import OpenFaceWriter
from tracker.outputs.files.table import TableWriter
from tracker.outputs.files.writer import Writer
from tracker.outputs.live.group import Live
from tracker.outputs.live.ifacialmocap import IFacialMocap
from tracker.outputs.live.livelink import LiveLink
from tracker.outputs.live.opentrack import Opentrack
from tracker.outputs.live.sender import Sender
from tracker.outputs.live.vmc import Vmc
from tracker.outputs.motion import Style

OUTPUTS: list[type[Writer | Sender]] = [
    TableWriter, OverlayWriter, OpenFaceWriter, EventsWriter, LiveLinkWriter, GlbWriter,
    OpenPoseWriter, PtsWriter, ImglabWriter,
    Vmc, IFacialMocap, LiveLink, Opentrack,
]  # fmt: skip

FORMATS = {output.name: output for output in OUTPUTS if issubclass(output, Writer)}
SENDERS = {output.name: output for output in OUTPUTS if issubclass(output, Sender)}


def check_formats(names: Iterable[str]) -> None:
    _check(names, FORMATS, "format")


def open_live(targets: Mapping[str, str], style: Style | None = None) -> Live:
    """Start live outputs, given the address of each by its name: "" is its usual port on this computer."""
    _check(targets, SENDERS, "live output")
    with ExitStack() as stack:
        live = stack.enter_context(Live(style))
        for name, target in targets.items():
            live.attach(name, SENDERS[name](target))
        stack.pop_all()
    return live


def _check(names: Iterable[str], known: Collection[str], kind: str) -> None:
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"no {kind} is called {unknown[0]!r}; choose from {', '.join(known)}")
