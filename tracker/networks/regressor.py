"""The regressor: blendshapes from where the 70 points lie. Training and tracking share this code.

The close-ups go by shading too, which differs from camera to camera. This errs differently, so their mean is better.
"""

from functools import cache

import numpy as np

from tracker.core.files import MODELS
from tracker.core.jit import inner, kernel
from tracker.model.geometry import fit_similarity, invert, transform
from tracker.networks.aligner import shipped_aligner
from tracker.networks.convolution import forward
from tracker.networks.file import load_network

UNIT = 0.03  # face widths that an input of 1 stands for


@kernel
def deviations(points: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """(1, 1, 140) float32: of the points from the mean shape, once they are laid on it."""
    shape, result = transform(invert(fit_similarity(mean, points)), points), np.empty((1, 1, mean.size), np.float32)
    for i in range(len(mean)):
        for axis in range(2):
            result[0, 0, 2 * i + axis] = (shape[i, axis] - mean[i, axis]) / UNIT
    return result


@inner
def regressed(regressor: tuple, points: np.ndarray) -> np.ndarray:
    """The shapes' log odds, in the order of `EXPRESSIONS`."""
    return forward(regressor[0], deviations(points, regressor[1])).ravel()


@cache
def shipped_regressor() -> tuple:
    """Its layers' fields, and its mean shape with the lean that the aligner gives all points."""
    (layers,), arrays = load_network(MODELS / "regressor.npz")
    return layers[:], arrays["mean"] + shipped_aligner().lean
