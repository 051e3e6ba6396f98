"""The parts of a face that get a close-up, and how their patches are cut. Training and tracking share this code."""

from typing import NamedTuple

import numpy as np

from tracker.core import scheme
from tracker.core.jit import kernel
from tracker.core.scheme import EXPRESSIONS, MIRROR, MIRRORED_EXPRESSIONS
from tracker.networks.crop import CONTRAST_FLOOR, cut

POINT_SCALE = 0.1  # face widths that an output of 1 stands for
GAZE_SCALE = 0.5  # the part of a unit vector that an output of 1 stands for
USUAL_LOG_ERROR = -4.5  # of a point or a gap, in face widths: what an output of 0 stands for
HIDDEN = 0.5  # the chance of being seen, under which a part is not
# A network's first outputs. The blendshapes' log odds follow, then each point's x, y and log error.
SEEN, GAP_ERROR, GAZE_X, GAZE_Y, SHAPES = range(5)


class Part(NamedTuple):
    points: np.ndarray  # those that it places
    anchors: np.ndarray  # those on whose mean its patch is centred
    upper: np.ndarray  # those between which its gap is measured
    lower: np.ndarray
    shapes: np.ndarray  # the places in `EXPRESSIONS` of those that it measures
    size: int  # pixels a side
    span: float  # face widths a side
    drop: float  # face widths from the anchors down to the patch's middle
    flip: float = 1.0  # -1 mirrors the patch

    @property
    def outputs(self) -> int:
        return SHAPES + len(self.shapes) + 3 * len(self.points)


def _shapes(*starts: str, but: str) -> np.ndarray:
    return np.flatnonzero([name.startswith(starts) and not name.endswith(but) for name in EXPRESSIONS])


RIGHT_EYE = Part(
    np.array([*scheme.RIGHT_EYE, scheme.RIGHT_PUPIL, *range(17, 22)]), np.array([36, 39]),
    np.array(scheme.UPPER_LIDS[:2]), np.array(scheme.LOWER_LIDS[:2]), _shapes("brow", "eye", "cheekSquint", but="Left"),
    size=36, span=0.46, drop=-0.045,
)  # fmt: skip
# One network reads both eyes, the left in a mirror, so that it can favour neither.
LEFT_EYE = RIGHT_EYE._replace(
    points=MIRROR[RIGHT_EYE.points], anchors=MIRROR[RIGHT_EYE.anchors], upper=MIRROR[RIGHT_EYE.upper],
    lower=MIRROR[RIGHT_EYE.lower], shapes=np.array(MIRRORED_EXPRESSIONS)[RIGHT_EYE.shapes], flip=-1.0,
)  # fmt: skip
MOUTH = Part(
    np.arange(48, 68), np.array([48, 51, 54, 57]), np.array(scheme.UPPER_INNER_LIP), np.array(scheme.LOWER_INNER_LIP),
    _shapes("mouth", "jaw", "nose", "cheekPuff", but="neither"), size=48, span=0.72, drop=0.01,
)  # fmt: skip
PARTS = RIGHT_EYE, LEFT_EYE, MOUTH


@kernel
def placed(part: Part, points: np.ndarray, placement: np.ndarray) -> np.ndarray:
    """From face units about the patch's middle to frame pixels."""
    result = np.empty((2, 3))
    for axis in range(2):
        result[axis, 0], result[axis, 1] = part.flip * placement[axis, 0], placement[axis, 1]
        result[axis, 2] = part.drop * placement[axis, 1]
        for anchor in part.anchors:
            result[axis, 2] += points[anchor, axis] / len(part.anchors)
    return result


@kernel
def gap(part: Part, points: np.ndarray, placement: np.ndarray) -> float:
    """The mean distance down from its upper points to its lower ones, in face widths."""
    x, y, total = placement[0, 1], placement[1, 1], 0.0
    for upper, lower in zip(part.upper, part.lower):  # noqa: B905 (numba has no `strict`)
        total += x * (points[lower, 0] - points[upper, 0]) + y * (points[lower, 1] - points[upper, 1])
    return total / len(part.upper) / (x * x + y * y)


@kernel
def standard_patch(frame: np.ndarray, placement: np.ndarray, size: int, span: float) -> np.ndarray:
    """(size, size) float32, with the brightness and contrast taken out."""
    patch = cut(frame, placement, size, span)
    values = patch.ravel()
    mean = spread = np.float32(0)
    for n in range(len(values)):
        mean += values[n]
    mean /= np.float32(len(values))
    for n in range(len(values)):
        spread += abs(values[n] - mean)
    gain = np.float32(1 / (spread / len(values) + CONTRAST_FLOOR))
    for n in range(len(values)):
        values[n] = (values[n] - mean) * gain
    return patch
