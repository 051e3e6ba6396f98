"""What a session tells whoever shows it."""

from dataclasses import dataclass

import numpy as np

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
    lanes: tuple[LaneView, ...]  # empty while the kernels are compiled
    main: int
    recorded: float | None  # seconds, while recording
    guide: tuple[str, dict[str, float]] | None  # while calibrating: the instruction, and what is covered
    followed: Followed | None  # the person who has been chosen

    @property
    def lane(self) -> LaneView | None:
        return self.lanes[self.main] if self.lanes else None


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
