"""A face's dense head as a shaded picture, drawn without OpenGL."""

from functools import cache

import cv2
import numpy as np

from tracker.core.head import Solid, shipped_head
from tracker.core.results import Face
from tracker.core.rotations import toward
from tracker.core.scheme import CONTOURS, IBUG_POINTS
from tracker.outputs.marks import Colour, colour_of
from tracker.outputs.raster import depths_of, normals_of, rasterise

PIVOT, SPAN = np.array([0.0, -22.0, 62.0]), 290.0  # mm: the middle of the picture in the head's axes, and its side
LAMP = np.array([-0.38, -0.42, -0.82], np.float32)
# Each vertex has a place on one scale of materials, and its pixels look their colour up by that and by their light.
CLEAR, SKIN, BROW, PUPIL, WHITE = 0, 24, 48, 56, 88
LIGHTS = 64
EYE_MM = 10.0  # from the pupil, to where its white is at WHITE
NECK = (88.0, 118.0)  # mm below the face's centre, between which the neck fades out
TEST_SIDE, HIDDEN_BY = 72, 8.0  # pixels of the depth buffer in which points are tested; mm behind all beside them


def bust(face: Face, side: int, mirror: bool = False) -> np.ndarray:
    """(side, side, 4) premultiplied BGRA: the head as its camera sees it, but in the middle and at one size."""
    triangles, placed = shipped_head().triangles, _placed(shipped_head().surface, face, side)
    light = (normals_of(placed, triangles) @ LAMP + 1) * np.float32((LIGHTS - 1) / 2)
    _, (lights, materials) = rasterise(placed, triangles, np.column_stack([light, _materials()]), side)
    picture = cv2.remap(_palette(colour_of(face.id)), lights, materials, cv2.INTER_NEAREST)
    return cv2.GaussianBlur(cv2.flip(picture, 1) if mirror else picture, (3, 3), 0.6)


def unhidden(face: Face) -> np.ndarray:
    """(70,): 0 for each point that the head itself hides at this pose, and 1 for the rest."""
    head = shipped_head()
    surface, points = (_placed(solid, face, TEST_SIDE) for solid in (head.surface, head.landmarks))
    farthest = cv2.dilate(depths_of(surface, head.triangles, TEST_SIDE), np.ones((3, 3)))
    columns, rows = points[:, :2].round().astype(int).clip(0, TEST_SIDE - 1).T
    return np.asarray(points[:, 2] - farthest[rows, columns] < HIDDEN_BY * TEST_SIDE / SPAN, float)


def warm_up_drawing() -> None:
    """Load or compile the kernels, so that the first head does not stall whoever draws it."""
    head, vertices = shipped_head(), shipped_head().surface.mean.astype(np.float32)
    toward(0.0, 0.0, 1.0)
    rasterise(vertices, head.triangles, normals_of(vertices, head.triangles), 1)
    _materials()


def _placed(solid: Solid, face: Face, side: int) -> np.ndarray:
    """In the picture's pixels, seen along the line of sight."""
    turn = face.pose.matrix.T @ toward(*map(float, face.pose[:3])) * (side / SPAN)
    shape = solid.shaped(face.amounts)
    return np.asarray((shape - PIVOT) @ turn + side / 2, np.float32)


@cache
def _materials() -> np.ndarray:
    head = shipped_head()
    vertices, points = head.surface.mean, head.landmarks.mean
    materials = np.interp(vertices[:, 1] + 0.25 * (vertices[:, 2] - 20).clip(0), NECK, (SKIN, CLEAR))
    brows = np.vstack([np.linspace(points[i], points[i + 1]) for i in (17, 18, 19, 20, 22, 23, 24, 25)])
    from_brows = np.linalg.norm(vertices[:, None] - brows, axis=2).min(axis=1)
    lips = points[CONTOURS["outer lips"], :2].astype(np.float32)
    in_lips = np.array([cv2.pointPolygonTest(lips, (x, y), True) for x, y in vertices[:, :2].tolist()])
    darkness = np.interp(from_brows, (2, 6), (1, 0)) + np.interp(in_lips, (-1.5, 1), (0, 0.5)) * (vertices[:, 2] < 10)
    materials += (BROW - SKIN) * darkness
    for pupil, ball in zip(points[IBUG_POINTS:], (slice(*ends) for ends in head.eyeballs), strict=True):
        materials[ball] = np.interp(np.linalg.norm(vertices[ball] - pupil, axis=1), (0, EYE_MM), (PUPIL, WHITE))
    return materials.astype(np.float32)


@cache
def _palette(colour: Colour) -> np.ndarray:
    """(materials, lights, 4). The skin is a pale clay of the person's colour."""
    own = np.array(colour[::-1], float)
    clay, (pupil, iris) = 0.35 * own + 0.65 * 250, PUPIL + (WHITE - PUPIL) * np.array([2.2, 5.8]) / EYE_MM
    stops = {
        CLEAR: (0, 0, 0, 0), SKIN: (*clay, 255), BROW: (*0.4 * own, 255), PUPIL: (0, 0, 0, 255), pupil: (0, 0, 0, 255),
        pupil + 1: (*0.5 * own, 255), iris - 1: (*0.3 * own, 255), iris + 1: (255, 255, 255, 255),
    }  # fmt: skip
    shades = np.array(
        [np.interp(range(WHITE + 2), list(stops), channel) for channel in np.transpose([*stops.values()])]
    )
    light = np.interp(np.linspace(-1, 1, LIGHTS), (-0.6, 0, 0.5, 1), (0.12, 0.36, 0.66, 1))
    return (shades.T[:, None] * np.c_[light, light, light, np.ones(LIGHTS)]).round().astype(np.uint8)
