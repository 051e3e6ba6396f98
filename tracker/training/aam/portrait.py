"""A picture of a model: its mean face, and its first modes at ±2 standard deviations."""

from pathlib import Path

import cv2
import numpy as np

from tracker.appearance.inside import as_picture
from tracker.core.files import write_atomically
from tracker.model.aam import Model
from tracker.model.geometry import similarity, transform
from tracker.model.warp import warp_image

SIDE, MODES, REACH = 180, 4, 2.0
BACKGROUND = 235


def render(
    model: Model, vertices: np.ndarray, texture: np.ndarray, size: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """The texture drawn on a mesh at `vertices`, and which pixels it covers."""
    return warp_image(texture, model.canvas.vertices, vertices, model.mesh.triangles, size)


def _panel(model: Model, shape: np.ndarray, texture: np.ndarray, label: str) -> np.ndarray:
    scale = 0.4 * SIDE / np.abs(model.mesh.vertices(model.mesh.reference)).max()
    vertices = transform(similarity(scale, 0, SIDE / 2, SIDE / 2 + 6), model.mesh.vertices(shape))
    face, covered = render(model, vertices, texture, (SIDE, SIDE))
    panel = np.where(covered, as_picture(face), BACKGROUND).astype(np.uint8)
    return cv2.putText(panel, label, (6, 14), cv2.FONT_HERSHEY_SIMPLEX, 0.42, (0,), 1, cv2.LINE_AA)


def save_portrait(model: Model, path: Path) -> None:
    shape, texture, rows = model.mesh.reference, model.textures[0], []
    for sign in (-REACH, REACH):
        row = [_panel(model, shape, texture, "mean")]
        row += [
            _panel(model, shape + sign * m, texture, f"shape {i} {sign:+g} sd")
            for i, m in enumerate(model.shape_modes[:MODES], 1)
        ]
        row += [
            _panel(model, shape, texture + sign * m, f"appearance {i} {sign:+g} sd")
            for i, m in enumerate(model.textures[1 : MODES + 1], 1)
        ]
        rows.append(np.hstack(row))
    write_atomically(path, cv2.imencode(".png", np.vstack(rows))[1].tobytes())
