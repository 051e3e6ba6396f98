"""The personal model: a generic AAM, and the keyframes that it has been taught.

A keyframe's texture is used as an appearance mode as it is. With a Gaussian prior on their weights,
the keyframes span what their principal components would, so learning one only writes one channel.
"""

import math
from functools import lru_cache

import numpy as np

from tracker.appearance.texture import Cutting
from tracker.appearance.tuning import Tuning
from tracker.core.jit import kernel
from tracker.core.simd import LANES, load, store
from tracker.fitting.algebra import gram
from tracker.fitting.basis import LIGHTS, SIMILARITY, Basis, Level
from tracker.fitting.fitters import Fitter
from tracker.fitting.solver import Prior
from tracker.model.aam import Model

POINT_NOISE = 0.01  # face widths; keeps a mode of almost no variance from explaining the aligner's errors
SPARSE = 11  # one texel in this many is enough to tell which keyframes are alike
HIDDEN, SEEN = 0.1, 0.5  # visibilities between which a point's pixels gain their weight
LEAST_VISIBLE = 0.3  # the share of the points that must be seen for the others to be left out
LOCKED = 1e6  # the precision of a parameter that is not in use


@lru_cache(maxsize=16)
def _level(model: Model, fitter: Fitter, pixels: float | None) -> Level:
    return fitter.level(model, pixels)


class PersonalModel:
    def __init__(self, model: Model, tuning: Tuning, learns: bool) -> None:
        self.model, self.tuning = model, tuning
        self.exemplars: list[Cutting] = []
        self.learned = 0
        self._modes = model.shape_modes[: tuning.shape_modes]
        self._projector = _projector(model, len(self._modes))
        modes = len(model.textures) - 1
        self._generic = LIGHTS + (min(modes, tuning.generic_textures) if learns and not model.personal else modes)
        self._slots = tuning.exemplars if learns else 0
        self._numbers = np.zeros(self._slots)  # of each keyframe, in the order of learning
        self._codes = np.zeros((self._slots, len(self._modes)))  # its shape, in the model's modes
        self._plain: tuple[int, Prior] | None = None
        self._key: tuple[Fitter, float | None] | None = None
        self._level: Level
        self.basis: Basis
        self.prior: Prior
        self.anchor, self._visible = model.mesh.reference, np.ones(model.points)

    @property
    def shape_parameters(self) -> int:
        """How many lead the parameter vector, with the similarity's."""
        return int(self.basis.modes.shape[2])

    def prepare(self, fitter: Fitter, pixels: float | None) -> None:
        """Make `basis` suit this fitter on a face `pixels` wide."""
        if self._key == (fitter, pixels):
            return
        self._key, self._level = (fitter, pixels), _level(self.model, fitter, pixels)
        self.basis = self._level.basis(self._modes, self._generic, self._slots)
        for slot, exemplar in enumerate(self.exemplars):
            self._draw(exemplar, slot)
        self.weigh(self._visible)
        self.centre_on(self.anchor)

    def weigh(self, visible: np.ndarray) -> None:
        """Give the pixels around hidden points no weight, unless too little would be left to fit."""
        self._visible = visible
        _weigh(visible, self.basis.trust)

    def centre_on(self, shape: np.ndarray) -> None:
        """Let the shape parameters count from `shape`."""
        self.anchor = shape
        self.basis.mean[:] = self.model.mesh.vertices(shape)
        self.prior = self._prior()

    def parameters_of(self, shape: np.ndarray) -> np.ndarray:
        """The likeliest parameters of a shape in face units."""
        parameters = self.prior.centre.copy()
        parameters[SIMILARITY : SIMILARITY + len(self._modes)] = self._projector @ (shape - self.anchor).ravel()
        return parameters

    def learn(self, exemplar: Cutting, shape: np.ndarray) -> np.ndarray:
        """Remember a keyframe and centre on its shape. Returns the parameters that draw it."""
        slot = len(self.exemplars) if len(self.exemplars) < self._slots else self._least_needed()
        self.exemplars[slot : slot + 1] = [exemplar]
        self.learned += 1
        self._numbers[slot], self._codes[slot] = self.learned, self._projector @ shape.ravel()
        self._draw(exemplar, slot)
        self.centre_on(shape)
        parameters = np.zeros(len(self.prior.centre), np.float32)
        parameters[self.basis.modes.shape[2] + self._generic + slot] = 1
        return parameters

    def _draw(self, exemplar: Cutting, slot: int) -> None:
        level = self._level
        pixels = level.filtered(exemplar.pixels, exemplar.width, exemplar.width * exemplar.factor)
        texture = exemplar._replace(pixels=pixels).on(level.canvas)
        _store_normalised(texture, level.shares, self.basis.textures, self._generic + slot)

    def _least_needed(self) -> int:
        """The older of the two keyframes that look most alike, so that those kept stay varied."""
        return _older_of_nearest(self.basis.textures, self._generic, self._numbers)

    def _plain_prior(self, count: int) -> Prior:
        """With `count` keyframes, and none of them tied to a shape."""
        tuning, first = self.tuning, self.basis.modes.shape[2]
        size, last = first + self.basis.textures.shape[2], first + self._generic
        shape, lights = slice(SIMILARITY, SIMILARITY + len(self._modes)), slice(first, first + LIGHTS)
        generic, own = slice(first + LIGHTS, last), slice(last, last + count)
        centre, spread, pace = np.zeros(size, np.float32), np.full(size, LOCKED**-0.5), np.full(size, math.inf)
        spread[:SIMILARITY], pace[:2], pace[2:SIMILARITY] = math.inf, tuning.turn_pace, tuning.shift_pace
        spread[shape], pace[shape] = tuning.shape_spread, tuning.shape_pace
        spread[lights], pace[lights] = tuning.light_spread, tuning.light_pace
        spread[generic] = tuning.generic_spread if count else tuning.texture_spread
        spread[own], pace[generic], pace[own] = tuning.exemplar_spread, tuning.texture_pace, tuning.texture_pace
        centre[first] = not count
        return Prior(centre, np.diag((spread**-2).astype(np.float32)), (pace**-2).astype(np.float32))

    def _prior(self) -> Prior:
        count, tuning = len(self.exemplars), self.tuning
        if self._plain is None or self._plain[0] != count:
            self._plain = count, self._plain_prior(count)
        plain, first = self._plain[1], self.basis.modes.shape[2] + self._generic
        prior = Prior(plain.centre.copy(), plain.precision.copy(), plain.inertia)
        offsets = self._codes[:count] - self._projector @ self.anchor.ravel()
        _couple(prior, offsets, self._numbers, tuning.recency, first)
        return prior


@kernel
def _weigh(visible: np.ndarray, trust: np.ndarray) -> None:
    enough = visible.sum() > LEAST_VISIBLE * len(visible)
    for i in range(len(visible)):
        trust[i] = min(max((visible[i] - HIDDEN) / (SEEN - HIDDEN), 0), 1) if enough else 1


@kernel
def _store_normalised(texture: np.ndarray, shares: np.ndarray, textures: np.ndarray, channel: int) -> None:
    """With mean 0 and contrast 1, measured as the fitters measure an image."""
    values, weights, channels = texture.ravel(), shares.ravel(), textures.reshape(texture.size, -1)
    mean = variance = np.float32(0)
    for n in range(len(values)):
        mean += weights[n] * values[n]
    for n in range(len(values)):
        variance += weights[n] * (values[n] - mean) ** 2
    gain = np.float32(1 / (np.sqrt(variance) + 1e-3))
    for n in range(len(values)):
        channels[n, np.uint32(channel)] = (values[n] - mean) * gain


@kernel
def _couple(prior: Prior, offsets: np.ndarray, numbers: np.ndarray, recency: float, first: int) -> None:
    """Expect the newer keyframes most, and with each keyframe's texture its shape, `offsets` from the anchor."""
    (count, modes), total = offsets.shape, 0.0
    for k in range(count):
        total += recency ** (numbers.max() - numbers[k])
    for k in range(count):
        weight = prior.centre[first + k] = recency ** (numbers.max() - numbers[k]) / total
        for i in range(modes):
            stiffness = prior.precision[SIMILARITY + i, SIMILARITY + i] * offsets[k, i]
            prior.centre[SIMILARITY + i] += weight * offsets[k, i]
            prior.precision[SIMILARITY + i, first + k] = prior.precision[first + k, SIMILARITY + i] = -stiffness
            for other in range(count):
                prior.precision[first + k, first + other] += stiffness * offsets[other, i]


@kernel
def _older_of_nearest(textures: np.ndarray, first: int, numbers: np.ndarray) -> int:
    size = textures.shape[2]
    rows, products = np.empty((textures.size // size // SPARSE, size), np.float32), np.empty((size, size), np.float32)
    for n in range(len(rows)):
        for j in range(0, size, LANES):
            store(rows, n * size + j, load(textures, n * SPARSE * size + j))
    gram(rows, len(rows), products)
    least, chosen = np.inf, 0
    for j in range(len(numbers)):
        for i in range(j):
            a, b = first + i, first + j
            distance = products[a, a] + products[b, b] - 2 * products[a, b]
            if distance < least:
                least, chosen = distance, i if numbers[i] < numbers[j] else j
    return chosen


@lru_cache(maxsize=8)
def _projector(model: Model, count: int) -> np.ndarray:
    """From a change of shape to the first `count` shape parameters."""
    modes = model.shape_modes[:count].reshape(count, 2 * model.points)
    return np.linalg.solve(modes @ modes.T + POINT_NOISE**2 * np.eye(count), modes)
