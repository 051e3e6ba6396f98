"""Where training runs, and in which type it is quickest there."""

import torch

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
_HALVED = torch.cuda.is_bf16_supported() if DEVICE.type == "cuda" else torch.ops.mkldnn._is_mkldnn_bf16_supported()
ROUGH = torch.bfloat16 if _HALVED else torch.float32


def roughly() -> torch.autocast:
    """A context in which networks compute in that type."""
    return torch.autocast(DEVICE.type, torch.bfloat16, _HALVED)
