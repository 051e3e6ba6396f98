"""Every output. The command's options and the window's menus are built from this list."""

from collections.abc import Mapping
from contextlib import ExitStack

from tracker.core.errors import OutputError
from tracker.outputs.files.folders import ImglabWriter, OpenPoseWriter, PtsWriter
from tracker.outputs.files.movie import OverlayWriter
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
    TableWriter, OverlayWriter, OpenPoseWriter, PtsWriter, ImglabWriter,
    Vmc, IFacialMocap, LiveLink, Opentrack,
]  # fmt: skip

FORMATS = {output.name: output for output in OUTPUTS if issubclass(output, Writer)}
SENDERS = {output.name: output for output in OUTPUTS if issubclass(output, Sender)}


def open_live(targets: Mapping[str, str], style: Style | None = None) -> Live:
    """Start live outputs, given the address of each by its name: "" is its usual port on this computer."""
    if unknown := [name for name in targets if name not in SENDERS]:
        raise OutputError(f"no live output is called {unknown[0]!r}; choose from {', '.join(SENDERS)}")
    with ExitStack() as stack:
        live = stack.enter_context(Live(style))
        for name, target in targets.items():
            live.attach(name, SENDERS[name](target))
        stack.pop_all()
    return live
