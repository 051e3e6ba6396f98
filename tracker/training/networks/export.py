"""Networks as the files that tracking loads. The aligners and the embedder get 8 bits, for half the time."""

import io
import json
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import torch
from onnxruntime import quantization
from torch import Tensor, nn

from tracker.core.files import write_arrays, write_atomically
from tracker.networks import crop
from tracker.training.networks.architectures import POINT_SCALE
from tracker.training.synthesis.windows import SIDE

INPUT = "picture"
BLANK_CROP = torch.zeros(1, 1, crop.SIZE, crop.SIZE, dtype=torch.uint8)
MANUAL_SHARE = 0.4  # of the way from the labelling models' points to 300-W's people's; users compare with both
LEAN_SHARE = 0.7  # of 300-W's lean to one side, which MediaPipe's points lack and dlib's have
OUTPUT_LAYERS = ("/last/", "/votes/")  # these, and all that follows them, need finer steps than 8 bits give
QUANTISED = {"Conv", "Relu", "Add", "Gemm", "Resize", "Flatten"}


class Exported(nn.Module):
    """From one standardised crop to what `tracker.networks.aligner` reads."""

    def __init__(self, aligner: nn.Module) -> None:
        super().__init__()
        self.aligner = aligner

    def forward(self, picture: Tensor) -> Tensor:
        guess = self.aligner((picture.float() - crop.MIDDLE) * crop.STEP)
        points = guess.points + MANUAL_SHARE * guess.manual
        per_point = points.flatten(1), guess.log_errors.exp(), guess.visible.sigmoid()
        whole = guess.face[None], guess.covered[None], guess.pose, guess.identity, guess.expression
        return torch.cat([*per_point, *whole], 1)


class Examples(quantization.CalibrationDataReader):
    def __init__(self, crops: np.ndarray) -> None:
        self._inputs = ({INPUT: one[None]} for one in crops)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


def _traced(network: nn.Module, example: Tensor, any_size: bool = False) -> onnx.ModelProto:
    buffer, sizes = io.BytesIO(), {INPUT: {2: "height", 3: "width"}} if any_size else None
    # The tracing exporter is deprecated, but it names nodes after their layers, by which they are chosen for 8 bits.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            network.eval(), (example,), buffer, input_names=[INPUT], dynamic_axes=sizes, opset_version=17, dynamo=False
        )
    return onnx.load_from_string(buffer.getvalue())


def _inner_nodes(graph: onnx.GraphProto) -> list[str]:
    """Those before the output layers, but for the first layer: without VNNI, its large inputs would overflow."""
    second = [place for place, node in enumerate(graph.node) if node.op_type == "Conv"][1]
    after_outputs, names = set[str](), []
    for node in graph.node[second:]:
        if any(layer in node.name for layer in OUTPUT_LAYERS) or after_outputs.intersection(node.input):
            after_outputs.update(node.output)
        elif node.op_type in QUANTISED:
            names.append(node.name)
    return names


def _quantised(model: onnx.ModelProto, crops: np.ndarray) -> onnx.ModelProto:
    with TemporaryDirectory() as folder:
        quantization.quantize_static(
            model, Path(folder, "model.onnx"), Examples(crops), quantization.QuantFormat.QOperator, per_channel=True,
            nodes_to_quantize=_inner_nodes(model.graph), activation_type=quantization.QuantType.QUInt8,
            calibrate_method=quantization.CalibrationMethod.Percentile,
        )  # fmt: skip
        return onnx.load(Path(folder, "model.onnx"))


def export_aligner(aligner: nn.Module, crops: np.ndarray | None, path: Path) -> None:
    """`crops` are (count, 1, size, size) examples, from which each layer's range is taken. None keeps it in floats."""
    model = _traced(Exported(aligner), BLANK_CROP)
    if crops is not None:
        model = _quantised(model, crops)
    lean = LEAN_SHARE * POINT_SCALE * aligner.get_parameter("lean").detach().numpy().astype(float)
    onnx.helper.set_model_props(model, {"lean": json.dumps(lean.round(5).tolist())})
    write_atomically(path, model.SerializeToString())


def export_detector(detector: nn.Module, path: Path) -> None:
    write_atomically(path, _traced(detector, torch.zeros(1, 1, SIDE, SIDE), any_size=True).SerializeToString())


def export_embedder(embedder: nn.Module, crops: np.ndarray, path: Path) -> None:
    write_atomically(path, _quantised(_traced(embedder, BLANK_CROP), crops).SerializeToString())


def export_layers(network: nn.Sequential, path: Path, **arrays: np.ndarray) -> None:
    """As the plain layers that `tracker.networks.convolution` runs, with each normalisation folded into its weights."""
    *hidden, last = network.eval()
    layers = [*(nn.utils.fuse_conv_bn_eval(convolution, norm) for convolution, norm, _ in hidden), last]
    arrays["strides"] = np.array([layer.stride[0] for layer in layers])
    for number, layer in enumerate(layers):
        arrays[f"weights_{number}"] = layer.weight.detach().permute(2, 3, 1, 0).half().numpy()
        arrays[f"biases_{number}"] = layer.bias.detach().numpy()
    write_arrays(path, arrays)
