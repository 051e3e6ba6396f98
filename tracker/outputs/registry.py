"""Every output. The command's options and the window's menus are built from this list."""

from tracker.outputs.files.folders import ImglabWriter, OpenPoseWriter, PtsWriter
from tracker.outputs.files.movie import OverlayWriter
from tracker.outputs.files.table import TableWriter
from tracker.outputs.files.writer import Writer
from tracker.outputs.live.opentrack import Opentrack
from tracker.outputs.live.sender import Sender

OUTPUTS: list[type[Writer | Sender]] = [TableWriter, OverlayWriter, OpenPoseWriter, PtsWriter, ImglabWriter, Opentrack]

FORMATS = {output.name: output for output in OUTPUTS if issubclass(output, Writer)}
SENDERS = {output.name: output for output in OUTPUTS if issubclass(output, Sender)}
