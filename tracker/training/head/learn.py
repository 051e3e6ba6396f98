"""Learning the head's mean, identity modes and sliding outline from photographs, with the scan as the prior."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.linalg import orthogonal_procrustes

from tracker.core.head import YAW_KNOTS, Head, Solid
from tracker.core.rotations import turned
from tracker.core.scheme import EXPRESSIONS, IBUG_POINTS, IDENTITY_MODES, JAW, MIRROR, POINTS
from tracker.training.head.annotate import Annotation, Annotator
from tracker.training.head.remesh import remesh
from tracker.training.head.scan import Scan
from tracker.training.labels.photographs import Kind, Photograph

FLIP = np.array([-1, 1, 1], np.float32)
SAMPLE = 7_000  # photographs that are fitted in each round, besides the profiles; more change nothing
FIRST_NOISE, JAW_NOISE = 1.5, 3.5  # mm, of a point on a photograph before any has been fitted
LEAST_NOISE = 0.7  # mm
SCAN_SHARE = 0.5  # of the identities' covariance: photographs tell little of depth
OWN_SHARE = 0.7  # of what the scan's modes leave over, which is the person's shape and not the labels' noise
SMOOTHNESS = 300.0  # of the slide from one knot of yaw to the next, in photographs' worth
TRUSTED_TURN = 0.6  # radians of yaw, up to which the labelling models place the inner points without bias
HELD_PROFILE = 0.03  # radians; profiles are held at their usual pose, so that the slide learns their labellers' habits
DRIFT_ROUNDS = 3
MUZZLE = 30.0  # mm from the midline, within which the nose and lips are not a part of the outline


def learn_head(scan: Scan, photographs: Sequence[Photograph], like: Head | None = None) -> tuple[Head, Scan]:
    """Our head, and the scan with that head's mean and modes, for rendering.

    Its identity modes are turned to be `like` another head's, so that a network which knows those can learn on.
    """
    step = max(len(photographs) // SAMPLE, 1)
    chosen = [one for i, one in enumerate(photographs) if one.kind == Kind.PROFILE or i % step == 0]
    profiles = np.array([one.kind == Kind.PROFILE for one in chosen])
    identity, expressions = np.split(scan.solid.modes, [-len(EXPRESSIONS)])
    identity = _rigid_free(scan, (identity + identity[:, scan.mirror] * FLIP) / 2)
    scan = replace(scan, solid=Solid(scan.solid.mean, np.concatenate([identity, expressions])))
    slide, noise = _outline(scan), np.where(np.isin(range(POINTS), JAW), JAW_NOISE, FIRST_NOISE)

    def fitted() -> list[Annotation]:
        annotator = Annotator(landmarks_of(scan), slide, noise, HELD_PROFILE)
        return [annotator.annotate(one.points, one.expression) for one in chosen]

    frontal = [one for one, profile in zip(fitted(), profiles, strict=True) if not profile and abs(one.yaw) < 0.25]
    left_over = _symmetric(np.array([one.left_over for one in frontal]))
    usual = left_over.mean(axis=0)
    amounts = np.array([one.amounts[: len(identity)] for one in frontal])
    mean = scan.solid.mean + scan.pulls @ usual + np.tensordot(amounts.mean(axis=0), identity, 1)
    identity = _identity_modes(scan, identity, amounts - amounts.mean(axis=0), OWN_SHARE * (left_over - usual))
    if like:
        identity = _turned_like(identity, scan.landmarks, like.landmarks.modes[:IDENTITY_MODES])
    mean = ((mean + mean[scan.mirror] * FLIP) / 2).astype(np.float32)
    scan = replace(scan, solid=Solid(mean, np.concatenate([identity, expressions])))
    slide = _outline(scan)
    for _ in range(DRIFT_ROUNDS):
        slide = slide + _drift(fitted(), profiles)
    squares = np.array([np.square(one.left_over).sum(axis=1) for one in fitted()])[~profiles].mean(axis=0)
    noise = np.maximum(np.sqrt(squares + squares[MIRROR]), LEAST_NOISE)
    return Head(*remesh(scan), landmarks_of(scan), slide, noise), scan


def landmarks_of(scan: Scan) -> Solid:
    return Solid(scan.solid.mean[scan.landmarks].astype(float), scan.solid.modes[:, scan.landmarks])


def _symmetric(offsets: np.ndarray) -> np.ndarray:
    return np.asarray((offsets + offsets[..., MIRROR, :] * FLIP) / 2)


def _rigid_free(scan: Scan, modes: np.ndarray) -> np.ndarray:
    """Symmetric modes without their change of size, pitch and place, which one picture cannot tell from the pose."""
    mean, held = scan.solid.mean, scan.landmarks[:IBUG_POINTS]
    _, y, z = mean.T
    rigid = np.array([mean, np.c_[0 * y, -z, y], 0 * mean + (0, 1, 0), 0 * mean + (0, 0, 1)], np.float32)
    shares = modes[:, held].reshape(len(modes), -1) @ np.linalg.pinv(rigid[:, held].reshape(len(rigid), -1))
    return np.asarray(modes - np.tensordot(shares, rigid, 1))


def _identity_modes(scan: Scan, modes: np.ndarray, amounts: np.ndarray, left_over: np.ndarray) -> np.ndarray:
    """The principal components, at the landmarks, of the photographed people and of the scan's own."""
    count = len(amounts)
    amounts = np.vstack([amounts * ((1 - SCAN_SHARE) / count) ** 0.5, np.eye(len(modes)) * SCAN_SHARE**0.5])
    left_over = np.pad(left_over / count**0.5, ((0, len(modes)), (0, 0), (0, 0)))
    samples = (np.tensordot(amounts, modes[:, scan.landmarks], 1) + left_over).reshape(len(amounts), -1)
    mixes = np.linalg.svd(samples, full_matrices=False)[0][:, :IDENTITY_MODES].T
    learned = np.tensordot(mixes @ amounts, modes, 1) + scan.pulls @ np.tensordot(mixes, left_over, 1)
    return _rigid_free(scan, learned.astype(np.float32))


def _turned_like(modes: np.ndarray, landmarks: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Any orthogonal mix of the modes describes the same people."""
    turn = orthogonal_procrustes(modes[:, landmarks].reshape(len(modes), -1).T, wanted.reshape(len(modes), -1).T)[0]
    return np.tensordot(turn.T, modes, 1).astype(np.float32)


def _outline(scan: Scan) -> np.ndarray:
    """The slide by which each point of the far jaw stays on the cheek's outline, at its own height."""
    skin, slide = scan.solid.mean[scan.within("face")], np.zeros((len(YAW_KNOTS), POINTS, 3))
    for point in JAW[: len(JAW) // 2]:
        start = scan.solid.mean[scan.landmarks[point]]
        level = (np.abs(skin[:, 1] - start[1]) < 3) & (skin[:, 2] <= start[2]) & (skin[:, 0] > start[0] - 2)
        path = skin[level & (skin[:, 0] < -min(MUZZLE * (2 if point < 2 else 1), -0.4 * start[0], 50))]
        for knot in np.flatnonzero(YAW_KNOTS >= 0):
            outward = -path @ turned(min(YAW_KNOTS[knot], 1.3), 0.0, 0.0)[0]
            shares = np.exp((outward - outward.max()) / 0.5)
            slide[knot, point] = shares @ path / shares.sum()
        slide[YAW_KNOTS >= 0, point] -= slide[YAW_KNOTS == 0, point]
    return np.asarray(slide + slide[::-1, MIRROR] * FLIP)


def _drift(annotations: list[Annotation], profiles: np.ndarray) -> np.ndarray:
    """The further slide that labellers give the points as a head turns."""
    yaws, knots = np.array([one.yaw for one in annotations]), len(YAW_KNOTS)
    left_over = np.array([one.left_over for one in annotations])
    shares = np.maximum(1 - np.abs(yaws[:, None] - YAW_KNOTS) / np.diff(YAW_KNOTS)[0], 0)
    differences, drift = np.diff(np.eye(knots), axis=0), np.zeros((knots, POINTS, 3))
    for point in range(POINTS):
        used = profiles | (np.abs(yaws) < TRUSTED_TURN) | (point in JAW)
        normal = shares[used].T @ shares[used] + SMOOTHNESS * differences.T @ differences + 1e-3 * np.eye(knots)
        drift[:, point] = np.linalg.solve(normal, shares[used].T @ left_over[used, point])
    return np.asarray((drift + drift[::-1, MIRROR] * FLIP) / 2)
