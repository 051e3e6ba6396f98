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
    first, found = [chosen] if chosen else [], list[Alignment]()

    def more(count: int, least_width: float = 0) -> list[Alignment]:
        return list(
            islice(
                Search(finder).faces(step.frame, [one.placement for one in first + found], EXHAUSTIVE, least_width),
                count,
            )
        )

    found += more(most - len(first))
    if found and len(first + found) == most:  # they come only roughly by size; the fine levels need no scan for that
        found += more(tuning.RUNNERS_UP, min(one.width for one in found))
    for rough in (first + sorted(found, key=lambda alignment: -alignment.width))[:most]:
        started = perf_counter()
        seen = NetworkSource(closeups).start(step, finder.aligner.averaged(step.frame, rough.placement, len(VIEWS)))
        seen = seen._replace(points=uncrossed(seen.points, seen.placement), seconds=perf_counter() - started)
        faces.append(Analyser().measure(new_id(), seen, step))
    return tuple(faces)
