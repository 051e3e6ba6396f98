"""Settings, states and numbers, as the window words them."""

import math

from tracker.core.settings import Settings
from tracker.model.aam import Model
from tracker.pipeline.events import Reviewed, Snapshot, State

ABSENT = "–"


def number(value: float, form: str) -> str:
    return ABSENT if math.isnan(value) else form.format(value).replace("-", "−")


def degrees(radians: float) -> str:
    return number(math.degrees(radians), "{:z.0f}°")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def sentence(text: str) -> str:
    """Messages that start with a file's name keep its case."""
    return text if ":" in text.split(" ")[0] or "/" in text.split(" ")[0] else text[:1].upper() + text[1:]


def experiments(settings: Settings) -> list[str]:
    """The settings that are for studying the tracker, and usually make it worse."""
    usual = Settings()
    return [
        *["keyframes off"] * (not settings.keyframes),
        *[f"downscale fixed at {settings.downscale}"] * (settings.downscale is not None),
        *[f"face width fixed at {settings.face_width} pixels"] * (settings.face_width is not None),
        *[f"the {settings.detector} detector"] * (settings.detector != usual.detector),
    ]


def extras(settings: Settings, model: Model | None) -> list[str]:
    """What the user has added to the tracker."""
    models = ["personal model" if model.personal else "custom model"] if model else []
    return models + ["resting face"] * bool(settings.resting_face)


def method(settings: Settings, model: Model | None = None) -> str:
    faces = "one face" if settings.max_faces == 1 else f"up to {settings.max_faces} faces"
    return ", ".join([settings.algorithm, faces, *experiments(settings), *extras(settings, model)])


def review(reviewed: Reviewed, length: int | None) -> str:
    parts = [f"Reviewing {reviewed.path.name}" + (f": {method(reviewed.settings)}" if reviewed.settings else "")]
    parts += [f"it ends at frame {reviewed.frames:,}"] * bool(length and abs(reviewed.frames - length) > 1)
    return "; ".join(parts + [reviewed.doubt] * bool(reviewed.doubt)) + "."


def pace(state: State, rate: float | None) -> str:
    if state.still:
        return ""
    if not state.playing:
        return "paused"
    return f"{'camera' if state.live else 'playing'} {rate:.1f} fps" if rate else ""


def warning(settings: Settings) -> str:
    experimental = experiments(settings)
    return f"Experimental settings: {', '.join(experimental)}." if experimental else ""


def note(state: State, snapshot: Snapshot | None) -> str:
    """Why no face is shown."""
    if not snapshot:
        return "No picture"
    if snapshot.face:
        return ""
    if state.reading:
        return "Reading the stored result"
    if not snapshot.lanes:
        return "Getting ready to track. The first run compiles the fitters, which takes up to half a minute."
    return "No face is stored for this frame" if state.reviewed else "Looking for a face"
