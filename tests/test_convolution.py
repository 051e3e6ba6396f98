import numpy as np
import pytest

from tracker.core.errors import ModelError
from tracker.networks.convolution import Plan, forward
from tracker.networks.file import load_network, save_network

LAYERS = [
    (5, 1, 48, Plan(2, 1, True, False)),
    (3, 48, 48, Plan(1, 1, True, True)),
    (2, 48, 16, Plan(1, 0, True, False)),
    (3, 16, 7, Plan(1, 0, False, False)),
]


@pytest.mark.parametrize(("size", "gain"), [((11, 11), 1), ((14, 23), 1e4), ((25, 12), 1e-4)])
def test_the_kernel_is_a_convolution(tmp_path, size, gain):
    random, stack = np.random.default_rng(0), []
    expected = picture = gain * random.normal(size=(*size, 1)).astype(np.float32)
    for side, inputs, outputs, plan in LAYERS:
        weights = random.normal(0, 0.1, (side, side, inputs, outputs)).astype(np.float16)  # as the file holds them
        biases = gain * random.normal(size=outputs)
        stack.append((weights, biases, plan))
        padded = np.pad(expected, [(plan.padding,), (plan.padding,), (0,)])
        windows = np.lib.stride_tricks.sliding_window_view(padded, (side, side), (0, 1))[:: plan.stride, :: plan.stride]
        result = (np.einsum("yxirc,rcio->yxo", windows, weights) + biases).clip(0 if plan.rectified else None)
        expected = result + expected if plan.residual else result
    save_network(tmp_path / "layers.npz", [stack])
    outputs = forward(load_network(tmp_path / "layers.npz").stacks[0][:], picture)
    np.testing.assert_allclose(outputs[..., :7], expected, atol=np.abs(expected).max() / 1500)


def test_a_damaged_network_is_named(tmp_path):
    (tmp_path / "eye.npz").write_bytes(b"PK\x03\x04")
    with pytest.raises(ModelError, match=r"eye\.npz is missing or damaged"):
        load_network(tmp_path / "eye.npz")
