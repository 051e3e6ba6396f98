"""The 3D head with a photograph's skin, turned, lit and animated. Its labels are exact."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from tracker.core.head import Head, slide_at
from tracker.core.rotations import turned
from tracker.core.scheme import EXPRESSIONS, IBUG_POINTS, LOWER_LIDS, UPPER_LIDS
from tracker.model.geometry import invert, transform
from tracker.outputs.raster import FAR, depths_of, normals_of, rasterise
from tracker.training.head.annotate import Annotation, projected
from tracker.training.head.scan import Scan
from tracker.training.synthesis.pictures import SIDE, TO_PICTURE, UNIT

CHEEKS = np.array(
    [[(2, 31), (29, 1), (41, 31)], [(14, 35), (29, 15), (46, 35)]]
)  # right, left: points astride bare skin
HIDDEN_BY = 5.0  # mm behind the surface, from which a vertex is not in the photograph
GRAZING, FACING = 0.12, 0.45  # cosines to the camera, between which the photograph's skin fades in
MIRRORED_SHARE = 0.35  # of a vertex's worth that the one opposite has: light and hair are not symmetric
IRIS, PUPIL = 5.9, 2.0  # radii in mm
GAZING = np.char.startswith(EXPRESSIONS, "eyeLook")
MOUTHING = np.array([not name.startswith(("eye", "brow")) for name in EXPRESSIONS])
SHUT_GAP = 0.8  # mm between the points of lids that have met
SHUT = 0.5  # of `eyeBlink`, from which a photograph does not show the eyeball


class Posture(NamedTuple):
    yaw: float
    tilt: float
    expression: np.ndarray
    distance: float  # from the camera, in mm


class Render(NamedTuple):
    picture: np.ndarray  # (SIDE, SIDE) float32, with the head at TO_PICTURE
    cover: np.ndarray  # float32: 1 on the head
    shape: np.ndarray  # (70, 2) in face units
    expression: np.ndarray


def in_picture(vertices: np.ndarray, yaw: float, tilt: float, *distance: float) -> np.ndarray:
    seen = projected(vertices, yaw, tilt, *distance)
    seen[:, :2] = seen[:, :2] * UNIT + (SIDE - 1) / 2
    return seen


class Sitter:
    """One photographed person as a solid head."""

    def __init__(self, scan: Scan, head: Head, picture: np.ndarray, known: np.ndarray, annotation: Annotation) -> None:
        """`picture` has the face at TO_PICTURE, and `known` is 1 where it shows the photograph."""
        self._scan, self._head, self._picture = scan, head, picture.astype(np.float32)
        self.expression = annotation.amounts[-len(EXPRESSIONS) :]
        left_over = annotation.left_over.astype(np.float32)
        self._vertices = (scan.solid.shaped(annotation.amounts) + scan.pulls @ left_over).astype(np.float32)
        self._normals = normals_of(self._vertices, scan.triangles)
        seen = in_picture(self._vertices, annotation.yaw, annotation.tilt)
        columns, rows = seen[:, :2].round().astype(int).clip(0, SIDE - 1).T
        depths = depths_of(seen, scan.triangles, SIDE)
        inside = cv2.erode(known * (depths < FAR), np.ones((3, 3)), borderValue=(0,))[rows, columns]
        facing = -self._normals @ turned(annotation.yaw, annotation.tilt, 0.0)[2]
        worth = inside * (seen[:, 2] < depths[rows, columns] + HIDDEN_BY) * np.interp(facing, (GRAZING, FACING), (0, 1))
        self._places, self._worth = seen[:, :2], worth.astype(np.float32)
        self._shades = self._picture[rows, columns]
        points = transform(TO_PICTURE, transform(invert(annotation.placement), annotation.points))
        x, y = points[CHEEKS[int(annotation.yaw > 0)]].mean(axis=1).round().astype(int).clip(0, SIDE - 1).T
        self._skin = float(np.median(self._picture[y, x]))

    def render(self, posture: Posture, random: Generator) -> Render:
        scan, expression = self._scan, self._with_lids_met(posture.expression)
        change = (expression - self.expression).astype(np.float32)
        vertices = self._vertices.copy()
        for index in np.flatnonzero(change):
            vertices += change[index] * scan.solid.modes[index - len(EXPRESSIONS)]
        landmarks = vertices[scan.landmarks] + slide_at(self._head.slide, posture.yaw)
        hair = self._hair(random)
        vertices += self._normals * (hair * random.uniform(0, 16) ** 1.1).astype(np.float32)[:, None]
        painted, own = self._painted(hair, change, random)
        for side in range(2):  # the upper lid and its lashes shade the eyeball
            ball, lid = scan.eyeball(side), landmarks[UPPER_LIDS[2 * side : 2 * side + 2], 1].mean()
            painted[ball] *= np.interp(
                vertices[ball, 1] - lid, (0, random.uniform(2, 7)), (random.uniform(0.2, 0.8), 1)
            )
        normals = normals_of(vertices, scan.triangles) @ turned(posture.yaw, posture.tilt, 0.0).T.astype(np.float32)
        lamp = random.normal((0, -0.4, -0.8), 0.55)
        lit = normals @ (lamp / np.linalg.norm(lamp)).astype(np.float32)
        mirrored = own[scan.mirror] * MIRRORED_SHARE * (1 - own)
        values = np.column_stack(
            [self._places, self._places[scan.mirror], own, mirrored, painted * (0.75 + 0.35 * lit),
             1 + random.uniform(0, 0.65) * (lit.clip(-0.2) - 0.6), hair]
        ).astype(np.float32)  # fmt: skip
        seen = in_picture(vertices, posture.yaw, posture.tilt, posture.distance)
        depths, (x, y, other_x, other_y, own, mirrored, painted, light, hair) = rasterise(
            seen, scan.triangles, values, SIDE
        )
        strands = cv2.resize(random.normal(0, 0.3, random.integers(8, 70, 2)).astype(np.float32), (SIDE, SIDE))
        painted *= 1 + strands * (0.15 + hair)
        rest = 0.3 * (1 - (own + mirrored) / MIRRORED_SHARE).clip(0)
        skin = own * cv2.remap(self._picture, x, y, cv2.INTER_LINEAR)
        skin += mirrored * cv2.remap(self._picture, other_x, other_y, cv2.INTER_LINEAR) + rest * painted
        shape = projected(landmarks, posture.yaw, posture.tilt, posture.distance)[:, :2]
        return Render(skin / (own + mirrored + rest) * light, (depths < FAR).astype(np.float32), shape, expression)

    def _with_lids_met(self, expression: np.ndarray) -> np.ndarray:
        """With each whole blink, or lids that would cross, set to just shut this person's eye."""
        expression, modes = expression.copy(), self._scan.solid.modes[-len(EXPRESSIONS) :]
        for side, upper, lower in (("Right", UPPER_LIDS[:2], LOWER_LIDS[:2]), ("Left", UPPER_LIDS[2:], LOWER_LIDS[2:])):
            blink, (upper, lower) = EXPRESSIONS.index(f"eyeBlink{side}"), self._scan.landmarks[[upper, lower]]
            rates = (modes[:, lower, 1] - modes[:, upper, 1]).mean(axis=1)
            gap = (self._vertices[lower, 1] - self._vertices[upper, 1]).mean() + rates @ (expression - self.expression)
            if gap < SHUT_GAP or expression[blink] == 1:
                expression[blink] += (SHUT_GAP - gap) / rates[blink]
        return expression

    def _hair(self, random: Generator) -> np.ndarray:
        """(v,): 1 on the scalp, and over the ears and neck if the hair is long."""
        x, y, z = self._scan.solid.mean.T
        hairline = np.interp(
            z, (10, 32, 50, 85, 125), np.array([-100, -75, -45, -45, 35]) + random.normal(0, (9, 9, 9, 5, 15))
        )
        if random.random() < 0.35:
            hairline = np.maximum(
                hairline, np.interp(z - random.uniform(35, 70), (0, 25), (-150, random.uniform(20, 170)))
            )
        skin = self._scan.within("face", "head_and_neck")
        ragged = 5 * np.sin(x / random.uniform(4, 15) + z / random.uniform(4, 15))
        return np.asarray(((hairline + ragged - y) / 14).clip(0, 1) * skin * (random.random() < 0.93), np.float32)

    def _painted(self, hair: np.ndarray, change: np.ndarray, random: Generator) -> tuple[np.ndarray, np.ndarray]:
        """Each vertex's shade where the photograph does not serve, and how well the photograph serves."""
        scan, skin, own = self._scan, self._skin, self._worth.copy()
        x, y, z = scan.solid.mean.T
        crown = own * (y < -105)
        hair_shade = float(crown @ self._shades / crown.sum()) if crown.sum() > 20 else 200 * random.random() ** 2.5
        painted = skin * random.uniform(0.8, 1) + hair * (hair_shade - skin)
        collar = (y + 0.4 * z > random.uniform(110, 170)) & (z > 10)
        painted[collar], own[collar] = random.uniform(10, 240), 0
        own *= 1 - hair * (z > 25) * random.random()
        own *= np.interp(z + 0.7 * (y - 40).clip(0), (45, 75), (1, random.random() ** 2))  # the fit is rough there
        mouth = scan.within("mouth_socket", "gums_and_tongue", "teeth")
        depth = np.exp(-(z[mouth] - z[mouth].min()) / random.uniform(15, 40))
        enamel = min(skin * random.uniform(1, 2), 255)
        painted[mouth] = depth * np.where(scan.within("teeth")[mouth], enamel, skin * random.uniform(0.25, 0.7))
        lips = np.hypot(x / 2.2, y - y[scan.landmarks[62]]) < 12
        painted[lips & ~mouth] = skin * random.uniform(0.4, 0.8)
        if change[MOUTHING].any():
            own[mouth] = 0
        blinks = self.expression[np.char.startswith(EXPRESSIONS, "eyeBlink")]
        iris, white = skin * random.uniform(0.1, 0.6), min(skin * random.uniform(0.8, 1.4) + 15, 255)
        for side in range(2):
            ball, pupil = scan.eyeball(side), scan.solid.mean[scan.landmarks[IBUG_POINTS + side]]
            radius = np.linalg.norm(scan.solid.mean[ball] - pupil, axis=1)
            shades = 0.4 * iris, iris, iris, white, 0.75 * white
            painted[ball] = np.interp(radius, (PUPIL, PUPIL + 1, IRIS - 0.4, IRIS + 0.7, 16), shades)
            if change[GAZING].any() or blinks.max() > SHUT:
                own[ball] = 0
        painted[scan.within("eye_socket_left", "eye_socket_right")] = 0.4 * skin
        return painted, own
