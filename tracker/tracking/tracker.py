"""The tracker: frames in, faces out. No budget reads the clock, so a file always gives the same result."""

from time import perf_counter

import cv2
import numpy as np

from tracker.appearance.inside import Inside
from tracker.core import scheme
from tracker.core.errors import ModelError
from tracker.core.limits import check_frame_size
from tracker.core.observation import USUAL_INTERVAL, Alignment, Observation, Step
from tracker.core.results import Result
from tracker.core.settings import NETWORK, Settings
from tracker.detection.finder import Finder, shipped_finder
from tracker.model.aam import Model
from tracker.model.file import shipped_model
from tracker.networks.closeups import shipped_closeups
from tracker.networks.embedder import shipped_embedder
from tracker.tracking import tuning
from tracker.tracking.cuts import CutDetector
from tracker.tracking.identities import Followed
from tracker.tracking.lookout import Lookout
from tracker.tracking.photograph import measure_photograph
from tracker.tracking.roster import Roster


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
        self.live = True  # False lets a search take the time that it needs, for several faces and in an empty shot
        self._roster, self._cuts = Roster(self.model, shipped_embedder(), shipped_closeups()), CutDetector()
        self._detector, self._lookout = self.settings.detector, Lookout(shipped_finder(self.settings.detector))
        self._frames, self._timestamp = 0, np.inf
        self._size: tuple[int, ...] | None = None
        self._click: tuple[float, float] | None = None
        self.missed = False  # there was no face at the last pixel that was chosen

    @property
    def observations(self) -> list[Observation]:
        """What the last frame's faces were measured from."""
        return [person.last for person in self._roster.held.values()]

    @property
    def followed(self) -> Followed | None:
        """The person who has been chosen. Set it to follow them through the same source with another tracker."""
        chosen = self._roster.identities.chosen
        return Followed(chosen.number, chosen.looks) if chosen else None

    @followed.setter
    def followed(self, followed: Followed | None) -> None:
        self.reset()
        if followed:
            self._roster.identities.expect(followed)

    def inside(self, render: bool) -> Inside | None:
        """What the fitter saw of the last frame's first face."""
        return next((person.track.inside(render) for person in self._roster.held.values()), None)

    def update(self, image: np.ndarray, timestamp: float = 0.0, frame: int | None = None) -> Result:
        """Track the next frame: uint8, grey or BGR.

        `timestamp` is in seconds; frames whose times do not rise count as 1/30 s apart. `frame` is only passed on.
        """
        started, step, roster = perf_counter(), self._step(as_grey(image), timestamp), self._roster
        found = roster.follow(step, self._finder())
        if chosen := self._clicked(step):
            roster.choose(step, chosen)
        roster.admit(step, self._lookout.returning(step, roster, found), nearby=True)
        roster.admit(step, self._lookout.search(step, roster, self.live), nearby=False)
        faces = tuple([person.analyser.measure(one.number, person.last, step) for one, person in roster.held.items()])
        number = self._frames if frame is None else frame
        return Result(number, timestamp, faces, step.settings.algorithm, 1000 * (perf_counter() - started))

    def still(self, image: np.ndarray) -> Result:
        """Measure one photograph, by itself: with no past to fit from, its points are the aligner's."""
        started, step = perf_counter(), Step(as_grey(image), self.settings)
        new_id, chosen = self._roster.identities.new_number, self._clicked(step)
        faces = measure_photograph(self._finder(), shipped_closeups(), step, new_id, chosen)
        return Result(1, 0.0, faces, NETWORK, 1000 * (perf_counter() - started))

    def interrupt(self) -> None:
        """The next frame does not follow from the last, as after a seek. What has been learned is kept."""
        for identity in list(self._roster.held):
            self._roster.lose(identity, self.settings.max_faces)
            identity.absent = tuning.RESERVE_TIME  # or their place would stay empty on a frame that is paused
        self._lookout, self._timestamp = Lookout(self._lookout.finder), np.inf

    def reset(self) -> None:
        """Forget every face, and any choice."""
        self.interrupt()
        self._roster.identities.forget()

    def choose(self, x: float, y: float) -> None:
        """From the next frame, follow the face at this pixel, if there is one. Nobody else will take its place."""
        self._click = x, y

    def _finder(self) -> Finder:
        if self.settings.detector != self._detector:
            self._detector, self._lookout = self.settings.detector, Lookout(shipped_finder(self.settings.detector))
        return self._lookout.finder

    def _clicked(self, step: Step) -> Alignment | None:
        if not self._click:
            return None
        face, self._click = self._finder().at(step.frame, *self._click), None
        self.missed = not face
        return face

    def _step(self, grey: np.ndarray, timestamp: float | None) -> Step:
        if resized := grey.shape != self._size:
            self.interrupt()
        now = float(timestamp or 0)  # PyAV gives None for a frame with no time
        interval = min(now - self._timestamp, tuning.MAX_INTERVAL) if self._timestamp < now else USUAL_INTERVAL
        self._frames, self._timestamp, self._size = self._frames + 1, now, grey.shape
        cut, steadiness = self._cuts.update(grey, interval)
        return Step(grey, self.settings, max(interval, tuning.MIN_INTERVAL), cut or resized, steadiness)
