"""Networks as the files that tracking loads: plain layers, with each normalisation folded into its weights."""

import math
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from tracker.core.scheme import POINTS
from tracker.networks.convolution import Plan, Stack
from tracker.networks.file import save_network
from tracker.training.networks.architectures import POINT_SCALE, SUMMARY, Aligner, Guess, Residual

MANUAL_SHARE = 0.4  # of the way from the labelling models' points to 300-W's people's; users compare with both
LEAN_SHARE = 0.7  # of 300-W's lean to one side, which MediaPipe's points lack and dlib's have


def export_layers(network: nn.Module, path: Path, **arrays: np.ndarray) -> None:
    save_network(path, [_stack(network.eval())], **arrays)


def in_a_row(guess: Guess) -> Tensor:
    """As `tracker.networks.aligner` reads it."""
    points = guess.points + MANUAL_SHARE * guess.manual
    whole = guess.face[:, None], guess.covered[:, None], guess.pose, guess.identity, guess.expression
    return torch.cat([points.flatten(1), guess.log_errors, guess.visible, *whole], 1)


@torch.no_grad()
def export_aligner(aligner: Aligner, path: Path) -> None:
    """In the stacks of `tracker.networks.voting`."""
    body = aligner.eval().body
    stacks = [_stack(body.first, body.fine), *map(_stack, (body.coarse, body.summary, body.context))]
    # All that follows the summary is linear, so it is one layer, whose weights are its answers to unit vectors.
    answers = in_a_row(aligner.read(torch.eye(SUMMARY + 1, SUMMARY), torch.zeros(POINTS, 2))).numpy()
    stacks[2].append(((answers[:-1] - answers[-1])[None, None], answers[-1], Plan(1, 0, False, False)))
    voters, (weights, biases, plan) = _stack(body.voters, body.votes)
    units = np.array([1, POINT_SCALE, POINT_SCALE], np.float32).repeat(POINTS)
    stacks.append([voters, (weights * units, biases * units, plan)])
    save_network(path, stacks, lean=LEAN_SHARE * POINT_SCALE * aligner.lean.numpy())


@torch.no_grad()
def _stack(*modules: nn.Module) -> Stack:
    """A full layer becomes a convolution over the whole of its input."""
    stack: Stack = []
    residual = False
    for module in nn.Sequential(*modules).modules():
        match module:
            case Residual():
                residual = True
            case nn.Conv2d() | nn.Linear():
                weights, plan = module.weight, Plan(1, 0, False, residual)
                if isinstance(module, nn.Linear):
                    inputs = len(stack[-1][1])
                    weights = weights.unflatten(1, (inputs, -1, math.isqrt(module.in_features // inputs)))
                else:
                    plan = plan._replace(stride=module.stride[0], padding=module.padding[0])
                biases = torch.zeros(len(weights)) if module.bias is None else module.bias
                stack.append((weights.permute(2, 3, 1, 0).numpy(), biases.numpy(), plan))
                residual = False
            case nn.BatchNorm1d() | nn.BatchNorm2d():
                (weights, biases, plan), gains = stack.pop(), module.weight / (module.running_var + module.eps).sqrt()
                shifts = module.bias - gains * module.running_mean
                stack.append((weights * gains.numpy(), biases * gains.numpy() + shifts.numpy(), plan))
            case nn.ReLU():
                stack[-1] = *stack[-1][:2], stack[-1][2]._replace(rectified=True)
    return stack
