"""What a session tells whoever shows it."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tracker.core.results import Face
from tracker.core.settings import Settings
from tracker.model.aam import Model
from tracker.pipeline.lanes import LaneView
from tracker.tracking.identities import Followed


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A picture with the fits of that very picture."""

    picture: np.ndarray  # BGR
    number: int
    timestamp: float
    length: int | None
    lanes: tuple[LaneView, ...]  # empty while the kernels are compiled, or a stored result is read
    main: int
    recorded: float | None  # seconds, while recording
    guide: tuple[str, dict[str, float]] | None  # while calibrating: the instruction, and what is covered
    followed: Followed | None  # the person who has been chosen

    @property
    def lane(self) -> LaneView | None:
        return self.lanes[self.main] if self.lanes else None

    @property
    def face(self) -> Face | None:
        """The one that the panels show: the chosen person's, or else the first."""
        return self.lane.result.faces[0] if self.lane and self.lane.result.faces else None


@dataclass(frozen=True)
class Reviewed:
    """The stored result that is on show."""

    path: Path
    frames: int
    settings: Settings | None  # if they are on record
    doubt: str  # why it may not be what it seems, if there is a reason


@dataclass(frozen=True)
class State:
    """Sent whenever it changes."""

    name: str | None = None  # of the source that is open
    live: bool = False
    still: bool = False
    playing: bool = False
    recording: bool = False
    calibrating: bool = False
    sending: tuple[str, ...] = ()  # the live outputs that are on
    trouble: str | None = None  # why there is no picture
    drawable: bool = False  # the kernels that draw the dense head are ready
    stored: Path | None = None  # a result of this source, which can be reviewed
    reading: bool = False  # that is being read
    reviewed: Reviewed | None = None


@dataclass(frozen=True)
class Notice:
    text: str
    error: bool = False


@dataclass(frozen=True)
class Calibrated:
    model: Model


@dataclass(frozen=True)
class NewSnapshot:
    """Sent once, however many snapshots come before the window takes the newest."""


Event = State | Notice | Calibrated | NewSnapshot
