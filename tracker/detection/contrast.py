"""The detector's view of a picture. Training and tracking share it."""

import cv2
import numpy as np

FACE_WIDTH = 14.0  # the face width, in pixels of its pyramid level, that the detector expects
WINDOW, STRIDE = 24, 4  # pixels that one output sees, and between two outputs
NEIGHBOURHOOD = (13, 13)  # about one face, so that its contrast is not set by the background
FLOOR = 3.0  # grey levels; keeps sensor noise on a blank wall from looking like texture


def local_contrast(picture: np.ndarray) -> np.ndarray:
    """Each float32 pixel's difference from its neighbourhood, in units of the usual difference there."""
    detail = picture - cv2.blur(picture, NEIGHBOURHOOD, borderType=cv2.BORDER_REPLICATE)
    return np.asarray(detail / (cv2.blur(np.abs(detail), NEIGHBOURHOOD, borderType=cv2.BORDER_REPLICATE) + FLOOR))
