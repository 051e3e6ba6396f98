"""The close-ups: two tiny networks that read each eye with its brow, and the mouth, on every frame."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from tracker.core.files import MODELS
from tracker.core.following import followed
from tracker.core.jit import inner, kernel
from tracker.core.observation import Reading
from tracker.core.scheme import EXPRESSIONS, POINTS
from tracker.model.geometry import scale_of
from tracker.networks import parts
from tracker.networks.aligner import shipped_aligner
from tracker.networks.convolution import Layers, forward
from tracker.networks.file import load_network
from tracker.networks.parts import PARTS, Part, placed, standard_patch

UNCHANGED = 0.16  # the change of a patch, in units of its contrast, under which its last reading holds
SHUT_GAP = 0.022  # face widths between the lids
REOPENING_DOUBT = 1.8  # expected errors at which half of a shut eye's rise counts
LEAST_REOPENING = 0.3  # the share of that rise which always does
LEAST_WIDTHS = 18.5, 18.5, 11.0  # of a face in pixels, under which each part is not read
# A `Reading` of no part, after its points.
UNREAD = np.full(POINTS, np.inf), *np.zeros((2, 3)), np.full(3, np.inf), np.zeros(len(EXPRESSIONS)), np.zeros((2, 2))


class CloseUps(NamedTuple):
    eye: Layers
    mouth: Layers
    lean: np.ndarray  # the aligner's, so that both place a point alike


class Reader:
    """Reads one face from frame to frame. A patch that has not changed since it was last read is not read again."""

    def __init__(self, closeups: CloseUps) -> None:
        patches = np.full((len(PARTS), parts.MOUTH.size**2), 1e3, np.float32)
        outputs = np.zeros((len(PARTS), parts.MOUTH.outputs), np.float32)
        self._arrays = closeups.eye[:], closeups.mouth[:], closeups.lean, patches, outputs, np.full(2, np.inf)

    def read(self, frame: np.ndarray, points: np.ndarray, placement: np.ndarray) -> Reading:
        """Each part is sought where `points` have it."""
        reading = Reading(*map(np.ndarray.copy, (points, *UNREAD)))
        _read(frame, points, placement, *self._arrays, reading[:])
        return reading


@kernel
def _read(
    frame: np.ndarray, points: np.ndarray, placement: np.ndarray, eye: tuple, mouth: tuple, lean: np.ndarray,
    patches: np.ndarray, outputs: np.ndarray, eye_gaps: np.ndarray, fields: tuple,
) -> None:  # fmt: skip
    reading = Reading(*fields)
    for number in range(3):
        part, to_frame = PARTS[number], placed(PARTS[number], points, placement)
        if scale_of(to_frame) < LEAST_WIDTHS[number] or not _in_frame(frame, points, part):
            continue
        patch = standard_patch(frame, to_frame, part.size, part.span)
        if _change(patch.ravel(), patches[number]) > UNCHANGED:
            maps = patch.reshape(part.size, part.size, 1)
            _copy(forward(eye if number < 2 else mouth, maps).ravel(), outputs[number])
            _copy(patch.ravel(), patches[number])
        _decode(outputs[number], part, number, to_frame, lean, reading)
    for number in range(2):
        reading.gaps[number] = _reopened(eye_gaps[number], reading.gaps[number], reading.gap_errors[number])
        eye_gaps[number] = reading.gaps[number] if reading.seen[number] > parts.HIDDEN else np.inf


@inner
def _reopened(before: float, gap: float, error: float) -> float:
    """A shut eye opens only as far as that stands out from its error: a shut lid's crease can pass for an edge."""
    return followed(before, gap, REOPENING_DOUBT * error, LEAST_REOPENING) if before < min(SHUT_GAP, gap) else gap


@inner
def _change(now: np.ndarray, before: np.ndarray) -> float:
    """A mean of fourth powers, in which a pupil's small move counts for more than noise all over."""
    total = np.float32(0)
    for n in range(len(now)):
        square = (now[n] - before[n]) * (now[n] - before[n])
        total += square * square
    return float(total / len(now)) ** 0.25


@inner
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """An assignment to a slice would take seconds to compile."""
    for n in range(min(len(source), len(target))):
        target[n] = source[n]


@inner
def _in_frame(frame: np.ndarray, points: np.ndarray, part: Part) -> bool:
    inside = True
    for i in (part.upper[0], part.upper[-1], part.lower[0], part.lower[-1]):
        inside &= 0 <= points[i, 0] < frame.shape[1] and 0 <= points[i, 1] < len(frame)
    return inside


@inner
def _decode(
    outputs: np.ndarray, part: Part, number: int, patch: np.ndarray, lean: np.ndarray, reading: Reading
) -> None:
    seen = reading.seen[number] = 1 / (1 + math.exp(-outputs[parts.SEEN]))
    reading.gap_errors[number] = math.exp(outputs[parts.GAP_ERROR] + parts.USUAL_LOG_ERROR)
    for k, shape in enumerate(part.shapes):
        value = 1 / (1 + math.exp(-outputs[parts.SHAPES + k]))
        # Both eyes read the brows' middle, and each counts as far as it is seen.
        before = reading.seen[0] if number == 1 and shape == parts.RIGHT_EYE.shapes[k] else 0.0
        reading.shapes[shape] = (before * reading.shapes[shape] + seen * value) / (before + seen + 1e-30)
    for k, i in enumerate(part.points):
        at = parts.SHAPES + len(part.shapes) + 3 * k
        x = parts.POINT_SCALE * outputs[at] + part.flip * lean[i, 0]
        y = parts.POINT_SCALE * outputs[at + 1] + lean[i, 1]
        reading.errors[i] = math.exp(outputs[at + 2] + parts.USUAL_LOG_ERROR)
        for axis in range(2):
            reading.points[i, axis] = patch[axis, 0] * x + patch[axis, 1] * y + patch[axis, 2]
    reading.gaps[number] = parts.gap(part, reading.points, patch)
    across, down = outputs[parts.GAZE_X] * parts.GAZE_SCALE, outputs[parts.GAZE_Y] * parts.GAZE_SCALE
    for axis in range(2 if number < 2 else 0):
        reading.sight[number, axis] = (patch[axis, 0] * across + patch[axis, 1] * down) / scale_of(patch)


@cache
def shipped_closeups() -> CloseUps:
    eye, mouth = (load_network(MODELS / f"{name}.npz").stacks[0] for name in ("eye", "mouth"))
    return CloseUps(eye, mouth, shipped_aligner().lean)
