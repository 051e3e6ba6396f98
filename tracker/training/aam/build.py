"""Training an AAM on a user's labelled images."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from tracker.appearance.build import Recipe, build_model, principal_components
from tracker.core.errors import LabelError
from tracker.model.aam import Model
from tracker.model.geometry import align_shapes, fit_similarity, transform
from tracker.sources.images import read_grey
from tracker.training.labels.dataset import Example

IMPUTING_ROUNDS, IMPUTING_NOISE = 4, 0.01  # the noise is of a placed point, in face widths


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
        modes = principal_components(aligned.reshape(len(shapes), -1), 20).modes(20)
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
