"""The faces of one photograph, which has no past to fit from and no future to keep."""

from collections.abc import Callable
from itertools import islice
from time import perf_counter

from tracker.analysis.analyser import Analyser
from tracker.core.observation import Alignment, Step
from tracker.core.results import Face
from tracker.detection.finder import Finder
from tracker.detection.search import Search
from tracker.detection.tuning import EXHAUSTIVE
from tracker.networks.aligner import VIEWS
from tracker.networks.closeups import CloseUps
from tracker.tracking import tuning
from tracker.tracking.filter import uncrossed
from tracker.tracking.point_source import NetworkSource


def measure_photograph(
    finder: Finder, closeups: CloseUps, step: Step, new_id: Callable[[], int], chosen: Alignment | None
) -> tuple[Face, ...]:
    """The `chosen` face first, and then the largest."""
    most, faces = step.settings.max_faces, list[Face]()
    first = [chosen] if chosen else []
    found = islice(
        Search(finder).faces(step.frame, [one.placement for one in first], EXHAUSTIVE), most + tuning.RUNNERS_UP
    )
    for rough in (first + sorted(found, key=lambda alignment: -alignment.width))[:most]:
        started = perf_counter()
        seen = NetworkSource(closeups).start(step, finder.aligner.averaged(step.frame, rough.placement, len(VIEWS)))
        seen = seen._replace(points=uncrossed(seen.points, seen.placement), seconds=perf_counter() - started)
        faces.append(Analyser().measure(new_id(), seen, step))
    return tuple(faces)
