"""Fitting one region from frame to frame, and the model that it learns as it goes."""
