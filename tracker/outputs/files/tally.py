"""What a run found, in brief: its frames, and each face's span and blinks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tracker.analysis.events import BLINK, Events
from tracker.core.results import Result
from tracker.sources.base import Frame

Span = list[int]  # a first and a last frame
Summary = dict[str, Any]  # the `frames` and `faces` of the record


@dataclass
class _Face:
    first: int
    last: int
    frames: int = 0
    blinks: int = 0


class Tally:
    """A `Sink` that only counts."""

    def __init__(self) -> None:
        self.frames = self.tracked = 0  # all, and those with a face
        self.damaged: list[Span] = []
        self._faces: dict[int, _Face] = {}
        self._events = Events()

    def write(self, frame: Frame, result: Result) -> None:
        self.frames, self.tracked = self.frames + 1, self.tracked + bool(result.faces)
        if frame.damage:
            extend(self.damaged, result.frame)
        for face in result.faces:
            if not (seen := self._faces.get(face.id)):
                seen = self._faces[face.id] = _Face(result.frame, result.frame)
            seen.last, seen.frames = result.frame, seen.frames + 1
        for event in self._events.update(result.faces, result.timestamp):
            self._faces[event.face_id].blinks += event.event == BLINK

    def close(self, complete: bool) -> None:
        pass

    def summary(self) -> Summary:
        faces = [
            {
                "face_id": number, "first_frame": face.first, "last_frame": face.last,
                "share_tracked": round(face.frames / (face.last - face.first + 1), 4),
                "blinks": face.blinks if self._events.people[number].watched else None,
            }
            for number, face in self._faces.items()
        ]  # fmt: skip
        return {"frames": {"read": self.frames, "tracked": self.tracked, "damaged": self.damaged}, "faces": faces}


def extend(spans: list[Span], frame: int) -> None:
    """Add a later frame."""
    if spans and spans[-1][1] == frame - 1:
        spans[-1][1] = frame
    else:
        spans.append([frame, frame])


def in_brief(summary: Summary) -> str:
    """Its people, share tracked and blinks."""
    frames, people = summary["frames"], len(summary["faces"])
    parts = [f"{people} {'person' if people == 1 else 'people'}"]
    parts += [f"{frames['tracked'] / frames['read']:.1%} of {_counted(frames['read'], 'frame')} tracked"]
    if counts := [face["blinks"] for face in summary["faces"] if face["blinks"] is not None]:
        parts += [_counted(sum(counts), "blink")]
    return ", ".join(parts)


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def damage_report(name: str, spans: Sequence[Span], causes: Sequence[str] = ()) -> str:
    frames = ", ".join(str(first) if first == last else f"{first}-{last}" for first, last in spans)
    return "; ".join([f"{name}: damaged frames: {frames}", *causes])
