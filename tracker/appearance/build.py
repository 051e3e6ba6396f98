"""Building an AAM from shapes and their pictures, in memory that does not grow with their number."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tracker.appearance.texture import texture_of
from tracker.core.errors import LabelError, ModelError
from tracker.model import file
from tracker.model.aam import Model
from tracker.model.geometry import align_shapes
from tracker.model.mesh import Canvas, Mesh
from tracker.model.pca import RunningPca

BATCH = 128  # textures held at a time
SPARE_RANK = 24  # extra components carried between batches, so that the kept ones are accurate


@dataclass(frozen=True)
class Recipe:
    """Mode counts below 1 are shares of the variance."""

    width: int = 64
    shape_modes: float = 28
    appearance_modes: float = 28
    ring: float = 0.16  # face widths from the outermost points to the mesh's edge

    def __post_init__(self) -> None:
        if not file.MIN_WIDTH <= self.width <= file.MAX_WIDTH:
            raise ModelError(f"the model width must be from {file.MIN_WIDTH} to {file.MAX_WIDTH}")
        for count in (self.shape_modes, self.appearance_modes):
            if not (0 < count < 1 or (1 <= count <= file.MAX_MODES and count == int(count))):
                raise ModelError(f"modes must be a count from 1 to {file.MAX_MODES} or a share below 1, not {count:g}")


def build_model(
    shapes: np.ndarray, pictures: Iterable[np.ndarray], recipe: Recipe, meshed: np.ndarray | None = None
) -> Model:
    """From (count, n, 2) shapes with no missing points, and their grey pictures in the same order.

    The mesh lies over the `meshed` points, or over all. The others only follow the shape modes.
    """
    if len(shapes) < 2 or shapes.shape[1] > file.MAX_POINTS:
        raise LabelError(f"a model needs at least 2 labelled images, with at most {file.MAX_POINTS} points each")
    reference, aligned = align_shapes(shapes)
    if not np.abs(reference).max() < file.MAX_EXTENT - 1:
        raise LabelError("the mean shape is too narrow for its height; are the points in the same order in every file?")
    canvas = Canvas(Mesh.around(reference, recipe.ring, meshed), recipe.width)
    textures = (
        texture_of(picture, shape, canvas)[canvas.inside] for picture, shape in zip(pictures, shapes, strict=True)
    )
    appearance = principal_components((_normalised(texture) for texture in textures), recipe.appearance_modes)
    values = np.vstack([appearance.mean, appearance.modes(recipe.appearance_modes)[: file.MAX_MODES]])
    if len(values) * canvas.inside.size * 4 > 0.9 * file.MAX_BYTES:
        raise ModelError(f"the model would pass {file.MAX_BYTES // 2**20} MB; lower its width or its appearance modes")
    modes = principal_components(aligned.reshape(len(shapes), -1), recipe.shape_modes).modes(recipe.shape_modes)[
        : file.MAX_MODES
    ]
    return Model(
        canvas.mesh, modes.reshape(-1, *reference.shape), recipe.width, canvas.spread(values.astype(np.float32))
    )


def _normalised(texture: np.ndarray) -> np.ndarray:
    return np.asarray((texture - texture.mean()) / (texture.std() + np.float32(1e-3)))


def principal_components(samples: Iterable[np.ndarray], wanted: float) -> RunningPca:
    analysis, remaining = RunningPca((file.MAX_MODES if wanted < 1 else int(wanted)) + SPARE_RANK), iter(samples)
    while batch := list(islice(remaining, BATCH)):
        analysis.add(np.array(batch))
    return analysis
