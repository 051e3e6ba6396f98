"""One tracker, or several side by side on the same frames."""

from dataclasses import dataclass, replace

from tracker.appearance.inside import Inside
from tracker.core.results import Result
from tracker.core.scheme import IBUG_POINTS, eye_distance
from tracker.core.settings import NETWORK, Settings
from tracker.model.aam import Model
from tracker.model.geometry import mean_distance
from tracker.pipeline.loop import step
from tracker.sources.base import Frame, Source
from tracker.tracking.identities import Followed
from tracker.tracking.tracker import Tracker


@dataclass(frozen=True)
class LaneView:
    result: Result
    inside: Inside | None
    reseeds: int
    distance: float | None  # from the aligner's full-size result, in % of the eye distance


class Lane:
    def __init__(self, settings: Settings, model: Model | None, followed: Followed | None) -> None:
        self.tracker = Tracker(settings, model)
        self.tracker.followed = followed
        self._reseeds, self._had_face = 0, False
        self.result: Result

    def track(self, source: Source, frame: Frame) -> Result:
        self.result = step(self.tracker, source, frame)
        for observation in self.tracker.observations[:1]:
            self._reseeds += observation.restarted and self._had_face
            self._had_face = True
        return self.result

    def interrupt(self) -> None:
        self.tracker.interrupt()
        self._had_face = False

    def view(self, render: bool, aligned: Result | None) -> LaneView:
        faces, distance = self.result.faces, None
        if faces and aligned and aligned.faces:
            distance = min(
                100 * mean_distance(faces[0].points[:IBUG_POINTS], other.points) / float(eye_distance(other.points))
                for other in aligned.faces
            )
        inside = self.tracker.inside(render)
        return LaneView(self.result, inside, self._reseeds, distance)


class Lanes:
    """The main lane is the selected algorithm's: it feeds the plots, recording and live outputs."""

    def __init__(
        self, settings: Settings, model: Model | None, compared: tuple[str, ...], followed: Followed | None
    ) -> None:
        """All lanes begin together, so that they have the same start and the same model."""
        self._compared = compared
        self._lanes = [
            Lane(replace(settings, algorithm=name), model, followed) for name in compared or (settings.algorithm,)
        ]
        self._aligner = Lane(Settings(algorithm=NETWORK), None, followed) if compared else None
        self.configure(settings)

    @property
    def _all(self) -> list[Lane]:
        return [*self._lanes, self._aligner] if self._aligner else self._lanes

    @property
    def followed(self) -> Followed | None:
        return self._lanes[self.main].tracker.followed

    def configure(self, settings: Settings) -> None:
        names = self._compared or (settings.algorithm,)
        self.main = names.index(settings.algorithm) if settings.algorithm in names else 0
        for name, lane in zip((*names, NETWORK), self._all, strict=False):
            lane.tracker.settings = replace(settings, algorithm=name)

    def track(self, source: Source, frame: Frame) -> Result:
        return [lane.track(source, frame) for lane in self._all][self.main]

    def views(self, render: bool) -> tuple[LaneView, ...]:
        aligned = self._aligner.result if self._aligner else None
        return tuple(lane.view(render and place == self.main, aligned) for place, lane in enumerate(self._lanes))

    def interrupt(self) -> None:
        for lane in self._all:
            lane.interrupt()

    def choose(self, x: float, y: float) -> None:
        for lane in self._all:
            lane.tracker.choose(x, y)
