"""What an overlay shows of a face, as lines and dots in frame pixels, for any painter."""

from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tracker.analysis.pose import project
from tracker.core.head import shipped_head
from tracker.core.results import Face
from tracker.core.scheme import CONTOURS, IBUG_POINTS, POINTS
from tracker.model.file import shipped_model

Colour = tuple[int, int, int]  # RGB
# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
SKY, YELLOW, ORANGE, VERMILION = (86, 180, 233), (240, 228, 66), (230, 159, 0), (213, 94, 0)
GREEN, BLUE, PINK = (0, 158, 115), (0, 114, 178), (204, 121, 167)
WHITE, GREY = (255, 255, 255), (200, 200, 200)
PEOPLE = SKY, ORANGE, GREEN, PINK, YELLOW, VERMILION, (160, 140, 255), (150, 220, 120)  # black is legible on each
SEEN = 0.5  # the visibility under which a point is drawn as a grey ring, with no lines to it
NOSE_MM = np.array([0.0, -5.0, -40.0])
AXES_MM = NOSE_MM + 60.0 * np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, -1]])  # right, down, and ahead
GAZE_MM = 75.0  # the length of a gaze's arrow
BARBS = 0.16 * np.array([[[-0.87, 0.5], [-0.5, -0.87]], [[-0.87, -0.5], [0.5, -0.87]]])  # from an arrow's shaft
MASK_CENTRE, MASK_RADII = (0, -5, -10), (95, 100, 62)  # mm: the part of the dense head that is the face
DEFAULT_LAYERS = frozenset({"contours", "points", "pupils", "axes"})


class Mark(NamedTuple):
    colour: Colour
    weight: float  # a line's thickness or a dot's diameter, in units that the painter chooses
    lines: list[np.ndarray] | None = None  # polylines
    dots: np.ndarray | None = None
    hollow: bool = False  # the dots are rings
    net: np.ndarray | None = None  # (n, 2, 2): a great many faint lines


def colour_of(person: int) -> Colour:
    """For a face's id, wherever it is shown."""
    return PEOPLE[person % len(PEOPLE)]


def marks(face: Face, layers: frozenset[str] = DEFAULT_LAYERS) -> list[Mark]:
    """From the bottom layer up."""
    points, seen, own, drawn = face.points, face.visible > SEEN, colour_of(face.id), []
    if "dense" in layers:
        drawn.append(Mark(own, 0.5, net=_dense_net(face)))
    if "mesh" in layers:
        edges = _fitted_edges()
        drawn.append(Mark(GREY, 0.5, net=points[edges[seen[edges].all(axis=1)]]))
    if "contours" in layers:
        runs = (run for contour in CONTOURS.values() for shown, run in groupby(contour, seen.__getitem__) if shown)
        drawn.append(Mark(own, 1, lines=[points[list(run)] for run in runs]))
    if "axes" in layers:
        ends = project(face.pose, face.camera, AXES_MM)
        ends += points[30] - ends[0]
        drawn += [Mark(colour, 2, lines=[ends[[0, i]]]) for i, colour in enumerate((VERMILION, GREEN, BLUE), 1)]
    if "gaze" in layers:
        drawn.append(Mark(WHITE, 1, lines=_gaze_arrows(face)))
    for layer, colour, weight, part in (
        ("points", _paler(own), 3.5, slice(IBUG_POINTS)),
        ("pupils", YELLOW, 3.5, slice(IBUG_POINTS, None)),
    ):
        if layer in layers:
            drawn += [Mark(GREY, weight, dots=points[part][~seen[part]], hollow=True)] * (not seen[part].all())
            drawn += [Mark(colour, weight, dots=points[part][seen[part]])] * bool(seen[part].any())
    return drawn


def _paler(colour: Colour) -> Colour:
    red, green, blue = ((part + 2 * 255) // 3 for part in colour)
    return red, green, blue


def _gaze_arrows(face: Face) -> list[np.ndarray]:
    """From each pupil. One that looks into the lens has no length."""
    focal, centre, lines = np.array(face.camera[:2]), face.camera[2:], []
    for pupil, (x, y, z) in zip(face.points[IBUG_POINTS:], face.gaze, strict=True):
        shaft = ((x, y) * focal - z * (pupil - centre)) * GAZE_MM / face.pose.tz
        if np.isfinite(shaft).all():
            tip, (first, second) = pupil + shaft, BARBS @ shaft
            lines.append(np.array([pupil, tip, tip + first, tip, tip + second]))
    return lines


def _dense_net(face: Face) -> np.ndarray:
    """The edges of the face's triangles that are turned to the camera."""
    (triangles, edges, owners), vertices = _mask(), face.mesh().vertices
    seen = vertices[:, :2] / np.maximum(vertices[:, 2:], 1) * face.camera[:2] + face.camera[2:]
    (ax, ay), (bx, by) = (seen[triangles[:, 1:]] - seen[triangles[:, :1]]).transpose(1, 2, 0)
    return np.asarray(seen[edges[(ax * by < ay * bx)[owners]]])


def _edges(triangles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each edge once, and a triangle that it belongs to."""
    edges, first = np.unique(np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0, return_index=True)
    return edges, first // 3


@cache
def _fitted_edges() -> np.ndarray:
    triangles = shipped_model().mesh.triangles
    return _edges(triangles[(triangles < POINTS).all(axis=1)])[0]


@cache
def _mask() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    head = shipped_head()
    inside = np.linalg.norm((head.surface.mean - MASK_CENTRE) / MASK_RADII, axis=1) < 1
    inside[head.eyeballs.min() :] = False
    triangles = head.triangles[inside[head.triangles].all(axis=1)]
    return triangles, *_edges(triangles)
