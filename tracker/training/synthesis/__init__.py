"""Making examples for the networks, without PyTorch."""
