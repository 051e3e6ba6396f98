"""`--resting-face SOURCE`."""

from dataclasses import replace

from tracker.cli import common
from tracker.core.blendshapes import Blendshapes, resting_face
from tracker.core.errors import SourceError
from tracker.core.settings import Settings
from tracker.pipeline.loop import step
from tracker.pipeline.warmup import warm_up
from tracker.sources.address import Address
from tracker.tracking.tracker import Tracker

SETTLING = 1.5  # seconds of a live source that are passed over, while the user reads and the exposure settles
RESTING = 2.0  # seconds of the face that are measured
PATIENCE = 15.0  # seconds in which it must show


def measure_resting_face(address: Address, settings: Settings) -> tuple[float, ...]:
    """From the first seconds of the source's face. Raises `SourceError` if there is none."""
    warm_up()
    tracker, shapes, until = Tracker(replace(settings, max_faces=1)), list[Blendshapes](), PATIENCE
    with address.open() as source:
        for frame in source:
            if source.live and frame.number == 1:
                common.say("Look at the camera with a relaxed face…")
            faces = step(tracker, source, frame).faces
            if faces and frame.timestamp >= SETTLING * source.live:
                until = until if shapes else frame.timestamp + RESTING
                shapes.append(faces[0].blendshapes)
            if frame.timestamp >= until:
                break
    if not any(value >= 0 for one in shapes for value in one.values()):
        raise SourceError(f"{address.name}: there is no face, or none large enough, to take as the resting face")
    return resting_face(shapes)
