"""The shipped AAMs: one for each view of a turning head."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tracker.appearance.build import Recipe, build_model
from tracker.model.file import save_model
from tracker.tracking.views import FRONTAL, VIEWS, yaws_of
from tracker.training.synthesis.faces import Faces, FaceView
from tracker.training.synthesis.pictures import SIDE, TO_PICTURE

FACES, SIDE_FACES = 9000, 2500  # for the frontal model, and for each other view
SIDE_VIEW = Recipe(width=48, appearance_modes=12)
MAX_TILT = 0.65  # radians; steeper heads are rare, and would take most of the shape modes
MESHED_FROM = 0.6  # the mean visibility in a view from which a point is a part of its mesh


def build_generic_models(faces: Faces, folder: Path, share: float = 1.0) -> None:
    """From a `share` of the usual number of faces."""
    for view in VIEWS:
        drawn = list(_draw(faces, yaws_of(view), round(share * (FACES if view == FRONTAL else SIDE_FACES))))
        shapes, pictures = np.array([one.points for one in drawn]), [one.picture for one in drawn]
        if view == FRONTAL:
            save_model(build_model(shapes, pictures, Recipe()), folder / f"{view}.npz")
        else:
            meshed = np.flatnonzero(np.mean([one.visible for one in drawn], axis=0) > MESHED_FROM)
            save_model(build_model(shapes, pictures, SIDE_VIEW, meshed), folder / f"{view}.npz")


def _draw(faces: Faces, yaws: tuple[float, float], count: int) -> Iterator[FaceView]:
    random = np.random.default_rng(0)
    while count:
        number, mirrored = faces.draw(random), random.random() < 0.5
        label = faces.labels[number]
        if yaws[0] < label["yaw"] * (-1 if mirrored else 1) < yaws[1] and abs(label["tilt"]) < MAX_TILT:
            count -= 1
            yield faces.plain(number, TO_PICTURE, SIDE, mirrored)
