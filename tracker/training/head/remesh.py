"""Our own mesh of the head: vertices spread over the skin, closest around the eyes and lips, and two eyeballs."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from tracker.core.head import Solid
from tracker.core.scheme import EYES, IBUG_POINTS
from tracker.training.head.scan import Scan

SKIN_VERTICES = 1400
FINEST, COARSEST, GROWTH = 1.0, 7.0, 0.1  # the relative spacing at the eyes and lips, at most, and its growth a mm
NECK_END = 125.0  # mm below the face's centre
RINGS, SPOKES = (0.14, 0.42, 0.75, 1.15, 1.7), 12  # of an eyeball, in radians from its axis: pupil, iris, white


def remesh(scan: Scan) -> tuple[Solid, np.ndarray, np.ndarray]:
    """The surface, its triangles, and the range of each eyeball's vertices."""
    solid, triangles = _skin(scan)
    ranges = []
    for side in range(2):
        ball, faces = _eyeball(scan, side)
        ranges.append((len(solid.mean), len(solid.mean) + len(ball.mean)))
        triangles = np.vstack([triangles, faces + len(solid.mean)])
        solid = Solid(np.vstack([solid.mean, ball.mean]), np.concatenate([solid.modes, ball.modes], axis=1))
    return solid, triangles.astype(np.int32), np.array(ranges)


def _skin(scan: Scan) -> tuple[Solid, np.ndarray]:
    """Cut the skin into cells, each around the spot that was farthest from the others. A cell's mean is a vertex."""
    mean = scan.solid.mean
    used = scan.within("face", "head_and_neck") & (mean[:, 1] < NECK_END)
    faces = scan.triangles[used[scan.triangles].all(axis=1)]
    features = mean[scan.landmarks[[*EYES[:-2], *range(48, IBUG_POINTS)]]]
    spacing = np.minimum(FINEST + GROWTH * np.linalg.norm(mean[:, None] - features, axis=2).min(axis=1), COARSEST)
    starts, ends = faces.ravel(), np.roll(faces, 1, axis=1).ravel()
    lengths = np.linalg.norm(mean[starts] - mean[ends], axis=1) / (spacing[starts] + spacing[ends])
    graph = sparse.csr_array((lengths, (starts, ends)), (len(mean),) * 2)
    seeds = scan.landmarks[:IBUG_POINTS].tolist()
    distances = dijkstra(graph, False, seeds, min_only=True)
    while len(seeds) < SKIN_VERTICES:
        seed = int(np.where(np.isfinite(distances), distances, 0).argmax())
        pair = list({seed, int(scan.mirror[seed])})
        distances = np.minimum(distances, dijkstra(graph, False, pair, min_only=True, limit=distances[seed]))
        seeds += pair
    nearest = dijkstra(graph, False, seeds, min_only=True, return_predecessors=True)[2]
    numbers = np.full(len(mean), -1)
    numbers[seeds] = np.arange(len(seeds))
    cells, members = numbers[nearest.clip(0)], np.flatnonzero(nearest >= 0)
    cells[seeds], members = numbers[seeds], np.union1d(members, seeds)
    corners = cells[faces]
    corners = corners[(corners != np.roll(corners, 1, axis=1)).all(axis=1)]  # where three cells meet
    members = members[(cells[members] >= IBUG_POINTS) | (numbers[members] >= 0)]  # a landmark stays where it is
    shares = sparse.csr_array((np.ones(len(members)), (cells[members], members)), (len(seeds), len(mean)))
    shares = sparse.diags_array(1 / shares.sum(axis=1)) @ shares
    return Solid(shares @ mean, np.array([shares @ mode for mode in scan.solid.modes], np.float32)), corners


def _eyeball(scan: Scan, side: int) -> tuple[Solid, np.ndarray]:
    """A cap of rings around the pupil, which moves as the scan's eyeball does on the whole."""
    ball, pupil = scan.eyeball(side), scan.solid.mean[scan.landmarks[IBUG_POINTS + side]]
    known = np.c_[scan.solid.mean[ball], np.ones(ball.sum())]
    radius = np.linalg.norm(scan.solid.mean[ball] - scan.solid.mean[ball].mean(axis=0), axis=1).mean()
    polar, around = np.meshgrid(RINGS, np.linspace(0, 2 * np.pi, SPOKES, endpoint=False), indexing="ij")
    rings = np.stack([np.sin(polar) * np.cos(around), np.sin(polar) * np.sin(around), 1 - np.cos(polar)], axis=2)
    mean = pupil + radius * np.vstack([(0, 0, 0), rings.reshape(-1, 3)])
    grid = np.vstack([np.zeros(SPOKES, int), 1 + np.arange(len(RINGS) * SPOKES).reshape(-1, SPOKES)])
    beside = np.roll(grid, -1, axis=1)
    outer, inner = (grid[:-1], beside[1:], grid[1:]), (grid[1:-1], beside[1:-1], beside[2:])
    triangles = np.vstack([np.stack(corners, axis=2).reshape(-1, 3) for corners in (outer, inner)])
    modes = np.c_[mean, np.ones(len(mean))] @ np.linalg.pinv(known) @ scan.solid.modes[:, ball]
    return Solid(mean, modes.astype(np.float32)), triangles
