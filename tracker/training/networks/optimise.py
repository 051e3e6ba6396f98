"""The training loop that all networks share, and their export to ONNX."""

import io
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from tracker.files import write_atomically
from tracker.training.networks.muon import Muon

MATRIX_RATE, OTHER_RATE = 0.004, 0.002
WARM_UP = 100  # steps
CHECKPOINT_EVERY = 500


def optimise(
    network: nn.Module, loss: Callable[[], Tensor], steps: int, checkpoint: Path, report: Callable[[], str],
    vigour: float = 1.0,
) -> None:  # fmt: skip
    """Train with Muon on the inner weight matrices and AdamW on the rest, resuming from `checkpoint`.

    `vigour` scales both rates.
    """
    network.to(memory_format=torch.channels_last)
    inner = [p for p in network.parameters() if p.ndim > 1][1:-1]
    others = [p for p in network.parameters() if all(p is not q for q in inner)]
    muon, adam = Muon(inner), torch.optim.AdamW(others, weight_decay=0, fused=True)
    first = restore(network, checkpoint) if checkpoint.exists() else 0
    started, running = time.process_time(), 0.0
    for step in range(first, steps):
        pace = vigour * min((step - first + 1) / WARM_UP, 1, 0.01 + (1 - step / steps) / 0.7)
        network.train().zero_grad()
        value = loss()
        value.backward()
        muon.step(MATRIX_RATE * pace)
        adam.param_groups[0]["lr"] = OTHER_RATE * pace
        adam.step()
        running += value.item() / CHECKPOINT_EVERY
        if (step + 1) % CHECKPOINT_EVERY == 0 or step + 1 == steps:
            _save(network, step + 1, checkpoint)
            network.eval()
            print(
                f"step {step + 1}  cpu {time.process_time() - started:.0f} s  loss {running:.4f}  {report()}",
                flush=True,
            )
            running = 0.0
    network.eval()


def _save(network: nn.Module, step: int, checkpoint: Path) -> None:
    buffer = io.BytesIO()
    np.savez(buffer, step=step, **{name: value.numpy() for name, value in network.state_dict().items()})
    write_atomically(checkpoint, buffer.getvalue())


def restore(network: nn.Module, checkpoint: Path) -> int:
    """Load a checkpoint's weights, and return its step."""
    with np.load(checkpoint) as saved:
        network.load_state_dict({name: torch.tensor(saved[name]) for name in network.state_dict()})
        return int(saved["step"])


def traced(network: nn.Module, example: Tensor, outputs: list[str], any_size: bool = False) -> onnx.ModelProto:
    buffer = io.BytesIO()
    sizes = {"picture": {2: "height", 3: "width"}} if any_size else None
    torch.onnx.export(
        network.eval(), (example,), buffer, input_names=["picture"], output_names=outputs, dynamic_axes=sizes,
        opset_version=17, dynamo=False,
    )  # fmt: skip
    return onnx.load_from_string(buffer.getvalue())
