"""A model laid out for the kernels, at the sharpness of the pixels that it will be compared with."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from tracker.core.simd import aligned, padded
from tracker.fitting.blur import blurred
from tracker.model.aam import Model
from tracker.model.geometry import compose, invert
from tracker.model.mesh import Canvas
from tracker.model.warp import carry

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
        both = np.c_[self.trust, self.trust].astype(float)
        self.shares = carry(self.canvas.owner, self.canvas.weights, both, model.mesh.triangles)[0] * self.canvas.inside
        self.shares /= self.shares.sum()  # of each texel in the face's brightness and contrast
        rows, columns = np.indices(self.canvas.size, np.float32)
        ramps = [(ramp - ramp.mean()) / np.float32(self.canvas.width) for ramp in (columns, rows)]
        self._lights = [self._resampled(model.textures[0]), np.ones_like(rows), *ramps]
        self._stacks: dict[tuple[int, int], np.ndarray] = {}

    def filtered(self, picture: np.ndarray, width: float, sharpness: float = math.inf) -> np.ndarray:
        """Blurred to this level. The picture's face is `width` pixels wide, and was `sharpness` in its source."""
        if self.pixels is None or self.pixels >= sharpness:
            return picture
        return blurred(picture, PREFILTER * width * math.sqrt(self.pixels**-2 - sharpness**-2))

    def _resampled(self, texture: np.ndarray) -> np.ndarray:
        return cv2.warpAffine(
            self.filtered(texture, self.model.width), self._to_model, self.canvas.size[::-1],
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE,
        )  # fmt: skip

    def _stack(self, count: int, channels: int) -> np.ndarray:
        if (count, channels) not in self._stacks:
            stack = np.zeros((*self.canvas.size, channels), np.float32)
            for channel, texture in enumerate(
                [*self._lights, *map(self._resampled, self.model.textures[1:][: count - LIGHTS])]
            ):
                stack[:, :, channel] = texture
            self._stacks[count, channels] = stack
        return self._stacks[count, channels]

    def basis(self, shape_modes: np.ndarray, textures: int, spare: int = 0) -> Basis:
        """With these (k, n, 2) shape modes, the first `textures` textures, and `spare` blank ones at least."""
        mesh, canvas = self.model.mesh, self.canvas
        mean = mesh.vertices(mesh.reference).astype(np.float32)
        modes = aligned_zeros((len(mean), 2, padded(SIMILARITY + len(shape_modes))))
        followed = np.r_[np.arange(self.model.points), mesh.anchors]
        modes[:, :, SIMILARITY : SIMILARITY + len(shape_modes)] = shape_modes[:, followed].transpose(1, 2, 0)
        stack = self._stack(textures, padded(textures + spare))
        channels = aligned(stack.size).reshape(stack.shape)
        channels[:] = stack
        return Basis(
            mean, modes, mesh.triangles, self.trust.copy(), canvas.vertices, channels, canvas.owner, canvas.weights,
            float(canvas.width), (canvas.from_face[0, 2], canvas.from_face[1, 2]),
        )  # fmt: skip


def aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    memory = aligned(math.prod(shape))
    memory[:] = 0
    return memory.reshape(shape)
