"""Building an AAM from labelled images, in memory that does not grow with their number."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from tracker.errors import LabelError, ModelError
from tracker.model import file
from tracker.model.aam import Model
from tracker.model.geometry import align_shapes, fit_similarity, transform
from tracker.model.mesh import Canvas, Mesh
from tracker.model.pca import RunningPca
from tracker.sources.images import read_grey
from tracker.tracking.texture import texture_of
from tracker.training.dataset import Example

BATCH = 128  # textures held at a time
SPARE_RANK = 24  # extra components carried between batches, so that the kept ones are accurate
IMPUTING_ROUNDS, IMPUTING_NOISE = 4, 0.01  # the noise is of a placed point, in face widths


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


def train_model(examples: Sequence[Example], recipe: Recipe, advance: Callable[[], object] = lambda: None) -> Model:
    """`advance` is called once for each example."""
    for example in examples:
        seen = example.points[~np.isnan(example.points).any(axis=1)]
        if len(seen) < 3 or np.ptp(seen, axis=0).min() < 1:
            raise LabelError(f"{example.label}: {example.image.name} needs three visible points that span an area")
    shapes = complete(np.array([example.points for example in examples]))

    def pictures() -> Iterable[np.ndarray]:
        for example, shape in zip(examples, shapes, strict=True):
            picture = read_grey(example.image)
            if not ((shape >= 0) & (shape < picture.shape[::-1])).all(axis=1).mean() > 0.25:
                raise LabelError(f"{example.label}: the points lie outside {example.image.name}")
            yield picture
            advance()

    return build_model(shapes, pictures(), recipe)


def build_model(shapes: np.ndarray, pictures: Iterable[np.ndarray], recipe: Recipe) -> Model:
    """From (count, n, 2) shapes with no hidden points, and their grey pictures in the same order."""
    if len(shapes) < 2 or shapes.shape[1] > file.MAX_POINTS:
        raise LabelError(f"a model needs at least 2 labelled images, with at most {file.MAX_POINTS} points each")
    reference, aligned = align_shapes(shapes)
    if not np.abs(reference).max() < file.MAX_EXTENT - 1:
        raise LabelError("the mean shape is too narrow for its height; are the points in the same order in every file?")
    canvas = Canvas(Mesh.around(reference, recipe.ring), recipe.width)
    textures = (
        texture_of(picture, shape, canvas)[canvas.inside] for picture, shape in zip(pictures, shapes, strict=True)
    )
    appearance = _analyse((_normalised(texture) for texture in textures), recipe.appearance_modes)
    values = np.vstack([appearance.mean, appearance.modes(recipe.appearance_modes)[: file.MAX_MODES]])
    if len(values) * canvas.inside.size * 4 > 0.9 * file.MAX_BYTES:
        raise ModelError(f"the model would pass {file.MAX_BYTES // 2**20} MB; lower its width or its appearance modes")
    modes = _analyse(aligned.reshape(len(shapes), -1), recipe.shape_modes).modes(recipe.shape_modes)[: file.MAX_MODES]
    return Model(
        canvas.mesh, modes.reshape(-1, *reference.shape), recipe.width, canvas.spread(values.astype(np.float32))
    )


def _normalised(texture: np.ndarray) -> np.ndarray:
    return np.asarray((texture - texture.mean()) / (texture.std() + np.float32(1e-3)))


def _analyse(samples: Iterable[np.ndarray], wanted: float) -> RunningPca:
    analysis, remaining = RunningPca((file.MAX_MODES if wanted < 1 else int(wanted)) + SPARE_RANK), iter(samples)
    while batch := list(islice(remaining, BATCH)):
        analysis.add(np.array(batch))
    return analysis


def complete(shapes: np.ndarray) -> np.ndarray:
    """The shapes with each hidden (NaN) point put where the others make it likeliest."""
    seen = ~np.isnan(shapes).any(axis=2)
    if seen.all():
        return shapes
    if not seen.any(axis=0).all():
        raise LabelError(f"point {np.argmin(seen.any(axis=0)) + 1} is hidden in every image")
    shapes, partial = shapes.copy(), np.flatnonzero(~seen.all(axis=1))
    fullest = shapes[seen.sum(axis=1).argmax()]
    rough = np.nanmean([transform(_fit_seen(shape, fullest), shape) for shape in shapes], axis=0)
    for i in partial:
        shapes[i, ~seen[i]] = transform(_fit_seen(rough, shapes[i]), rough)[~seen[i]]
    for _ in range(IMPUTING_ROUNDS):
        reference, aligned = align_shapes(shapes)
        modes = _analyse(aligned.reshape(len(shapes), -1), 20).modes(20)
        for i in partial:
            known = modes[:, seen[i].repeat(2)]
            offsets = (aligned[i] - reference)[seen[i]].ravel()
            amounts = np.linalg.solve(known @ known.T + IMPUTING_NOISE**2 * np.eye(len(modes)), known @ offsets)
            likeliest = reference + (amounts @ modes).reshape(-1, 2)
            shapes[i, ~seen[i]] = transform(fit_similarity(reference, shapes[i]), likeliest)[~seen[i]]
    return shapes


def _fit_seen(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    both = ~np.isnan(source + target).any(axis=1)
    return fit_similarity(source[both], target[both])
