"""Running an ONNX network on one thread."""

from functools import cache

import onnxruntime

from tracker.errors import ModelError
from tracker.files import MODELS


@cache
def network(name: str) -> onnxruntime.InferenceSession:
    """A shipped network. It may be run from several threads at once."""
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    # Plans and arenas, kept for every size of picture, cost megabytes and save no time.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    path = MODELS / f"{name}.onnx"
    try:
        return onnxruntime.InferenceSession(path.read_bytes(), options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise ModelError(f"{path} is missing or damaged; install raftrack again") from error
