"""Points from the selected fitter on every frame, which the close-ups steer, and keyframes check and teach."""

import math
from time import perf_counter

import numpy as np

from tracker.appearance import tuning as fit_tuning
from tracker.appearance.inside import Inside
from tracker.appearance.region import Region, RegionState
from tracker.core import scheme
from tracker.core.observation import Alignment, Observation, Reading, Step
from tracker.detection.finder import in_view
from tracker.fitting.fitters import FITTERS
from tracker.model.aam import Model
from tracker.model.file import shipped_model
from tracker.model.geometry import compose, fit_similarity, invert, mean_distance, scale_of
from tracker.networks.aligner import LARGE_FROM
from tracker.networks.closeups import CloseUps, Reader
from tracker.networks.detail import Detail
from tracker.tracking import tuning
from tracker.tracking.keyframes import KeyframePolicy
from tracker.tracking.point_source import Checks
from tracker.tracking.steering import refined, steered
from tracker.tracking.views import FRONTAL, view_for

GROUPS = np.repeat([0, 1, 0, 2, 3, 2], [17, 10, 9, 12, 20, 2])  # outline and nose, brows, eyes, mouth


class AamSource:
    def __init__(self, model: Model, closeups: CloseUps, keyframes: bool) -> None:
        """`model` serves for a face seen from the front. Without `keyframes`, the fitter runs bare."""
        self._model, self._reader, self._policy = model, Reader(closeups), KeyframePolicy() if keyframes else None
        self._faces: dict[str, Region] = {}  # by view, each with what it has learned
        self._view = FRONTAL
        self._to_region = np.eye(2, 3)  # from the head's face units to those of the face's region
        self._least_residual = math.inf  # since the last keyframe
        self._covered = False  # on the last keyframe
        self._detail: Detail | None = None  # of a small face

    def start(self, step: Step, alignment: Alignment) -> Observation:
        self._turn_to(view_for(alignment.yaw), alignment.points)
        self._detail = None
        return self._correct(step, alignment, None)._replace(correction=None, restarted=True)

    def follow(self, step: Step, last: Observation, checks: Checks) -> Observation | None:
        region = self._prepared(step)
        started = perf_counter()
        face = region.fit(step)
        seconds, placement = perf_counter() - started, compose(face.placement, self._to_region)
        points = scheme.with_pupils(face.points)
        reading = self._reader.read(step.frame, points, placement)
        if self._policy:
            points = steered(points, reading, placement)
            region.steer(points[: len(face.points)])
        observation = _observed(step, face, points, placement, last.alignment, reading, seconds)
        residual, found = face.fit.residual, in_view(step.frame, placement)
        if not self._policy:
            return observation if found and residual < tuning.BARE_LOST_RESIDUAL and not step.cut else None
        self._least_residual = min(self._least_residual, residual)
        sudden = residual > (
            tuning.SUDDEN_RESIDUAL / 2 if step.cut else max(tuning.SUDDEN_RESIDUAL, tuning.SUDDEN_RISE * last.residual)
        )
        lost = residual > max(tuning.LOST_RESIDUAL, tuning.LOST_RISE * self._least_residual)
        blurred = last.alignment.face < tuning.BLURRED_ODDS
        self._gather_detail(step, observation, found and not (sudden or lost or step.cut))
        if not self._policy.due(step, face.novelty, sudden or lost or blurred or not found):
            return observation
        alignment = checks.align(observation.placement if found else last.placement, self._detail)
        if not alignment or not checks.same_person(alignment, sudden):
            return None
        if (view := view_for(alignment.yaw, self._view)) != self._view:
            self._turn_to(view, alignment.points)
        return self._correct(step, alignment, observation)

    def inside(self, render: bool) -> Inside | None:
        return self._faces[self._view].inside(render)

    def _gather_detail(self, step: Step, fitted: Observation, sound: bool) -> None:
        if sound and scale_of(fitted.placement) < LARGE_FROM:
            self._detail = self._detail or Detail(fitted.points, fitted.placement)
            self._detail.add(step.frame, fitted.points, fitted.placement, step.interval)
        else:
            self._detail = None

    def _turn_to(self, view: str, points: np.ndarray) -> None:
        if view not in self._faces:
            model = self._model if view == FRONTAL else shipped_model(view)
            constants = fit_tuning.for_face(model.personal, bool(self._policy), view == FRONTAL)
            self._faces[view] = Region(model, constants, bool(self._policy), GROUPS[: model.points])
        self._view = view
        self._faces[view].place(points[: self._faces[view].model.points])

    def _prepared(self, step: Step) -> Region:
        region, settings = self._faces[self._view], step.settings
        region.prepare(FITTERS[settings.algorithm], settings.downscale, settings.face_width)
        return region

    def _correct(self, step: Step, alignment: Alignment, fitted: Observation | None) -> Observation:
        """`fitted` is what this frame's fit gave, if it has had one."""
        if fitted and mean_distance(fitted.points, alignment.points) < tuning.READ_AGAIN * alignment.width:
            reading = fitted.reading
        else:
            reading = self._reader.read(step.frame, alignment.points, alignment.placement)
        region, started, target = self._prepared(step), perf_counter(), refined(alignment, reading)
        self._covered = alignment.covered >= (tuning.CLEAR_ODDS if self._covered else tuning.COVERED_ODDS)
        clear, count = not self._covered and alignment.face > tuning.TEACHING_ODDS, region.model.points
        face = region.correct(step, target[:count], alignment.error * alignment.width, alignment.visible[:count], clear)
        self._least_residual = face.fit.residual
        aligned = fit_similarity(region.model.mesh.reference, target[:count])
        self._to_region, correction = compose(invert(aligned), alignment.placement), np.zeros((scheme.POINTS, 2))
        correction[:count] = face.correction
        points, placement = np.concatenate([face.points, target[count:]]), compose(face.placement, self._to_region)
        if self._detail:
            self._detail.correct(points)
        seconds = fitted.seconds if fitted else perf_counter() - started
        observation = _observed(step, face, points, placement, alignment, reading, seconds)
        return observation._replace(correction=correction, keyframe=True, restarted=face.reseeded)


def _observed(
    step: Step, face: RegionState, points: np.ndarray, placement: np.ndarray, alignment: Alignment, reading: Reading,
    seconds: float,
) -> Observation:  # fmt: skip
    noise = np.empty(scheme.POINTS)
    noise.fill(face.noise)
    return Observation(
        points, placement, noise, None, alignment, reading, FITTERS[step.settings.algorithm].name,
        False, False, face.residual, face.fit.iterations, seconds,
    )  # fmt: skip
