"""Cameras, streams, videos and images, behind one interface."""
