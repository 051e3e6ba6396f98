"""The quickest type for training on this CPU."""

import torch

ROUGH = torch.bfloat16 if torch.ops.mkldnn._is_mkldnn_bf16_supported() else torch.float32


def roughly(enabled: bool = True) -> torch.autocast:
    """A context in which networks compute in that type."""
    return torch.autocast("cpu", torch.bfloat16, enabled and torch.bfloat16 == ROUGH)
