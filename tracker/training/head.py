"""Learning the sparse 3D morphable model from 2D points (Gao and Ogawara, section 3.1).

People photographed from several sides give the mean and the identity modes, by alternating between
each picture's weak-perspective camera and each person's solid shape. What those leave unexplained in
all the pictures gives the expression modes.
"""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from tracker.model.pca import RunningPca
from tracker.model.scheme import IBUG_POINTS, MIRROR
from tracker.tracking.pose import EXPRESSION, IDENTITY
from tracker.training.depth import rough_depth

EYE_CORNERS_MM = 90.0  # a typical adult's; it sets the scale of every translation
ROUNDS = 25
PULL = 0.25  # of a person's shape toward the mean, in pictures' worth
JAW = np.arange(IBUG_POINTS) < 17
WEIGHTS = np.where(JAW, 0.25, 1.0)  # the outline is not a fixed place on the skin
EXPRESSIVE = 2.0  # expression modes are widened by this, so that they and not the pose take up a grimace
LONDON_SMILING = 5  # views numbered above this show a smile
PAIRS = MIRROR[:IBUG_POINTS]


def sitting(label: Path) -> str | None:
    """Who a picture shows and with what expression, where its name tells."""
    if label.parent.name == "muct":
        return label.name[:4]
    if label.parent.name == "london" and (parts := re.fullmatch(r"(\d+)_(\d+)", label.stem)):
        return f"{parts[1]} {int(parts[2]) > LONDON_SMILING}"
    return None


def _cameras(solids: np.ndarray, flats: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rotations (count, 3, 3) that best show the solids as the flat shapes, and those at the solids' scale."""
    shares = WEIGHTS / WEIGHTS.sum()
    centres = (shares @ solids)[:, None]
    weighted, flats = (solids - centres) * shares[:, None], flats - (shares @ flats)[:, None]
    affine = np.linalg.solve(weighted.mT @ (solids - centres), weighted.mT @ flats).mT
    left, scales, right = np.linalg.svd(affine, full_matrices=False)
    rows = left @ right
    rotations = np.concatenate([rows, np.cross(rows[:, 0], rows[:, 1])[:, None]], axis=1)
    return rotations, flats / scales.mean(axis=1)[:, None, None] + centres @ rows.mT


def _turns(rotations: np.ndarray) -> np.ndarray:
    """(count, 2): how far each head is turned to one side, and to the other."""
    return np.c_[-rotations[:, 2, 0], rotations[:, 2, 0]].clip(0)


def _mirrored(solids: np.ndarray) -> np.ndarray:
    return solids[..., PAIRS, :] * (-1, 1, 1)


def _modes(samples: np.ndarray, count: int) -> np.ndarray:
    analysis = RunningPca(3 * IBUG_POINTS)
    for batch in np.array_split(np.concatenate([samples, _mirrored(samples)]), len(samples) // 100 + 1):
        analysis.add(batch.reshape(len(batch), -1))
    return analysis.modes(count).reshape(count, IBUG_POINTS, 3)


def _reconstruct(flats: np.ndarray, people: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, each person's solid, and the outline's slide."""
    solids, slide = np.tile(mean, (people.max() + 1, 1, 1)), np.zeros((2, IBUG_POINTS, 3))
    turns = np.zeros((len(flats), 2))
    for _ in range(ROUNDS):
        rotations, seen = _cameras(solids[people] + np.tensordot(turns, slide, 1), flats)
        rows, turns = rotations[:, :2], _turns(rotations)
        normal, lifted = np.tile(PULL * np.eye(3), (len(solids), 1, 1)), np.tile(PULL * mean, (len(solids), 1, 1))
        np.add.at(normal, people, rows.mT @ rows)
        np.add.at(lifted, people, seen @ rows - np.tensordot(turns, slide, 1) @ rows.mT @ rows)
        solids = lifted @ np.linalg.inv(normal)
        mean = (solids + _mirrored(solids)).mean(axis=0) / 2
        left_over = (seen - solids[people] @ rows.mT) @ rows
        slide = np.tensordot(np.linalg.pinv(turns), left_over, 1) * JAW[:, None]
        slide = (slide + _mirrored(slide[::-1])) / 2
    return mean, solids, slide


def learn_head(
    labels: list[Path], shapes: np.ndarray, reference: np.ndarray, grimaces: np.ndarray
) -> dict[str, np.ndarray]:
    """The arrays of `head.npz`. `grimaces` are synthetic changes of expression, in face units."""
    shapes, groups = shapes[:, :IBUG_POINTS], defaultdict(list)
    for index, label in enumerate(labels):
        groups[sitting(label)].append(index)
    sittings = [views for name, views in groups.items() if name and len(views) >= 3]
    people = np.concatenate([np.full(len(views), number) for number, views in enumerate(sittings)])
    mean, solids, slide = _reconstruct(
        shapes[np.concatenate(sittings)], people, np.c_[reference, rough_depth()][:IBUG_POINTS]
    )
    grimaces = np.pad(grimaces[:, :IBUG_POINTS], ((0, 0), (0, 0), (0, 1)))
    rotations, seen = _cameras(np.broadcast_to(mean, (len(shapes), *mean.shape)), shapes)
    rows = rotations[:, :2]
    changes = (seen - (mean + np.tensordot(_turns(rotations), slide, 1)) @ rows.mT) @ rows
    identity = _modes(solids - mean, IDENTITY)
    changes = _without(changes, identity)
    expression = _modes(np.concatenate([changes, grimaces]), EXPRESSION)
    noise = np.sqrt(np.square(_without(changes, expression)).sum(axis=2).mean(axis=0))
    pitch = np.median(np.arctan2(-rotations[:, 1, 2], rotations[:, 2, 2]))  # the usual photograph looks level
    level = np.array([[1, 0, 0], [0, np.cos(pitch), -np.sin(pitch)], [0, np.sin(pitch), np.cos(pitch)]])
    millimetres = EYE_CORNERS_MM / np.linalg.norm(mean[36] - mean[45])
    parts = {
        "mean": mean - mean.mean(axis=0),
        "identity": identity,
        "expression": EXPRESSIVE * expression,
        "slide": slide,
    }
    return {name: millimetres * part @ level.T for name, part in parts.items()} | {
        "noise": millimetres * (noise + noise[PAIRS])
    }


def _without(changes: np.ndarray, modes: np.ndarray) -> np.ndarray:
    """What the modes cannot explain, as seen from the front."""
    flat = modes[..., :2].reshape(len(modes), -1)
    amounts = changes[..., :2].reshape(len(changes), -1) @ np.linalg.pinv(flat)
    return np.pad(changes[..., :2] - np.tensordot(amounts, modes[..., :2], 1), ((0, 0), (0, 0), (0, 1)))
