"""The blendshapes and the eyes' sight, from the close-ups and the points: steadied, and absent where not legible."""

import math

import numpy as np

from tracker.analysis.events import SHUT
from tracker.core.following import followed
from tracker.core.jit import inner
from tracker.core.observation import Reading
from tracker.core.scheme import EXPRESSIONS
from tracker.networks.parts import PARTS
from tracker.networks.regressor import regressed

# The shapes that the points show well. The regressor reads the others far too low, and a blink is the close-up's.
IN_POINTS = [
    "brow", "eyeLookIn", "eyeLookOut", "eyeSquint", "jawOpen", "mouthLeft", "mouthLowerDown", "mouthPress",
    "mouthPucker", "mouthRight", "mouthRollLower", "mouthShrug", "mouthSmile", "mouthStretch", "mouthUpperUp",
]  # fmt: skip
REGRESSED = 0.5 * np.char.startswith(EXPRESSIONS, np.c_[IN_POINTS]).any(axis=0)  # the regressor's share in each
TURNED = math.radians(50), math.radians(75)  # yaws between which that falls to none, as points come to be hidden
ASTRAY = 0.04  # face widths from a part's points to the close-up's, at which it halves: a bare fitter is not steered
NOISE = 4.0, 4.0, 2.0  # of each part's shapes, for a face width of its gap's expected error
SIGHT_NOISE = 5.0  # of a gaze's unit vector, likewise
SETTLING_TIME = 0.08  # seconds in which a value closes all but 1/e of a gap that is smaller than its noise
# Shapes that mostly move together, and the difference under which the most part of one between them is noise.
TOGETHER = np.vectorize(EXPRESSIONS.index)(
    [("eyeLookInLeft", "eyeLookOutRight"), ("eyeLookOutLeft", "eyeLookInRight")]
    + [(f"{name}Left", f"{name}Right") for name in ("browDown", "browOuterUp", "eyeLookDown", "eyeLookUp")]
)
APART, SIGHT_APART = 0.3, 0.35  # the second is of the two eyes' unit vectors
LEAST_APART = 0.3  # the share of a difference that is always kept
# What the labels give a calm face that looks ahead, which is taken off.
RESTING = 0.3 * np.char.startswith(EXPRESSIONS, "eyeSquint") + 0.15 * np.char.startswith(EXPRESSIONS, "eyeLookDown")
BLINKS = EXPRESSIONS.index("eyeBlinkRight"), EXPRESSIONS.index("eyeBlinkLeft")
BLINK_RANGE = 0.08, 0.68  # what the labels give an open eye and a shut one


def memory() -> tuple[np.ndarray, np.ndarray]:
    """The steadied shapes and sight."""
    return np.full(len(EXPRESSIONS), np.nan), np.full((2, 2), np.nan)


@inner
def from_points(
    points: np.ndarray, width: float, reading: Reading, yaw: float, regressor: tuple
) -> tuple[np.ndarray, np.ndarray]:
    """The regressor's log odds of each shape, and its share in that shape's value."""
    shares, facing = np.zeros(len(REGRESSED)), min(max((TURNED[1] - abs(yaw)) / (TURNED[1] - TURNED[0]), 0.0), 1.0)
    for number in range(3):
        part, squares = PARTS[number], 0.0
        for i in part.points:
            squares += (points[i, 0] - reading.points[i, 0]) ** 2 + (points[i, 1] - reading.points[i, 1]) ** 2
        for i in part.shapes:
            shares[i] = REGRESSED[i] * facing / (1 + (squares / len(part.points) / (ASTRAY * width) ** 2) ** 2)
    return regressed(regressor, points), shares


@inner
def expression_of(
    reading: Reading, odds: np.ndarray, shares: np.ndarray, openness: tuple[float, float, float], interval: float,
    memory: tuple, result: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Fills `result` with the shapes to report, and returns the eyes' `sight`. An illegible part's openness is NaN."""
    shapes, sight, errors, (steady, steady_sight) = reading.shapes, reading.sight, reading.gap_errors, memory
    together, least_gain = np.empty((2, 2)), 1 - math.exp(-interval / SETTLING_TIME)
    result.fill(np.nan)
    for part in range(3):
        if openness[part] >= 0:
            for i in PARTS[part].shapes:
                result[i] = followed(steady[i], shapes[i], NOISE[part] * errors[part], least_gain)
    for i in range(len(result)):
        steady[i] = result[i]  # the points have been steadied already
        blended = result[i] + shares[i] * (1 / (1 + math.exp(-odds[i])) - result[i])
        result[i] = (blended - RESTING[i]) / (1 - RESTING[i])
    for pair in range(len(TOGETHER)):
        _draw_together(result, TOGETHER[pair, 0], TOGETHER[pair, 1], APART)
    for eye in range(2):
        read = (result[BLINKS[eye]] - BLINK_RANGE[0]) / (BLINK_RANGE[1] - BLINK_RANGE[0])
        result[BLINKS[eye]] = (read + 1 - openness[eye]) / 2  # the openness knows how narrow this person's eyes are
        for axis in range(2):
            steadied = followed(steady_sight[eye, axis], sight[eye, axis], SIGHT_NOISE * errors[eye], least_gain)
            steady_sight[eye, axis] = together[eye, axis] = steadied if openness[eye] >= SHUT else math.nan
    for axis in range(2):
        _draw_together(together.ravel(), axis, 2 + axis, SIGHT_APART)
    for i in range(len(result)):
        result[i] = 0.0 if result[i] < 0 else 1.0 if result[i] > 1 else result[i]  # NaN stays
    return together


@inner
def _draw_together(values: np.ndarray, one: int, other: int, apart: float) -> None:
    difference = values[one] - values[other]
    if not math.isnan(difference):
        noise = difference * (1 - LEAST_APART) / (1 + (difference / apart) ** 4)
        values[one], values[other] = values[one] - noise / 2, values[other] + noise / 2
