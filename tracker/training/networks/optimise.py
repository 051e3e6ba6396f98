"""The training loop that all networks share. It resumes exactly where it stopped."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, Dataset

from tracker.training.networks.checkpoints import load_checkpoint, save_checkpoint
from tracker.training.networks.muon import Muon
from tracker.training.networks.precision import DEVICE
from tracker.training.synthesis.bank import WORKERS

MATRIX_RATE, OTHER_RATE = 0.004, 0.0015
WARM_UP = 150  # steps
AVERAGE_EVERY, AVERAGE_DECAY = 5, 0.99  # the weights that are kept are a running mean over about 500 steps
CHECKPOINT_EVERY = 500
CORES_A_WORKER = 4  # making a batch takes about a quarter of the time that a CPU takes to learn from it


@dataclass(frozen=True)
class Run:
    checkpoint: Path
    steps: int
    cores: int = 1
    rates: tuple[float, float] = (1.0, 0.01)  # shares of the usual learning rates: at first, and at the end
    cooling: float = 1.0  # the last share of the steps, over which they fall from the one to the other
    seed: int = 0


class Batches(Dataset):
    """One for each step, from a generator of its own."""

    def __init__(self, make: Callable[[np.random.Generator], Any], seed: int) -> None:
        self._make, self._seed = make, seed

    def __getitem__(self, step: int) -> Any:
        return self._make(np.random.default_rng([self._seed, step]))


def optimise(
    network: nn.Module, make: Callable[[np.random.Generator], Any], loss: Callable[[Any], Tensor], run: Run,
    report: Callable[[nn.Module], str] = lambda _: "",
) -> nn.Module:  # fmt: skip
    """Train with Muon on the inner matrices and AdamW on the rest. Returns a network with the averaged weights.

    `make` gives a batch of numpy arrays, which `loss` gets as tensors.
    """
    network.to(DEVICE, memory_format=torch.channels_last)
    layers = [layer for layer in network.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
    inner = [layer.weight for layer in layers[1:-1] if layer.weight.shape[1] > 1]
    others = [p for p in network.parameters() if all(p is not q for q in inner)]
    optimisers = Muon(inner), torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0, fused=True)
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(AVERAGE_DECAY), use_buffers=True).eval()
    modules = {"network": network, "average": average}
    first = load_checkpoint(run.checkpoint, modules, optimisers) if run.checkpoint.exists() else 0
    workers = run.cores - 1 if DEVICE.type == "cuda" else run.cores // CORES_A_WORKER
    torch.set_num_threads(run.cores - workers)
    batches = DataLoader(
        Batches(make, run.seed), None, sampler=range(first, run.steps), num_workers=workers,
        multiprocessing_context=WORKERS if workers else None,
    )  # fmt: skip
    started, losses = time.perf_counter(), []
    for step, batch in enumerate(batches, first + 1):
        pace = min(step / WARM_UP, 1) * float(np.interp(step / run.steps, (1 - run.cooling, 1), run.rates))
        network.train().zero_grad()
        value = loss(batch)
        value.backward()
        for optimiser, rate in zip(optimisers, (MATRIX_RATE, OTHER_RATE), strict=True):
            optimiser.param_groups[0]["lr"] = rate * pace
            optimiser.step()
        losses.append(value.detach())
        if step % AVERAGE_EVERY == 0:
            average.update_parameters(network)
        if step % CHECKPOINT_EVERY == 0 or step == run.steps:
            save_checkpoint(run.checkpoint, step, modules, optimisers)
            progress = f"step {step}  {time.perf_counter() - started:.0f} s  loss {torch.stack(losses).mean():.4f}"
            print(f"{run.checkpoint.stem}: {progress}  {report(average.module)}", flush=True)
            losses.clear()
    return average.module.cpu()
