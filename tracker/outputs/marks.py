"""What an overlay shows of a face, as lines and dots in frame pixels, for any painter."""

from itertools import groupby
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
GREY = 200, 200, 200
SEEN = 0.5  # the visibility under which a point is drawn small and grey, with no lines to it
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
    points, seen, drawn = face.points, face.visible > SEEN, []
    if "mesh" in layers:
        triangles = shipped_model().mesh.triangles
        triangles = triangles[(triangles < POINTS).all(axis=1)]
        drawn.append(Mark(GREY, 0.5, lines=list(points[triangles[seen[triangles].all(axis=1)][:, [0, 1, 2, 0]]])))
    if "contours" in layers:
        runs = (run for contour in CONTOURS.values() for shown, run in groupby(contour, seen.__getitem__) if shown)
        drawn.append(Mark(SKY, 1, lines=[points[list(run)] for run in runs]))
    if "axes" in layers:
        ends = project(face.pose, camera, AXES_MM)
        ends += points[30] - ends[0]
        drawn += [Mark(colour, 2, lines=[ends[[0, i]]]) for i, colour in enumerate((VERMILION, GREEN, BLUE), 1)]
    for layer, colour, weight, part in (
        ("points", YELLOW, 3, slice(IBUG_POINTS)),
        ("pupils", ORANGE, 4, slice(IBUG_POINTS, None)),
    ):
        if layer in layers:
            drawn += [Mark(GREY, 1.5, dots=points[part][~seen[part]])] * (not seen[part].all())
            drawn += [Mark(colour, weight, dots=points[part][seen[part]])] * bool(seen[part].any())
    return drawn
