"""The tracker: frames in, faces out. No budget reads the clock, so a file always gives the same result."""

from itertools import islice
from time import perf_counter
from typing import NamedTuple

import cv2
import numpy as np

from tracker.analysis.analyser import Analyser
from tracker.appearance.inside import Inside
from tracker.core import scheme
from tracker.core.errors import ModelError
from tracker.core.limits import check_frame_size
from tracker.core.observation import USUAL_INTERVAL, Alignment, Observation, Step
from tracker.core.results import Result
from tracker.core.settings import NETWORK, Settings
from tracker.detection.finder import shipped_finder
from tracker.detection.search import Search, overlaps, same_face
from tracker.detection.tuning import ROUTINE, THOROUGH
from tracker.model.aam import Model
from tracker.model.file import shipped_model
from tracker.tracking import tuning
from tracker.tracking.cuts import CutDetector
from tracker.tracking.identities import Identities, Identity
from tracker.tracking.photograph import measure_photograph
from tracker.tracking.signature import signature
from tracker.tracking.track import Track


def as_grey(image: np.ndarray) -> np.ndarray:
    """A grey, BGR or BGRA uint8 image, in the one layout that the kernels are compiled for."""
    if not isinstance(image, np.ndarray) or image.dtype != np.uint8:
        raise ValueError(f"a frame must be a uint8 numpy array, not {getattr(image, 'dtype', type(image).__name__)}")
    if image.size == 0 or image.ndim < 2 or image.shape[2:] not in ((), (1,), (3,), (4,)):
        raise ValueError(f"a frame must be (height, width), or that by 3 or 4 channels, and not {image.shape}")
    check_frame_size(image.shape[1], image.shape[0], "the frame")
    if image.ndim == 3:
        image = image[..., 0] if image.shape[2] == 1 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return image if image.flags.carray else image.copy()


def check_trackable(model: Model) -> Model:
    if model.points not in (scheme.POINTS, scheme.IBUG_POINTS):
        raise ModelError(
            f"this model has {model.points} points, and tracking needs the 68 or 70 of the iBUG scheme; "
            "fit it from a starting shape with tracker.api.fit_image"
        )
    return model


class Person(NamedTuple):
    identity: Identity
    track: Track
    analyser: Analyser


class Tracker:
    """Follows faces through frames that are given in order. `settings` may be replaced between frames."""

    def __init__(self, settings: Settings | None = None, model: Model | None = None) -> None:
        self.settings, self.model = settings or Settings(), check_trackable(model or shipped_model())
        self._finder, self._cuts = shipped_finder(), CutDetector()
        self._held: list[Person] = []
        self._identities = Identities[Person]()
        self._search, self._since_search = Search(self._finder), np.inf  # seconds; infinite after an interruption
        self._frames, self._timestamp = 0, np.inf
        self._size: tuple[int, ...] | None = None
        self._chosen: tuple[float, float] | None = None

    @property
    def observations(self) -> list[Observation]:
        """What the last frame's faces were measured from."""
        return [person.identity.last for person in self._held]

    def inside(self, render: bool) -> Inside | None:
        """What the fitter saw of the last frame's first face."""
        return self._held[0].track.inside(render) if self._held else None

    def update(self, image: np.ndarray, timestamp: float = 0.0, frame: int | None = None) -> Result:
        """Track the next frame: uint8, grey or BGR.

        `timestamp` is in seconds; frames whose times do not rise count as 1/30 s apart. `frame` is only passed on.
        """
        started, step = perf_counter(), self._step(as_grey(image), timestamp)
        self._follow(step)
        if self._chosen:
            self._take_chosen(step, *self._chosen)
        self._find(step)
        faces = tuple([analyser.measure(identity.number, identity.last, step) for identity, _, analyser in self._held])
        number = self._frames if frame is None else frame
        return Result(number, timestamp, faces, step.settings.algorithm, 1000 * (perf_counter() - started))

    def still(self, image: np.ndarray) -> Result:
        """Measure one photograph, by itself: with no past to fit from, its points are the aligner's."""
        started = perf_counter()
        faces = measure_photograph(
            self._finder, Step(as_grey(image), self.settings), lambda: self._identities.new().number
        )
        return Result(1, 0.0, faces, NETWORK, 1000 * (perf_counter() - started))

    def interrupt(self) -> None:
        """The next frame does not follow from the last, as after a seek. What has been learned is kept."""
        for person in list(self._held):
            self._lose(person)
        self._search, self._since_search, self._timestamp = Search(self._finder), np.inf, np.inf

    def reset(self) -> None:
        """Forget every face."""
        self.interrupt()
        self._identities.forget()

    def choose(self, x: float, y: float) -> None:
        """From the next frame, follow the face at this pixel, if there is one."""
        self._chosen = x, y

    def _step(self, grey: np.ndarray, timestamp: float | None) -> Step:
        cut = self._cuts.is_cut(grey)
        if grey.shape != self._size:
            self.interrupt()
            self._size, cut = grey.shape, True
        now = float(timestamp or 0)  # PyAV gives None for a frame with no time
        interval = min(now - self._timestamp, tuning.MAX_INTERVAL) if self._timestamp < now else USUAL_INTERVAL
        self._frames, self._timestamp = self._frames + 1, now
        return Step(grey, self.settings, max(interval, tuning.MIN_INTERVAL), cut)

    def _follow(self, step: Step) -> None:
        self._identities.advance(step)
        for place, person in enumerate(list(self._held)):
            person.identity.same_shot = not step.cut
            seen = person.track.follow(step, person.identity.verify) if place < step.settings.max_faces else None
            if seen:
                person.identity.saw(seen, step.interval)
            else:
                self._lose(person)
        if len(self._held) > 1:
            self._part_rivals(step.frame)

    def _part_rivals(self, frame: np.ndarray) -> None:
        """Of two tracks that have run onto one face, the one that knows it better keeps it."""
        placements = np.array(self._placements())
        close = np.argwhere(np.triu(same_face(placements, placements), 1))
        for pair in [[self._held[i] for i in pair] for pair in close]:
            if all(person in self._held for person in pair):
                seen = signature(self._finder.aligner.align(frame, pair[0].identity.last.placement))
                self._lose(min(pair, key=lambda person: person.identity.likeness(seen)))

    def _find(self, step: Step) -> None:
        self._since_search += step.interval
        if room := step.settings.max_faces - len(self._held):
            for identity in [one for one in self._identities.just_lost(tuning.WATCH_TIME) if one.absent][-room:]:
                alignment = self._finder.near(step.frame, identity.last.placement)
                if alignment and not overlaps(alignment.placement, self._placements()):
                    self._admit(step, alignment)
        if len(self._held) < step.settings.max_faces:
            self._search_for_more(step)
        elif self._since_search >= tuning.DOUBT_PERIOD:
            self._replace_doubtful(step)

    def _search_for_more(self, step: Step) -> None:
        fresh = step.cut or self._since_search == np.inf
        if not (fresh or not self._held or self._since_search >= tuning.SEARCH_PERIOD):
            return
        self._since_search, most = 0.0, step.settings.max_faces
        faces = self._search.faces(step.frame, self._placements(), THOROUGH if fresh else ROUTINE)
        for alignment in islice(faces, most - len(self._held)):
            reserved = len(self._identities.just_lost(tuning.RESERVE_TIME))
            self._admit(step, alignment, strangers=len(self._held) + reserved < most)

    def _replace_doubtful(self, step: Step) -> None:
        """A pattern that barely passes for a face must not keep a real one out."""
        self._since_search, weakest = 0.0, min(self._held, key=lambda person: person.identity.best_odds)
        if weakest.identity.best_odds < tuning.SURE_ODDS:
            for alignment in islice(self._search.faces(step.frame, self._placements(), ROUTINE), 1):
                if alignment.face > tuning.SURE_ODDS + 1:
                    self._held.remove(weakest)
                    self._admit(step, alignment)

    def _take_chosen(self, step: Step, x: float, y: float) -> None:
        self._chosen, alignment = None, self._finder.at(step.frame, x, y)
        if alignment and not overlaps(alignment.placement, self._placements()):
            if len(self._held) >= step.settings.max_faces:
                self._held[-1].identity.same_shot = False  # so that they are not taken straight back
                self._lose(self._held[-1])
            self._admit(step, alignment)
            self._held.insert(0, self._held.pop())

    def _placements(self) -> list[np.ndarray]:
        return [observation.placement for observation in self.observations]

    def _admit(self, step: Step, alignment: Alignment, strangers: bool = True) -> None:
        person = self._identities.take_back(alignment)
        if person or strangers:
            person = person or Person(self._identities.new(), Track(self.model, self._finder), Analyser())
            person.identity.saw(person.track.start(step, alignment), step.interval)
            self._held.append(person)

    def _lose(self, person: Person) -> None:
        self._held.remove(person)
        self._identities.lose(person.identity, person, self.settings.max_faces)
