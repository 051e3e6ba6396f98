"""From faces to what an avatar does: centred, mirrored, smoothed, and easing to rest where nothing is seen."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tracker.core.jit import kernel
from tracker.core.results import Face, Pose
from tracker.core.rotations import product, rotation
from tracker.core.scheme import EXPRESSIONS, MIRRORED_EXPRESSIONS
from tracker.sources.base import DEFAULT_RATE

PIVOT = 100.0  # mm behind the face, as in opentrack's own tracker: a turn alone moves nothing
SLOWEST = 0.3  # seconds in which all but 1/e of a small change is taken up, at full smoothing
LEAVING, RETURNING = 0.4, 0.12  # seconds in which all but 1/e of the way to rest is gone, and of the way back
EASED = 2.5  # times those, after which the last 0.2 % of the way is dropped
VMC_SHAPES = {
    "all": "Perfect sync and VRM's presets",
    "perfect-sync": "Perfect sync only",
    "presets": "VRM's presets only",
}

# The channels: the shapes; the right eye's and the left's yaw and pitch; the head's three angles; its shift.
EYES = len(EXPRESSIONS)
TURN, SHIFT, CHANNELS = EYES + 4, EYES + 7, EYES + 10
MIRRORED = np.r_[MIRRORED_EXPRESSIONS, EYES + np.array([2, 3, 0, 1]), TURN:CHANNELS]
MIRRORED_SIGNS = np.r_[np.ones(EYES), -1, 1, -1, 1, -1, 1, -1, -1, 1, 1]
BRISK = np.r_[np.full(EYES, 0.1), [0.05] * 4, [0.02] * 3, [4.0] * 3]  # a change that is smoothed half as long


@dataclass(frozen=True, kw_only=True)
class Style:
    """What the live outputs share. A value out of range raises `ValueError`."""

    mirror: bool = False  # the avatar moves as the user's reflection does
    smoothing: float = 0.2  # from 0, for none, to 1
    vmc_shapes: str = "all"  # one of `VMC_SHAPES`; an avatar that has both kinds moves twice as far with both

    def __post_init__(self) -> None:
        if not 0 <= self.smoothing <= 1:
            raise ValueError(f"the smoothing must be from 0 to 1, not {self.smoothing}")
        if self.vmc_shapes not in VMC_SHAPES:
            raise ValueError(f"no VMC shapes are called {self.vmc_shapes!r}; choose from {', '.join(VMC_SHAPES)}")


class Motion(NamedTuple):
    """One frame of an avatar, all zero at rest and never NaN. Right and left are the avatar's own.

    Angles are in radians: yaw turns to its right, pitch looks down, roll tilts to its left, and
    R = Ry(yaw)·Rx(pitch)·Rz(roll). A shift is in mm: to its left, down and back.
    """

    time: float = 0.0  # seconds, which never run backward
    shapes: np.ndarray = np.zeros(EYES)  # in the order of `EXPRESSIONS`
    right_eye: tuple[float, ...] = (0.0, 0.0)  # yaw and pitch, within the head
    left_eye: tuple[float, ...] = (0.0, 0.0)
    turn: tuple[float, ...] = (0.0, 0.0, 0.0)  # yaw, pitch and roll
    shift: tuple[float, ...] = (0.0, 0.0, 0.0)
    seen: tuple[float, ...] | None = None  # `turn` and `shift` with no easing; None while there is no face


@kernel
def _measure(face: np.ndarray, centre: np.ndarray, mirror: bool) -> np.ndarray:
    """The channels of a face's shapes, gaze and pose, in the axes of the head at `centre`."""
    channels, pose = face[:CHANNELS].copy(), face[-6:]
    now, back = rotation(pose[3], pose[4], pose[5]), rotation(centre[3], centre[4], centre[5]).T.copy()
    for eye in range(2):
        x = y = z = 0.0
        for k in range(3):
            gaze = face[EYES + 3 * eye + k]
            x, y, z = x + now[k, 0] * gaze, y + now[k, 1] * gaze, z + now[k, 2] * gaze
        channels[EYES + 2 * eye], channels[EYES + 2 * eye + 1] = math.atan2(-x, -z), math.atan2(y, math.hypot(x, z))
    r = product(back, now)
    channels[TURN], channels[TURN + 2] = math.atan2(r[0, 2], r[2, 2]), math.atan2(r[1, 0], r[1, 1])
    channels[TURN + 1] = math.atan2(-r[1, 2], math.hypot(r[0, 2], r[2, 2]))
    for i in range(3):
        channels[SHIFT + i] = PIVOT * (r[i, 2] - (i == 2))
        for k in range(3):
            channels[SHIFT + i] += back[i, k] * (pose[k] - centre[k])
    if mirror:
        plain = channels.copy()
        for i in range(CHANNELS):
            channels[i] = MIRRORED_SIGNS[i] * plain[MIRRORED[i]]
    return channels


@kernel
def _follow(channels: np.ndarray, state: np.ndarray, interval: float, lag: float, cut: bool) -> None:
    """Advance `state`. A channel that goes, comes or is `cut` leaves a gap, which closes along a bell curve."""
    smooth, shown, gap, age = state[0], state[1], state[2], state[3]
    for i in range(CHANNELS):
        seen = math.isfinite(channels[i])
        if cut or seen != math.isfinite(smooth[i]):
            smooth[i] = channels[i] if seen else np.nan
            gap[i], age[i] = shown[i] - (smooth[i] if seen else 0.0), 0.0
        elif seen:
            change = channels[i] - smooth[i]
            smooth[i] += change * (1 - math.exp(-interval * (1 + abs(change) / BRISK[i]) / lag) if lag else 1.0)
        age[i] += interval
        progress = age[i] / (RETURNING if seen else LEAVING)
        shown[i] = (smooth[i] if seen else 0.0) + (gap[i] * math.exp(-(progress**2)) if progress < EASED else 0.0)
        if i < EYES:
            shown[i] = min(max(shown[i], 0.0), 1.0)


class Puppeteer:
    """Turns the faces of successive frames into one avatar's motion."""

    def __init__(self, style: Style, centre: Pose | None = None) -> None:
        """`centre` is the pose that counts as straight ahead; by default, the first."""
        self.style, self._centre = style, None if centre is None else np.array(centre, float)
        self._face = np.empty(EYES + 12)  # its shapes, gaze and pose
        self._state = np.zeros((4, CHANNELS))  # smoothed, or NaN if unseen; shown; the gap between them; its age
        self._time, self._subject = 0.0, tuple[object, ...]()
        self._timestamp: float | None = None

    def recentre(self) -> None:
        """Take the next pose as straight ahead."""
        self._centre = None

    def update(self, face: Face | None, timestamp: float) -> Motion:
        """Frames whose times do not rise count as 1/30 s apart."""
        style, values, first = self.style, self._face, self._timestamp is None
        elapsed, self._timestamp = (timestamp or 0.0) - (self._timestamp or 0.0), timestamp or 0.0
        interval = elapsed if 0 < elapsed < math.inf else 1 / DEFAULT_RATE
        self._time += interval * (not first)
        centre, cut = self._centre, first
        if face and math.isfinite(sum(face.pose)):
            values[:EYES], values[EYES:] = face.blendshapes.array, (*face.gaze.right, *face.gaze.left, *face.pose)
            cut |= centre is None or self._subject != (face.id, style.mirror)
            centre = self._centre = values[-6:].copy() if centre is None else centre
            self._subject = face.id, style.mirror
        else:
            values[:], centre = math.nan, values
        channels = _measure(values, centre, bool(style.mirror))
        _follow(channels, self._state, math.inf if first else float(interval), SLOWEST * style.smoothing, cut)
        smooth, shown = map(tuple, self._state[:2, EYES:].tolist())
        seen = None if math.isnan(smooth[-1]) else smooth[4:]
        return Motion(self._time, self._state[1, :EYES].copy(), shown[:2], shown[2:4], shown[4:7], shown[7:], seen)
