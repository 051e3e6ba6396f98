"""The Active Appearance Model: equations 1 and 2 of the paper."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracker.model.mesh import Canvas, Mesh


@dataclass(frozen=True, eq=False)
class Model:
    """Shapes are in face units. Every mode is scaled to one standard deviation of its training set."""

    mesh: Mesh
    shape_modes: np.ndarray  # (k, n, 2)
    width: int  # texels a face width
    textures: np.ndarray  # (1 + m, h, w) float32: the mean, then the modes; a face has contrast 1
    personal: bool = False  # made of one person's face, and so to be trusted above the aligner

    @property
    def points(self) -> int:
        return len(self.mesh.reference)

    @cached_property
    def canvas(self) -> Canvas:
        return Canvas(self.mesh, self.width)
