"""Weights and the state of a training, as `.npz` files of plain arrays."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.optim import Optimizer

from tracker.core.files import write_arrays


def save_checkpoint(path: Path, step: int, modules: Mapping[str, nn.Module], optimisers: Sequence[Optimizer]) -> None:
    tensors = dict(nn.ModuleDict(modules).state_dict())
    for number, optimiser in enumerate(optimisers):
        for index, state in optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{number}/{index}/{name}": value for name, value in state.items()}
    write_arrays(path, {name: value.cpu().numpy() for name, value in tensors.items()} | {"step": np.array(step)})


def load_checkpoint(path: Path, modules: Mapping[str, nn.Module], optimisers: Sequence[Optimizer]) -> int:
    """Returns the steps that are done."""
    together = nn.ModuleDict(modules)
    with np.load(path) as saved:
        together.load_state_dict({name: torch.tensor(saved[name]) for name in together.state_dict()})
        weights = [optimiser.param_groups[0]["params"] for optimiser in optimisers]
        for name in (name for name in saved if name.startswith("optimiser/")):
            _, number, index, key = name.split("/")
            own, value = weights[int(number)][int(index)], torch.tensor(saved[name])
            value = torch.empty_like(own).copy_(value) if value.ndim else value.to(own.device)  # in its layout
            optimisers[int(number)].state[own][key] = value
        return int(saved["step"])


def save_weights(path: Path, network: nn.Module) -> None:
    """To fine-tune from. The matrices are rounded to 16 bits, which halves the file and changes no point visibly."""
    weights = {name: value.half() if value.ndim > 1 else value for name, value in network.state_dict().items()}
    write_arrays(path, {name: value.numpy() for name, value in weights.items()})


def load_weights(path: Path, network: nn.Module) -> None:
    with np.load(path) as saved:
        network.load_state_dict({name: torch.tensor(saved[name]) for name in network.state_dict()})
