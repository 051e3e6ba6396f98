"""The tracker: frames in, faces out. Every budget is counted in frames, so a file always gives the same result."""

from collections import deque
from dataclasses import replace
from itertools import islice
from time import perf_counter

import cv2
import numpy as np

from tracker.errors import ModelError
from tracker.limits import check_frame_size
from tracker.model import scheme
from tracker.model.aam import Model
from tracker.model.file import shipped_model
from tracker.tracking import finding, identity, search
from tracker.tracking.aligner import VIEWS, Alignment, align_well
from tracker.tracking.person import Person
from tracker.tracking.pose import default_camera
from tracker.tracking.results import Result
from tracker.tracking.settings import NETWORK, Settings
from tracker.tracking.track import Track

REMEMBERED = 8  # absent people whose personal models are kept, beyond the number of faces
RUNNERS_UP = 3  # further faces confirmed in a photograph, since the detector's sizes are rough
WATCHED = 20  # frames for which a lost face is sought where it was, on every frame
RESERVED = 8  # and for which its place is not given to somebody else
SEARCH_BEAT = 6  # frames between searches while some face is held and there is room for another
DOUBT_BEAT = 30  # and while all places are taken, one of them by a doubtful face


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


class Tracker:
    """Follows faces through frames that are given in order. `settings` may be replaced between frames."""

    def __init__(self, settings: Settings | None = None, model: Model | None = None) -> None:
        self.settings, self.model = settings or Settings(), check_trackable(model or shipped_model())
        self.people: list[Person] = []  # those held in the last frame
        self._absent: deque[Person] = deque()
        self._search, self._thumbnail = search.Search(), identity.new_thumbnail()
        self._frames = self._ids = 0
        self._size: tuple[int, ...] | None = None
        self._fresh = True
        self._chosen: tuple[float, float] | None = None

    def update(self, image: np.ndarray, timestamp: float = 0.0, frame: int | None = None) -> Result:
        """Track the next frame: uint8, grey or BGR. `timestamp` and `frame` are only passed on to the result."""
        started, grey = perf_counter(), as_grey(image)
        self._frames += 1
        cut = identity.is_cut(grey, self._thumbnail)
        if grey.shape != self._size:
            self.interrupt()
            self._size, cut = grey.shape, True
        self._follow(grey, cut)
        if self._chosen:
            self._take_chosen(grey, *self._chosen)
        self._find(grey, cut or self._fresh)
        self._fresh = False
        for person in self.people:
            person.remember(grey)
        return self._result(grey, self.settings.algorithm, frame or self._frames, timestamp, started)

    def still(self, image: np.ndarray) -> Result:
        """Measure one photograph. With no past to fit from, its points are the aligner's."""
        started, grey = perf_counter(), as_grey(image)
        self.reset()
        found = islice(self._search.faces(grey, [], search.EXHAUSTIVE), self.settings.max_faces + RUNNERS_UP)
        for rough in sorted(found, key=lambda alignment: -alignment.width)[: self.settings.max_faces]:
            begun = perf_counter()
            self._admit(grey, align_well(grey, rough.placement, len(VIEWS)), replace(self.settings, algorithm=NETWORK))
            self.people[-1].track.fit_seconds = perf_counter() - begun
        return self._result(grey, NETWORK, 1, 0.0, started)

    def interrupt(self) -> None:
        """The next frame does not follow from the last, as after a seek. What has been learned is kept."""
        for person in list(self.people):
            self._lose(person)
        self._search, self._fresh = search.Search(), True

    def reset(self) -> None:
        """Forget every face."""
        self.interrupt()
        self._absent.clear()

    def choose(self, x: float, y: float) -> None:
        """From the next frame, follow the face at this pixel, if there is one."""
        self._chosen = x, y

    def _result(self, grey: np.ndarray, algorithm: str, frame: int, timestamp: float, started: float) -> Result:
        camera = (
            tuple(map(float, self.settings.intrinsics)) if self.settings.intrinsics else default_camera(*grey.shape)
        )
        faces = tuple([person.measure(camera, algorithm) for person in self.people])  # type: ignore[arg-type]
        return Result(frame, timestamp, faces, algorithm, 1000 * (perf_counter() - started))

    def _follow(self, grey: np.ndarray, cut: bool) -> None:
        for person in self._absent:
            person.absent += 1
            person.same_shot &= not cut
        for place, person in enumerate(list(self.people)):
            if place >= self.settings.max_faces or not person.follow(grey, self.settings, cut):
                self._lose(person)
        if len(self.people) > 1:
            self._part_rivals(grey)

    def _part_rivals(self, grey: np.ndarray) -> None:
        """Of two tracks that have run onto one face, the one that knows it better keeps it."""
        held = np.array(self._held())
        close = search.same_face(held, held)
        for pair in [[self.people[i] for i in pair] for pair in np.argwhere(np.triu(close, 1))]:
            if all(person in self.people for person in pair):
                self._lose(min(pair, key=lambda p: p.likeness(identity.signature(grey, p.track.points))))

    def _find(self, grey: np.ndarray, fresh: bool) -> None:
        room = self.settings.max_faces - len(self.people)
        if not room:
            if self._frames % DOUBT_BEAT == 0:
                self._replace_doubtful(grey)
            return
        for person in [p for p in self._absent if p.same_shot and 0 < p.absent <= WATCHED][-room:]:
            alignment = finding.find_near(grey, person.track.placement, finding.RETURNING_FACE)
            if alignment and not search.overlaps(alignment.placement, self._held()):
                self._admit(grey, alignment, self.settings)
        room = self.settings.max_faces - len(self.people)
        if not room or not (fresh or not self.people or self._frames % SEARCH_BEAT == 0):
            return
        for alignment in islice(
            self._search.faces(grey, self._held(), search.THOROUGH if fresh else search.ROUTINE), room
        ):
            reserved = sum(person.same_shot and person.absent < RESERVED for person in self._absent)
            if len(self.people) + reserved < self.settings.max_faces or self._recognise(grey, alignment):
                self._admit(grey, alignment, self.settings)

    def _replace_doubtful(self, grey: np.ndarray) -> None:
        """A pattern that barely passes for a face must not keep a real one out."""
        weakest = min(self.people, key=lambda person: person.track.best_odds)
        if weakest.track.best_odds < finding.SURE_FACE:
            for alignment in islice(self._search.faces(grey, self._held(), search.ROUTINE), 1):
                if alignment.face > finding.SURE_FACE + 1:
                    self.people.remove(weakest)
                    self._admit(grey, alignment, self.settings)

    def _take_chosen(self, grey: np.ndarray, x: float, y: float) -> None:
        self._chosen = None
        alignment = finding.find_at(grey, x, y)
        if alignment and not search.overlaps(alignment.placement, self._held()):
            if len(self.people) >= self.settings.max_faces:
                self._lose(self.people[-1])
                self._absent[-1].same_shot = False
            self._admit(grey, alignment, self.settings)
            self.people.insert(0, self.people.pop())

    def _held(self) -> list[np.ndarray]:
        return [person.track.placement for person in self.people]

    def _recognise(self, grey: np.ndarray, alignment: Alignment) -> Person | None:
        if not self._absent:
            return None
        seen = identity.signature(grey, alignment.points)
        claims = [(person.claim(seen, alignment), person) for person in self._absent]
        claim, person = max(claims, key=lambda pair: pair[0])
        return person if claim > 0 else None

    def _admit(self, grey: np.ndarray, alignment: Alignment, settings: Settings) -> None:
        if person := self._recognise(grey, alignment):
            self._absent.remove(person)
        else:
            person, self._ids = Person(self._ids, Track(self.model, alignment, settings.keyframes)), self._ids + 1
        person.absent, person.same_shot = 0, True
        person.track.start(grey, alignment, settings)
        self.people.append(person)

    def _lose(self, person: Person) -> None:
        self.people.remove(person)
        self._absent.append(person)
        while len(self._absent) > REMEMBERED + self.settings.max_faces:
            self._absent.popleft()
