"""A network's file: an `.npz` of stacks of layers, and of any plain arrays that go with them."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracker.core.errors import ModelError
from tracker.core.files import write_arrays
from tracker.networks.convolution import Layers, Plan, Stack, pack


class Network(NamedTuple):
    stacks: tuple[Layers, ...]
    arrays: dict[str, np.ndarray]


def save_network(path: Path, stacks: list[Stack], **arrays: np.ndarray) -> None:
    for number, stack in enumerate(stacks):
        arrays[f"{number}/plans"] = np.array([plan for _, _, plan in stack])
        for depth, (weights, biases, _) in enumerate(stack):
            arrays |= {f"{number}/weights/{depth}": weights.astype(np.float16), f"{number}/biases/{depth}": biases}
    write_arrays(path, arrays)


def load_network(path: Path) -> Network:
    def stack(number: int) -> Stack:
        plans = enumerate(file[f"{number}/plans"].tolist())
        return [(file[f"{number}/weights/{i}"], file[f"{number}/biases/{i}"], Plan(*plan)) for i, plan in plans]

    try:
        with np.load(path) as file:
            stacks = (pack(stack(number)) for number in range(sum(name.endswith("/plans") for name in file)))
            return Network(tuple(stacks), {name: file[name] for name in file if "/" not in name})
    except Exception as error:  # those of a zip file share no narrower base
        raise ModelError(f"{path} is missing or damaged; install raftrack again") from error
