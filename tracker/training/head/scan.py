"""ICT-FaceKit's head, in our axes and with Apple's expressions. Ours is learned from it; renders use its detail."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial import KDTree

from tracker.core.head import Solid
from tracker.core.rotations import rotation
from tracker.core.scheme import EXPRESSIONS, IBUG_POINTS, LEFT_EYE, LEFT_PUPIL, POINTS, RIGHT_EYE, RIGHT_PUPIL, unsided

OUR_AXES = np.array([1, -1, -1], np.float32)
SIDES = ("Right", "Left")  # the subject's
GAZE = {"eyeLookDown": (0.5, 0), "eyeLookUp": (-0.4, 0), "eyeLookIn": (0, -0.55), "eyeLookOut": (0, 0.55)}  # radians
# The scan's expressions are mild. These are enlarged until a weight of 1 is about as much as a real face can do.
GAINS = {
    "browDown": 1.8, "browInnerUp": 1.4, "browOuterUp": 1.3, "cheekPuff": 1.8, "cheekSquint": 1.8, "eyeSquint": 1.5,
    "eyeWide": 1.3, "jawForward": 1.8, "jaw": 1.6, "mouthDimple": 1.4, "mouthFrown": 1.6, "mouthFunnel": 1.2,
    "mouthLowerDown": 2.2, "mouthPress": 1.6, "mouthPucker": 2.2, "mouthRollLower": 1.2, "mouthRollUpper": 1.5,
    "mouthShrugLower": 1.2, "mouthShrugUpper": 1.3, "mouthSmile": 1.2, "mouthStretch": 1.6,
}  # fmt: skip
STIFFNESS = 2e-5  # how soon a landmark's pull on the skin fades, in the graph Laplacian's own units


@dataclass(frozen=True, eq=False)
class Scan:
    solid: Solid
    triangles: np.ndarray  # (t, 3) int32
    parts: np.ndarray  # (v,): the name of each vertex's part
    landmarks: np.ndarray  # (70,) vertices

    @cached_property
    def mirror(self) -> np.ndarray:
        """(v,): the vertex opposite each."""
        return np.asarray(KDTree(self.solid.mean).query(self.solid.mean * (-1, 1, 1))[1])

    @cached_property
    def _masks(self) -> dict[str, np.ndarray]:
        return {name: self.parts == name for name in np.unique(self.parts)}

    def within(self, *names: str) -> np.ndarray:
        """(v,): whether each vertex belongs to one of these parts."""
        return np.asarray(np.any([self._masks[name] for name in names], axis=0))

    def eyeball(self, side: int) -> np.ndarray:
        return self.within(f"sclera_{SIDES[side].lower()}")

    @cached_property
    def pulls(self) -> np.ndarray:
        """(v, 70) float32: how far each vertex follows a move of each landmark, so that the skin bends least."""
        count, held = len(self.parts), self.landmarks[:IBUG_POINTS]
        ends = self.triangles.ravel(), np.roll(self.triangles, 1, axis=1).ravel()
        edges = sparse.coo_array((np.ones(len(ends[0])), ends), (count, count)).tocsr()
        laplacian = sparse.csgraph.laplacian((edges + edges.T > 0).astype(float)) / 6
        bending = (laplacian @ laplacian + STIFFNESS * sparse.eye_array(count)).tocsr()
        free = np.setdiff1d(np.arange(count), held)
        pulls = np.zeros((count, POINTS), np.float32)
        pulls[held, np.arange(IBUG_POINTS)] = 1
        pulls[free, :IBUG_POINTS] = -splu(bending[free][:, free].tocsc()).solve(bending[free][:, held].toarray())
        for side, lids in enumerate((RIGHT_EYE, LEFT_EYE)):
            pulls[self.eyeball(side)] = np.isin(range(POINTS), lids) / len(lids)
        return pulls


def load_scan(folder: Path) -> Scan:
    """Its modes are the 40 of identity, then the expressions. The irises, inside the eyeballs, are left out."""
    with np.load(folder / "mesh.npz") as file:
        mesh = dict(file)
    with np.load(folder / "identity.npz") as identity, np.load(folder / "expression.npz") as expression:
        names, offsets = expression["names"].tolist(), expression["offsets_x20"]
        sources = [name.replace("_L", "Left").replace("_R", "Right") for name in names]
        named = [sum(o for o, s in zip(offsets, sources, strict=True) if s.startswith(n)) for n in EXPRESSIONS]
        named = [GAINS.get(unsided(name), 1) * mode for name, mode in zip(EXPRESSIONS, named, strict=True)]
        modes = np.concatenate([identity["offsets_x20"], named]).astype(np.float32) * OUR_AXES / 20
    mean = mesh["neutral"] * OUR_AXES
    mean -= (mean[mesh["landmarks"]].min(axis=0) + mean[mesh["landmarks"]].max(axis=0)) / 2
    parts = mesh["part_names"].repeat(np.diff([*mesh["part_starts"], len(mean)]))
    landmarks = np.r_[mesh["landmarks"], 0, 0]
    for side, pupil in zip(SIDES, (RIGHT_PUPIL, LEFT_PUPIL), strict=True):
        ball = np.flatnonzero(parts == f"sclera_{side.lower()}")
        landmarks[pupil] = ball[mean[ball, 2].argmin()]
        centre = _sphere_centre(mean[ball])
        for name, (down, outward) in GAZE.items():
            turn = rotation(float(down), outward * (1.0 if side == "Right" else -1.0), 0.0) - np.eye(3)
            modes[EXPRESSIONS.index(name + side) - len(EXPRESSIONS), ball] = (mean[ball] - centre) @ turn.T
    kept = ~np.char.startswith(parts, "iris")
    numbers, drawn = np.cumsum(kept) - 1, kept[mesh["triangles"]].all(axis=1)
    return Scan(
        Solid(mean[kept], np.ascontiguousarray(modes[:, kept])), numbers[mesh["triangles"][drawn]].astype(np.int32),
        parts[kept], numbers[landmarks],
    )  # fmt: skip


def _sphere_centre(vertices: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(np.c_[2 * vertices, np.ones(len(vertices))], np.square(vertices).sum(axis=1))[0][:3]
