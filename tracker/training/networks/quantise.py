"""Exporting an aligner with 8-bit weights and activations, which more than halves its time."""

import copy
import json
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from tracker.files import write_atomically
from tracker.model.scheme import IBUG_POINTS
from tracker.tracking import crop
from tracker.training.networks.architectures import Aligner
from tracker.training.networks.optimise import traced

QUANTISED = {"Conv", "Relu", "Add", "Gemm", "Resize", "Flatten", "Transpose"}
OUTPUT_LAYERS = ("/last/", "/votes/")  # these, and all that follows them, need finer steps than 8 bits give
INPUT = "picture"


class Export(nn.Module):
    """From the patches of one crop to the outputs that tracking uses."""

    def __init__(self, aligner: Aligner) -> None:
        super().__init__()
        self.aligner = copy.deepcopy(aligner)
        first = next(layer for layer in self.aligner.modules() if isinstance(layer, nn.Conv2d))
        weights = nn.functional.pad(first.weight.detach().flatten(1), (0, crop.PATCH_BYTES - crop.PATCH**2))
        # AVX2 adds two products in 16 bits, which this layer's large inputs would overflow. A weight on a
        # patch's padding, which is always 0, leaves the others 7 bits.
        weights[:, -1] = 2 * weights.abs().amax(1)
        first.weight, first.stride, first.padding = nn.Parameter(weights[:, :, None, None]), (1, 1), (0, 0)

    def forward(self, patches: Tensor) -> tuple[Tensor, Tensor]:
        guess = self.aligner.guess(patches.permute(0, 3, 1, 2))
        error = guess.log_errors[:, :IBUG_POINTS].exp().mean(1)
        return guess.points, torch.cat([guess.face, guess.covered, error])


class Examples(quantization.CalibrationDataReader):
    def __init__(self, crops: np.ndarray) -> None:
        self._inputs = ({INPUT: _contrasts(one[0])} for one in crops)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


def _contrasts(standard: np.ndarray) -> np.ndarray:
    return (crop.patches(standard).astype(np.float32) - crop.MIDDLE) * np.float32(crop.STEP)


def _inner_nodes(graph: onnx.GraphProto) -> list[str]:
    inner, names = {INPUT}, []
    for node in graph.node:
        if node.op_type in QUANTISED and node.input[0] in inner and not any(k in node.name for k in OUTPUT_LAYERS):
            inner.update(node.output)
            names.append(node.name)
    return names


def _diffuse_errors(graph: onnx.GraphProto, exact: dict[str, np.ndarray]) -> None:
    """Round each kernel's weights so that their errors cancel: neighbouring inputs are much alike."""
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    for name, weights in exact.items():
        if weights.ndim == 4 and (rounded := tensors.get(f"{name}_quantized")):
            levels = weights / onnx.numpy_helper.to_array(tensors[f"{name}_scale"]).reshape(-1, 1, 1, 1)
            window = crop.PATCH_BYTES if weights.shape[1:] == (crop.PATCH_BYTES, 1, 1) else weights[0, 0].size
            levels = levels.reshape(-1, window)
            whole = levels.round()
            excess, errors = (whole - levels).sum(1, keepdims=True).round(), whole - levels
            ranks = (-np.sign(excess) * errors).argsort(1).argsort(1)
            whole -= np.sign(excess) * (ranks < np.abs(excess))
            rounded.raw_data = whole.clip(-127, 127).astype(np.int8).tobytes()


def _take_bytes(graph: onnx.GraphProto) -> None:
    """Drop the node that would round the input to the levels in which a standard crop already comes."""
    rounding = next(node for node in graph.node if node.op_type == "QuantizeLinear")
    graph.node.remove(rounding)
    for node in graph.node:
        node.input[:] = [rounding.input[0] if name == rounding.output[0] else name for name in node.input]
    graph.input[0].type.tensor_type.elem_type = onnx.TensorProto.UINT8
    del graph.value_info[:]


def export_aligner(aligner: Aligner, crops: np.ndarray, path: Path, shapes: dict[str, np.ndarray]) -> None:
    """`crops` are examples, from which each layer's range is taken. `shapes` are stored as metadata."""
    model = traced(Export(aligner), torch.from_numpy(_contrasts(crops[0, 0])), ["points", "verdict"])
    exact = {tensor.name: onnx.numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    levels = [{"scale": np.array(crop.STEP, np.float32), "zero_point": np.array(crop.MIDDLE, np.uint8)}]
    with TemporaryDirectory() as folder:
        quantization.quantize_static(
            model, Path(folder, "model.onnx"), Examples(crops), quantization.QuantFormat.QOperator, per_channel=True,
            nodes_to_quantize=_inner_nodes(model.graph), activation_type=quantization.QuantType.QUInt8,
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={"TensorQuantOverrides": {model.graph.node[0].output[0]: levels}},
        )  # fmt: skip
        model = onnx.load(Path(folder, "model.onnx"))
    _diffuse_errors(model.graph, exact)
    _take_bytes(model.graph)
    onnx.helper.set_model_props(model, {name: json.dumps(shape.round(5).tolist()) for name, shape in shapes.items()})
    write_atomically(path, model.SerializeToString())
