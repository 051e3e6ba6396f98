"""What an overlay shows of a face, as lines and dots in frame pixels, for any painter."""

from typing import NamedTuple

import numpy as np

from tracker.analysis.pose import project
from tracker.core.results import Face
from tracker.core.scheme import CONTOURS, IBUG_POINTS, POINTS
from tracker.core.settings import Camera
from tracker.model.file import shipped_model

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
SKY, YELLOW, ORANGE, VERMILION, GREEN, BLUE = (
    (86, 180, 233),
    (240, 228, 66),
    (230, 159, 0),
    (213, 94, 0),
    (0, 158, 115),
    (0, 114, 178),
)
NOSE_MM = np.array([0.0, -5.0, -40.0])
AXES_MM = NOSE_MM + 60.0 * np.array(
    [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, -1]]
)  # right, down, and where the face points
DEFAULT_LAYERS = frozenset({"contours", "points", "pupils", "axes"})


class Mark(NamedTuple):
    colour: tuple[int, int, int]  # RGB
    weight: float  # a line's thickness or a dot's diameter, in units that the painter chooses
    lines: list[np.ndarray] | None = None  # polylines
    dots: np.ndarray | None = None


def marks(face: Face, camera: Camera, layers: frozenset[str] = DEFAULT_LAYERS) -> list[Mark]:
    """From the bottom layer up."""
    points, drawn = face.points, []
    if "mesh" in layers:
        triangles = shipped_model().mesh.triangles
        drawn.append(
            Mark((200, 200, 200), 0.5, lines=list(points[triangles[(triangles < POINTS).all(axis=1)][:, [0, 1, 2, 0]]]))
        )
    if "contours" in layers:
        drawn.append(Mark(SKY, 1, lines=[points[contour] for contour in CONTOURS.values()]))
    if "axes" in layers:
        ends = project(face.pose, camera, AXES_MM)
        ends += points[30] - ends[0]
        drawn += [Mark(colour, 2, lines=[ends[[0, i]]]) for i, colour in enumerate((VERMILION, GREEN, BLUE), 1)]
    if "points" in layers:
        drawn.append(Mark(YELLOW, 3, dots=points[:IBUG_POINTS]))
    if "pupils" in layers:
        drawn.append(Mark(ORANGE, 4, dots=points[IBUG_POINTS:]))
    return drawn
