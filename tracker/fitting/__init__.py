"""The fitters, their shared solver and their kernels."""
