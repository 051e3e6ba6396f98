"""What the close-ups must read off each of the bank's pictures, and how far each such label is to be trusted."""

from collections.abc import Sequence

import cv2
import numpy as np
from scipy.stats import rankdata

from tracker.core.rotations import turned
from tracker.core.scheme import EXPRESSIONS, IDENTITY_MODES
from tracker.model.geometry import transform
from tracker.training.head.scan import GAZE, SIDES
from tracker.training.labels.photographs import Kind, Photograph
from tracker.training.synthesis.faces import Faces
from tracker.training.synthesis.pictures import SIDE, TO_PICTURE
from tracker.training.synthesis.render import GAZING

# The weight of a photograph's label, for the shapes that MediaPipe never moves, and for those that it hardly does.
BLIND, BLIND_WEIGHT = np.char.startswith(EXPRESSIONS, [["cheek"], ["noseSneer"], ["jawForward"]]).any(axis=0), 0.04
DIM = ["jawLeft", "jawRight", "mouthClose", "mouthFunnel", "mouthDimple", "mouthFrown", "mouthShrugUpper", "eyeWide"]
DIM_WEIGHT = 0.2
OPAQUE, CLEAR = 0.42, 0.7  # the eyes' brightness against the cheeks': dark glasses below, none above, unknown between
SIGHT_RISE = 0.075  # radians by which the line of sight is above the fitted eyeball's axis, as portraits show
AT_LENS = 0.13  # radians from the lens, within which a studio's sitter is taken to look into it
FITTED_GAZE = (0.4, 0.15)  # the weight, across and down, of a gaze that is only fitted to a photograph's points


class Targets:
    def __init__(self, faces: Faces, photographs: Sequence[Photograph]) -> None:
        """`photographs` are those that the first of the banks was made from."""
        labels, own = faces.labels, np.flatnonzero(faces.labels["kind"] < Kind.VARIED)
        rendered, original = labels["kind"] >= Kind.RENDERED, faces.originals
        measured = np.full((len(labels), len(EXPRESSIONS)), np.nan, np.float32)
        for number in np.flatnonzero(labels["kind"] == Kind.FAIRFACE):
            measured[number] = photographs[labels["source"][number]].expression
        amounts = labels["amounts"][:, IDENTITY_MODES:]
        # A render has its photograph's shapes, and whatever the head was made to add. A flat warp's are unknown.
        shapes = (measured[original] + amounts - amounts[original]).clip(0, 1)
        dim = np.char.startswith(EXPRESSIONS, np.c_[DIM]).any(axis=0)
        weights = np.where(rendered[:, None], 1, np.where(BLIND, BLIND_WEIGHT, np.where(dim, DIM_WEIGHT, 1)))
        self.shapes = np.nan_to_num(shapes)
        self.shape_weights = (weights * ~np.isnan(shapes) * (labels["kind"] != Kind.VARIED)[:, None]).astype(np.float32)
        brightness = np.ones(len(labels))
        brightness[own] = [_eye_brightness(faces.pictures[n], labels["shape"][n]) for n in own]
        self.unshaded = np.select([brightness < OPAQUE, brightness > CLEAR], [0, 1], np.nan)[original]
        sharpness = np.zeros(len(labels))
        sharpness[own] = (rankdata([_sharpness(faces.pictures[n]) for n in own]) - 0.5) / len(own)
        self.sharpness = sharpness[original]  # the share of the photographs that are less sharp
        self.gaze = np.array([sight_lines(float(one["yaw"]), float(one["tilt"]), one["amounts"]) for one in labels])
        at_lens = (labels["kind"] == Kind.STUDIO) & (np.linalg.norm(self.gaze.mean(axis=1), axis=1) < AT_LENS)
        self.gaze[at_lens] = 0
        drawn = rendered & (amounts != amounts[original])[:, GAZING].any(axis=1)  # its eyeballs are the head's own
        self.gaze_weights = np.where((drawn | at_lens)[:, None], 1, FITTED_GAZE)


_LOOKS = [[IDENTITY_MODES + EXPRESSIONS.index(name + side) for name in GAZE] for side in SIDES]
_TURNS = np.sin([(outward, down) for down, outward in GAZE.values()])


def sight_lines(yaw: float, tilt: float, amounts: np.ndarray) -> np.ndarray:
    """(2, 2): x and y of the right and the left eye's unit vector, for a head without roll on the camera's axis."""
    across = (amounts[_LOOKS] @ _TURNS) * ((-1, 1), (1, 1)) - (0, SIGHT_RISE)
    ahead = np.sqrt(np.maximum(1 - np.square(across).sum(axis=1), 0))
    return np.asarray(np.c_[across, -ahead] @ turned(yaw, tilt, 0.0)[:2].T)


def _sharpness(picture: np.ndarray) -> float:
    face = picture[SIDE // 4 : -SIDE // 4, SIDE // 3 : -SIDE // 3]
    return float(np.abs(cv2.Laplacian(face, cv2.CV_32F)).mean() / (face.std() + 2))


def _eye_brightness(picture: np.ndarray, shape: np.ndarray) -> float:
    """Of where the brighter lens would be, against the cheek below it."""
    picture, points, ratios = cv2.blur(picture, (3, 3)), transform(TO_PICTURE, shape.astype(float)), []

    def shades(start: int, end: int, along: Sequence[float], down: Sequence[int]) -> np.ndarray:
        line = points[start] + np.outer(along, points[end] - points[start])
        x, y = (line[:, None] + np.outer(down, (0, 1))).round().astype(int).clip(0, SIDE - 1).T
        return np.sort(picture[y, x].ravel()) + 3.0

    for corners, cheek in (((36, 39), (31, 2)), ((45, 42), (35, 14))):
        lens, skin = (
            shades(*corners, (0.1, 0.3, 0.5, 0.7, 0.9), (-1, 2, 5, 8)),
            shades(*cheek, (0.2, 0.35, 0.5), (0, 4)),
        )
        ratios.append(lens[3 * len(lens) // 4] / skin[len(skin) // 2])
    return float(max(ratios))
