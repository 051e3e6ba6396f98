"""Training the aligners and the detector. Only this package needs PyTorch."""
