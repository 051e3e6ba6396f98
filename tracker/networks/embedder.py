"""A face's look as a unit vector. Two views of one person in one video have a high dot product.

It is made for telling apart the few people of one run, and goes by hair and light as much as by features. Its vectors
are never stored.
"""

from functools import cache

import numpy as np
from onnxruntime import InferenceSession

from tracker.core.observation import Alignment
from tracker.networks.runtime import shipped_network


class Embedder:
    def __init__(self, network: InferenceSession) -> None:
        self._network = network

    def embed(self, alignment: Alignment) -> np.ndarray:
        return np.asarray(self._network.run(None, {"picture": alignment.crop[None, None]})[0][0])


@cache
def shipped_embedder() -> Embedder:
    return Embedder(shipped_network("embedder"))
