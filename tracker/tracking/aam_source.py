"""Points from the selected fitter on every frame, which keyframes check, correct and teach."""

import math
from time import perf_counter

import numpy as np

from tracker.appearance import tuning as fit_tuning
from tracker.appearance.inside import Inside
from tracker.appearance.region import Region, RegionState
from tracker.core import scheme
from tracker.core.observation import Alignment, Observation, Step
from tracker.detection.finder import in_view
from tracker.fitting.fitters import FITTERS
from tracker.model.aam import Model
from tracker.model.file import shipped_model
from tracker.model.geometry import compose, fit_similarity, invert, mean_distance, mean_shift, scale_of
from tracker.tracking import tuning
from tracker.tracking.keyframes import KeyframePolicy
from tracker.tracking.point_source import Checks
from tracker.tracking.views import FRONTAL, view_for

LIDS = slice(36, 48)
EYES = np.array(scheme.EYES)
EVERY_POINT = np.ones(scheme.POINTS)
FACE_GROUPS = np.repeat([0, 1, 0, 2, 3, 2], [17, 10, 9, 12, 20, 2])  # outline and nose, brows, eyes, mouth
EYE_GROUPS = np.array([0, 1, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0, 2, 2])  # corners and lower lids, upper lids, pupils


class AamSource:
    def __init__(self, model: Model, keyframes: bool) -> None:
        """`model` serves for a face seen from the front. Without `keyframes`, the fitter runs bare."""
        self._model, self._policy = model, KeyframePolicy() if keyframes else None
        self._faces: dict[str, Region] = {}  # by view, each with what it has learned
        self._view = FRONTAL
        self._eyes: Region | None = None
        self._to_region = np.eye(2, 3)  # from the head's face units to those of the face's region
        self._least_residual = math.inf  # since the last keyframe
        self._covered = False  # on the last keyframe
        self._lids: np.ndarray  # as the face's own fit last had them

    def start(self, step: Step, alignment: Alignment) -> Observation:
        self._turn_to(view_for(alignment.yaw), alignment.points)
        return self._correct(step, alignment, 0.0)._replace(correction=None, restarted=True)

    def follow(self, step: Step, last: Observation, checks: Checks) -> Observation | None:
        self._prepare(step, last.points, last.placement)
        started = perf_counter()
        face, eyes = self._fit(step)
        observation = self._observe(step, face, eyes, last.alignment, perf_counter() - started)
        residual, found = face.fit.residual, in_view(step.frame, observation.placement)
        if not self._policy:
            return observation if found and residual < tuning.BARE_LOST_RESIDUAL and not step.cut else None
        self._least_residual = min(self._least_residual, residual)
        sudden = residual > (
            tuning.SUDDEN_RESIDUAL / 2 if step.cut else max(tuning.SUDDEN_RESIDUAL, tuning.SUDDEN_RISE * last.residual)
        )
        lost = residual > max(tuning.LOST_RESIDUAL, tuning.LOST_RISE * self._least_residual)
        novelty = max(face.novelty, eyes.novelty if eyes else 0)
        if not self._policy.due(step.interval, novelty, sudden or lost or not found):
            return observation
        alignment = checks.align(observation.placement if found else last.placement)
        if not alignment or not checks.same_person(alignment, sudden):
            return None
        if (view := view_for(alignment.yaw, self._view)) != self._view:
            self._turn_to(view, alignment.points)
        return self._correct(step, alignment, observation.seconds)

    def inside(self, render: bool) -> Inside | None:
        return self._faces[self._view].inside(render)

    def _turn_to(self, view: str, points: np.ndarray) -> None:
        if view not in self._faces:
            model = self._model if view == FRONTAL else shipped_model(view)
            constants = fit_tuning.for_face(model.personal, bool(self._policy), view == FRONTAL)
            self._faces[view] = Region(model, constants, bool(self._policy), FACE_GROUPS[: model.points])
        self._view, self._eyes = view, None
        self._faces[view].place(points[: self._faces[view].model.points])

    def _prepare(self, step: Step, points: np.ndarray, placement: np.ndarray) -> None:
        """Choose each region's scale, and whether the eyes get a pass of their own."""
        settings, fitter = step.settings, FITTERS[step.settings.algorithm]
        self._faces[self._view].prepare(fitter, settings.downscale, settings.face_width)
        free = self._policy and self._view == FRONTAL and settings.downscale is None and settings.face_width is None
        if not free or scale_of(placement) < tuning.EYES_FROM * (0.9 if self._eyes else 1):
            self._eyes = None
            return
        if not self._eyes:
            self._eyes = Region(shipped_model("eyes"), fit_tuning.EYES, True, EYE_GROUPS)
            self._eyes.place(points[EYES])
        self._eyes.prepare(fitter)

    def _fit(self, step: Step) -> tuple[RegionState, RegionState | None]:
        before, face = self._lids, self._faces[self._view].fit(step)
        if not (self._eyes and in_view(step.frame, face.placement)):
            return face, None
        eyes = self._eyes.fit(step, mean_shift(before, face.points[LIDS]))
        if mean_distance(face.points[LIDS], eyes.points) < tuning.EYES_ASTRAY * scale_of(face.placement):
            return face, eyes
        self._eyes.place(points := scheme.with_pupils(face.points)[EYES])
        return face, eyes._replace(points=points)

    def _correct(self, step: Step, alignment: Alignment, seconds: float) -> Observation:
        """`seconds` were spent on fitting this frame already; if none, those of the keyframe's own fit count."""
        self._prepare(step, alignment.points, alignment.placement)
        started, region, error, eyes = perf_counter(), self._faces[self._view], alignment.error * alignment.width, None
        self._covered = alignment.covered >= (tuning.CLEAR_ODDS if self._covered else tuning.COVERED_ODDS)
        clear, count = not self._covered and alignment.face > tuning.TEACHING_ODDS, region.model.points
        face = region.correct(step, alignment.points[:count], error, alignment.visible[:count], clear)
        if self._eyes:
            eyes = self._eyes.correct(step, alignment.points[EYES], error, alignment.visible[EYES], clear)
        aligned = fit_similarity(region.model.mesh.reference, alignment.points[:count])
        self._least_residual = face.fit.residual
        self._to_region = compose(invert(aligned), alignment.placement)
        correction = np.zeros((scheme.POINTS, 2))
        for state, points in ((face, slice(count)), (eyes, EYES)):
            if state and state.correction is not None:
                correction[points] = state.correction
        observation = self._observe(step, face, eyes, alignment, seconds or perf_counter() - started)
        return observation._replace(correction=correction, keyframe=True, restarted=face.reseeded)

    def _observe(
        self, step: Step, face: RegionState, eyes: RegionState | None, alignment: Alignment, seconds: float
    ) -> Observation:
        points, noise = scheme.with_pupils(face.points), face.noise * EVERY_POINT
        if eyes:
            points = points.copy()
            points[EYES], noise[EYES] = eyes.points, eyes.noise
        self._lids = face.points[LIDS]
        return Observation(
            points, compose(face.placement, self._to_region), noise, None, alignment,
            FITTERS[step.settings.algorithm].name, False, False, face.residual, face.fit.iterations, seconds,
        )  # fmt: skip
