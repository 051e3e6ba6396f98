"""Running an ONNX network on one thread."""

from functools import cache
from pathlib import Path

import onnxruntime

from tracker.core.errors import ModelError
from tracker.core.files import MODELS


@cache
def shipped_network(name: str) -> onnxruntime.InferenceSession:
    return load_network(MODELS / f"{name}.onnx")


def load_network(path: Path) -> onnxruntime.InferenceSession:
    """It may be run from several threads at once."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    try:
        return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ModelError(f"{path} is missing or damaged; install raftrack again") from error
