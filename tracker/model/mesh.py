"""The triangles over a mean shape, and the picture plane in which textures are kept."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tracker.core.jit import kernel
from tracker.model.geometry import similarity, transform
from tracker.model.warp import carry, located, remap, triangulate

RING_VERTICES = 20
PADDING = 2  # texels around the mesh, for interpolation and gradients


@dataclass(frozen=True, eq=False)
class Mesh:
    """The points, then a ring outside them that lets a fit see the face's outline. In face units."""

    reference: np.ndarray  # (n, 2): the mean shape, 1 wide
    anchors: np.ndarray  # (r,): the point that each ring vertex follows
    offsets: np.ndarray  # (r, 2): from that point to the ring vertex
    triangles: np.ndarray  # (t, 3) int32

    @classmethod
    def around(cls, reference: np.ndarray, margin: float, meshed: np.ndarray | None = None) -> Mesh:
        """Over the points with these numbers, or over all."""
        meshed = np.arange(len(reference)) if meshed is None else meshed
        angles = np.linspace(0, 2 * math.pi, 48, endpoint=False)
        swollen = (reference[meshed, None] + margin * np.c_[np.cos(angles), np.sin(angles)]).reshape(-1, 2)
        hull = cv2.convexHull(swollen.astype(np.float32))[:, 0]
        hull = np.vstack([hull, hull[:1]])
        along = np.r_[0, np.linalg.norm(np.diff(hull, axis=0), axis=1).cumsum()]
        stops = np.linspace(0, along[-1], RING_VERTICES, endpoint=False)
        ring = np.column_stack([np.interp(stops, along, hull[:, axis]) for axis in range(2)])
        anchors = meshed[np.linalg.norm(ring[:, None] - reference[meshed], axis=2).argmin(axis=1)]
        numbers = np.r_[meshed, len(reference) + np.arange(RING_VERTICES)].astype(np.int32)
        return cls(
            reference, anchors, ring - reference[anchors], numbers[triangulate(np.vstack([reference[meshed], ring]))]
        )

    def vertices(self, shape: np.ndarray) -> np.ndarray:
        """All vertices of a shape in face units."""
        return _ringed(shape, self.anchors, self.offsets)


@kernel
def _ringed(shape: np.ndarray, anchors: np.ndarray, offsets: np.ndarray) -> np.ndarray:
    count = len(shape)
    vertices = np.empty((count + len(anchors), 2))
    for axis in range(2):
        for i in range(count):
            vertices[i, axis] = shape[i, axis]
        for i in range(len(anchors)):
            vertices[count + i, axis] = shape[anchors[i], axis] + offsets[i, axis]
    return vertices


class Canvas:
    """The mean shape drawn `width` texels wide."""

    def __init__(self, mesh: Mesh, width: float) -> None:
        self.mesh, self.width = mesh, width
        vertices = mesh.vertices(mesh.reference)
        self.from_face, self.size = canvas_layout(vertices, width)
        self.vertices = transform(self.from_face, vertices).astype(np.float32)
        self.owner, self.weights = located(self.vertices, mesh.triangles, self.size)
        self.inside = self.owner >= 0
        # A texel outside repeats the nearest one inside, so that blurring brings in nothing foreign.
        _, labels = cv2.distanceTransformWithLabels(
            (~self.inside).astype(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
        )
        self._nearest = np.flatnonzero(self.inside)[labels.astype(int) - 1]
        self._filled = self.owner.ravel()[self._nearest], self.weights.reshape(-1, 2)[self._nearest]

    def sample(self, picture: np.ndarray, vertices: np.ndarray, enlarging: bool) -> np.ndarray:
        """The texture of a float32 picture on which the mesh lies at `vertices`."""
        places = carry(*self._filled, vertices, self.mesh.triangles)
        if enlarging:
            return cv2.remap(picture, places[0], places[1], cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
        return remap(picture, places)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Textures (..., h, w) from the values (..., texels) of the texels inside."""
        return values[..., np.searchsorted(np.flatnonzero(self.inside), self._nearest)]


def canvas_layout(vertices: np.ndarray, width: float) -> tuple[np.ndarray, tuple[int, int]]:
    """The map from face units to texels, and the texture's height and width."""
    columns, rows = np.ceil(np.ptp(vertices, axis=0) * width).astype(int) + 2 * PADDING + 1
    return similarity(width, 0, *(PADDING - vertices.min(axis=0) * width)), (int(rows), int(columns))
