"""One face through time: a fit on every frame, checked and taught at keyframes."""

import math
from collections.abc import Callable
from time import perf_counter

import numpy as np

from tracker.fitting.fitters import FITTERS, Fit, Fitter
from tracker.model import scheme
from tracker.model.aam import Model
from tracker.model.file import shipped_model
from tracker.tracking import finding, tuning
from tracker.tracking.aligner import Alignment, placement_of
from tracker.tracking.keyframes import Keyframes
from tracker.tracking.part import Part
from tracker.tracking.settings import NETWORK, Settings
from tracker.tracking.steady import mean_distance, mean_shift, uncross

EYES_FROM = 56.0  # face width in pixels from which the eyes get a pass of their own
EYES_ASTRAY = 0.06  # face widths between the two fits' eyes, past which the finer one is lost
EMERGENCY, SUDDEN = 0.35, 1.6  # a residual this high, and this many times the last, may mean that the face has gone
DIRE = 0.55  # as may this one, whatever came before
CALM = 0.2  # a residual under this is of a good fit
LEAP = 0.04  # face widths that the aligner's points may move in a frame without a check of who it is
BARE_LOST = 0.8  # without keyframes, the residual at which the face counts as lost
COVERED = 1.0  # log odds of a hand, above which a keyframe is not learned
TEACHING_ODDS = 2.0  # log odds of a face that a keyframe needs in order to be learned
USELESS_ERROR = 0.06  # face widths of expected error at which confidence has fallen to 1/e
RESIDUAL_ERROR = 0.06  # face widths of error that a unit of residual suggests
LIDS = slice(36, 48)
EYES = np.array(scheme.EYES)
FACING = np.column_stack([scheme.UPPER_LIDS + scheme.UPPER_INNER_LIP, scheme.LOWER_LIDS + scheme.LOWER_INNER_LIP])
FACE_GROUPS = np.repeat([0, 1, 0, 2, 3, 2], [17, 10, 9, 12, 20, 2])  # outline and nose, brows, eyes, mouth
EYE_GROUPS = np.array([0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 2, 2])  # corners and lower lids, upper lids, pupils


Claim = Callable[[Alignment], bool]  # whether a face is this person's


class Track:
    """After `start` or a successful `follow`, the public attributes describe that frame."""

    def __init__(self, model: Model, alignment: Alignment, learns: bool) -> None:
        self._count, self._learns = model.points, learns
        constants = tuning.CALIBRATED if model.personal else tuning.FACE if learns else tuning.BARE
        self.face = Part(model, constants, learns, FACE_GROUPS[: self._count], alignment.points[: self._count])
        self.eyes: Part | None = None
        self.alignment, self.points, self.placement = alignment, alignment.points, alignment.placement
        self.fit: Fit | None = None
        self.keyframe, self.fit_seconds = True, 0.0
        self.reseeded = False  # the fit had gone astray, and this keyframe put it back
        self.found = True  # the detector found the face on this frame
        self.jumped = True  # the points do not continue from the frame before
        self.calm = True  # the face was fitted well until the last frame
        self.best_odds = alignment.face
        self._keyframes, self._taught = Keyframes(), False

    @property
    def confidence(self) -> float:
        """Falls with the aligner's doubt and expected error, and with the fit's residual."""
        error = math.hypot(self.alignment.error, RESIDUAL_ERROR * self.face.follower.residual if self.fit else 0)
        return math.exp(-((error / USELESS_ERROR) ** 2)) / (1 + math.exp(-self.alignment.face))

    def start(self, frame: np.ndarray, alignment: Alignment, settings: Settings) -> None:
        """Take up the face where the aligner has found it."""
        self.alignment, self.points, self.placement = alignment, alignment.points.copy(), alignment.placement
        self.keyframe, self.fit_seconds, self.fit, self.eyes = True, 0.0, None, None
        self.found = self.jumped = True
        self.best_odds = max(self.best_odds, alignment.face)
        self.face.jump_to(alignment.points[: self._count])
        self._taught = settings.algorithm != NETWORK
        if self._taught:
            fitter = self._prepare(settings)
            self._correct(frame, fitter, settings.keyframes)
            self._show()

    def follow(self, frame: np.ndarray, settings: Settings, claim: Claim, cut: bool) -> bool:
        """Go on to the next frame. False if the face is lost, or if another person's has taken its place."""
        self.reseeded = self.found = False
        if cut and (settings.algorithm == NETWORK or not settings.keyframes):
            return False
        if settings.algorithm == NETWORK or not self._taught:
            return self._align_only(frame, settings, claim)
        fitter, follower, before = self._prepare(settings), self.face.follower, self.face.follower.points
        started, usual = perf_counter(), follower.residual
        self.fit = self.face.fit(frame, fitter)
        unrest, sound = self.face.unrest, finding.in_view(frame, follower.placement)
        if self.eyes and sound:
            lids = follower.points[LIDS]
            self.eyes.fit(frame, fitter, mean_shift(before[LIDS], lids))
            unrest = max(unrest, self.eyes.unrest)
            if not mean_distance(lids, self.eyes.follower.points) < EYES_ASTRAY * follower.width:
                self.eyes.jump_to(scheme.with_pupils(follower.points)[EYES])
        self.fit_seconds = perf_counter() - started
        self.calm = usual < CALM
        sudden = self.fit.residual > (EMERGENCY / 2 if cut else max(EMERGENCY, SUDDEN * usual))
        emergency = not sound or sudden or self.fit.residual > DIRE
        self.keyframe, self.jumped = settings.keyframes and self._keyframes.due(unrest, emergency), emergency
        if self.keyframe and not self._take_keyframe(frame, fitter, sound, claim if sudden else None):
            return False
        if not (settings.keyframes or (sound and self.fit.residual < BARE_LOST)):
            return False
        self._show()
        return True

    def _align_only(self, frame: np.ndarray, settings: Settings, claim: Claim) -> bool:
        """The `network` algorithm, and the frame on which a fitter takes over from it."""
        started = perf_counter()
        if not (alignment := self._look(frame, self.placement, 0)):
            return False
        spent, moved = perf_counter() - started, mean_distance(alignment.points, self.points) / alignment.width
        if moved > LEAP and not claim(alignment):
            return False
        self.start(frame, alignment, settings)
        self.fit_seconds, self.found, self.jumped = self.fit_seconds or spent, False, False
        self.calm = moved < LEAP
        return True

    def _prepare(self, settings: Settings) -> Fitter:
        fitter, follower = FITTERS[settings.algorithm], self.face.follower
        follower.choose_scale(fitter, settings.downscale, settings.face_width)
        free = settings.keyframes and settings.downscale is None and settings.face_width is None
        if not free or follower.width < EYES_FROM * (0.9 if self.eyes else 1):
            self.eyes = None
        elif not self.eyes:
            self.eyes = Part(
                shipped_model("eyes"), tuning.EYES, True, EYE_GROUPS, scheme.with_pupils(follower.points)[EYES]
            )
        if self.eyes:
            self.eyes.follower.choose_scale(fitter, None, None)
        return fitter

    def _look(self, frame: np.ndarray, placement: np.ndarray, view: int) -> Alignment | None:
        alignment = finding.realign(frame, placement, view)
        if finding.is_face(frame, alignment):
            return alignment
        return finding.find_near(frame, self.placement, finding.KNOWN_FACE)

    def _take_keyframe(self, frame: np.ndarray, fitter: Fitter, sound: bool, claim: Claim | None) -> bool:
        fitted = placement_of(scheme.with_pupils(self.face.follower.points)) if sound else self.placement
        if not (alignment := self._look(frame, fitted, self.face.keyframes)):
            return False
        if claim and not claim(alignment):
            return False
        self.alignment, self.best_odds = alignment, max(self.best_odds, alignment.face)
        self._correct(frame, fitter, True)
        return True

    def _correct(self, frame: np.ndarray, fitter: Fitter, may_teach: bool) -> None:
        alignment, started = self.alignment, perf_counter()
        teach = self._learns and may_teach and alignment.covered < COVERED and alignment.face > TEACHING_ODDS
        error = alignment.error * alignment.width
        self.fit = self.face.correct(frame, fitter, alignment.points[: self._count], error, teach) or self.fit
        self.reseeded = self.face.reseeded
        if self.eyes:
            self.eyes.correct(frame, fitter, alignment.points.take(EYES, axis=0), error, teach)
        self.fit_seconds = self.fit_seconds or perf_counter() - started

    def _show(self) -> None:
        self.points, self.placement = scheme.with_pupils(self.face.show()).copy(), self.face.follower.placement
        if self.eyes:
            eyes = self.eyes.show()
            self.points[LIDS], self.points[scheme.IBUG_POINTS :] = eyes[:-2], eyes[-2:]
        uncross(self.points, FACING, self.placement)
