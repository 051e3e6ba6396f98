"""The dense 3D head: S = mean + identity modes + expressions. In mm, with x right, y down and z away."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from tracker.core.files import MODELS
from tracker.core.jit import kernel
from tracker.core.scheme import EXPRESSIONS, IBUG_POINTS

FACE_MM = 140.0  # a typical face's width: one face unit
YAW_KNOTS = np.radians(np.arange(-105, 106, 15))  # at which `Head.slide` is tabulated


@dataclass(frozen=True, eq=False)
class Solid:
    """Vertices that depend linearly on a vector of amounts: identity in standard deviations, then expressions."""

    mean: np.ndarray  # (v, 3)
    modes: np.ndarray  # (amounts, v, 3) float32

    def shaped(self, amounts: np.ndarray) -> np.ndarray:
        """(..., v, 3) vertices for (..., amounts)."""
        return np.asarray(self.mean + np.tensordot(amounts.astype(np.float32), self.modes, 1))


@dataclass(frozen=True, eq=False)
class Head:
    """The origin is the centre of the face's 68 points. Unturned, the head faces the camera."""

    surface: Solid  # the skin, then the right eyeball, then the left
    triangles: np.ndarray  # (t, 3)
    eyeballs: np.ndarray  # (2, 2): the range of each eyeball's vertices
    landmarks: Solid  # the 70 points
    slide: np.ndarray  # (knots, 70, 3): how they move over the skin with yaw, as the far jaw does with the outline
    noise: np.ndarray  # (70,): how far each one lies from the fitted head on photographs, in mm

    @cached_property
    def centre(self) -> np.ndarray:
        """The mean of the 68 points, whose place a `Pose` gives."""
        return np.asarray(self.landmarks.mean[:IBUG_POINTS].mean(axis=0))

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        """As they are stored."""
        return {
            "mean": self.surface.mean.astype(np.float32), "modes": self.surface.modes.astype(np.float16),
            "triangles": self.triangles, "eyeballs": self.eyeballs, "landmark_mean": self.landmarks.mean,
            "landmark_modes": self.landmarks.modes, "slide": self.slide, "noise": self.noise,
            "expressions": np.array(EXPRESSIONS),
        }  # fmt: skip


def load_head(path: Path) -> Head:
    with np.load(path) as file:
        return Head(
            Solid(file["mean"], file["modes"].astype(np.float32)), file["triangles"], file["eyeballs"],
            Solid(file["landmark_mean"], file["landmark_modes"]), file["slide"], file["noise"],
        )  # fmt: skip


@cache
def shipped_head() -> Head:
    return load_head(MODELS / "head.npz")


@kernel
def slide_at(slide: np.ndarray, yaw: float) -> np.ndarray:
    """(70, 3) from the table, for a yaw in radians."""
    place = (yaw - YAW_KNOTS[0]) / (YAW_KNOTS[1] - YAW_KNOTS[0]) if yaw > YAW_KNOTS[0] else 0.0
    low, result = int(min(place, len(slide) - 2)), np.empty(slide.shape[1:])
    for i in range(len(result)):
        for axis in range(3):
            first, second = slide[low, i, axis], slide[low + 1, i, axis]
            result[i, axis] = first + min(place - low, 1) * (second - first)
    return result
