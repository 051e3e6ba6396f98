"""A face's look as a unit vector. Two views of one person in one video have a high dot product.

It is made for telling apart the few people of one run, and goes by hair and light as much as by features. Its vectors
are never stored.
"""

import math
from functools import cache

import numpy as np

from tracker.core.files import MODELS
from tracker.core.observation import Alignment
from tracker.networks.convolution import forward
from tracker.networks.crop import as_maps
from tracker.networks.file import Network, load_network


class Embedder:
    def __init__(self, network: Network) -> None:
        self._layers = network.stacks[0][:]

    def embed(self, alignment: Alignment) -> np.ndarray:
        look = forward(self._layers, as_maps(alignment.crop, False))[0, 0]
        return np.asarray(look / math.sqrt(look @ look))


@cache
def shipped_embedder() -> Embedder:
    return Embedder(load_network(MODELS / "embedder.npz"))
