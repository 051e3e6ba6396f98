"""A model laid out for the kernels, at the sharpness of the pixels that it will be compared with."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracker.model.aam import Model
from tracker.model.geometry import compose, invert
from tracker.model.mesh import Canvas
from tracker.model.warp import carry
from tracker.simd import aligned, padded

SIMILARITY = 4  # leading parameters: changes of scale, angle, x and y, in the face's own frame
LIGHTS = 4  # leading textures: the mean (whose weight is the gain), a constant and two ramps
PREFILTER = 0.33  # σ, in image pixels, of the Gaussian that stands in for a pixel's area
RING_TRUST = 0.0  # weight at the ring, where the background is; it also lets pixels enter gently


class Basis(NamedTuple):
    """The parameter vector is `modes.shape[2]` shape parameters, then a weight for each texture."""

    mean: np.ndarray  # (v, 2) in face units
    modes: np.ndarray  # (v, 2, K): columns 0 to 3 are left for the similarity
    triangles: np.ndarray  # (t, 3)
    trust: np.ndarray  # (v,): the weight of pixels near each vertex
    reference: np.ndarray  # (v, 2) in texels
    textures: np.ndarray  # (h, w, M): channel-last, so that a sample is four contiguous reads
    owner: np.ndarray  # (h, w): each texel's triangle, or -1
    weights: np.ndarray  # (h, w, 2): its place in that triangle
    texels: float  # a face width
    origin: tuple[float, float]  # the face's centre, in texels


class Level:
    """A canvas for one working resolution, and the filter that brings textures onto it."""

    def __init__(self, model: Model, texels: float, pixels: float | None) -> None:
        """`pixels` is the face's width in the working image, or None for no prefilter."""
        self.model, self.pixels = model, pixels
        self.canvas = Canvas(model.mesh, texels) if texels < model.width else model.canvas
        self._to_model = compose(model.canvas.from_face, invert(self.canvas.from_face))
        ring = np.full(len(model.mesh.anchors), 1.0 if pixels is None else RING_TRUST)
        self.trust = np.r_[np.ones(model.points), ring].astype(np.float32)
        trust = carry(self.canvas.owner, self.canvas.weights, np.c_[self.trust, self.trust], model.mesh.triangles)
        self._shares = (trust[..., 0] * self.canvas.inside).ravel()
        self._shares /= self._shares.sum()
        rows, columns = np.indices(self.canvas.size, np.float32)
        ramps = [(ramp - ramp.mean()) / np.float32(self.canvas.width) for ramp in (columns, rows)]
        mean, *modes = (self.filtered(texture) for texture in model.textures)
        self.textures = np.stack([mean, np.ones_like(mean), *ramps, *modes], axis=2)

    def filtered(self, texture: np.ndarray, sharpness: float = math.inf) -> np.ndarray:
        """A model texture on this level. `sharpness` is the face's width in the picture that it came from."""
        if self.pixels is not None and self.pixels < sharpness:
            sigma = PREFILTER * self.model.width * math.sqrt(self.pixels**-2 - sharpness**-2)
            size = 2 * math.ceil(2.5 * sigma) + 1
            texture = cv2.GaussianBlur(texture, (size, size), sigma, borderType=cv2.BORDER_REPLICATE)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(
            texture, self._to_model, self.canvas.size[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE
        )

    def normalised(self, texture: np.ndarray) -> np.ndarray:
        """With mean 0 and contrast 1, measured as the fitters measure an image."""
        centred = texture - self._shares @ texture.ravel()
        return centred / (np.sqrt(self._shares @ np.square(centred).ravel()) + np.float32(1e-3))

    def basis(self, shape_modes: np.ndarray, textures: int, spare: int = 0) -> Basis:
        """With these (k, n, 2) shape modes, the first `textures` textures, and `spare` blank ones at least."""
        mesh, canvas = self.model.mesh, self.canvas
        mean = mesh.vertices(mesh.reference).astype(np.float32)
        modes = np.zeros((len(mean), 2, padded(SIMILARITY + len(shape_modes))), np.float32)
        followed = np.r_[np.arange(self.model.points), mesh.anchors]
        modes[:, :, SIMILARITY : SIMILARITY + len(shape_modes)] = shape_modes[:, followed].transpose(1, 2, 0)
        kept = self.textures[:, :, :textures]
        channels = aligned_zeros((*canvas.size, padded(textures + spare)))
        channels[:, :, : kept.shape[2]] = kept
        return Basis(
            mean, modes, mesh.triangles, self.trust, canvas.vertices, channels, canvas.owner, canvas.weights,
            float(canvas.width), (canvas.from_face[0, 2], canvas.from_face[1, 2]),
        )  # fmt: skip


def aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    memory = aligned(math.prod(shape))
    memory[:] = 0
    return memory.reshape(shape)
