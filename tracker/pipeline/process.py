"""Settings for a whole process. The commands and the window apply them; the Python API leaves them to its caller."""

import importlib
import sys

import cv2

SCIPY_BLAS = "scipy.linalg.cython_blas"


def slim_process() -> None:
    cv2.setNumThreads(1)  # OpenCV's workers would only spin on pictures this small
    # numba loads scipy's BLAS just to see whether it is there. No kernel uses it, and it costs memory and time.
    if SCIPY_BLAS not in sys.modules:
        sys.modules[SCIPY_BLAS] = None  # type: ignore[assignment]
        try:
            importlib.import_module("numba.np.arraymath")
        finally:
            del sys.modules[SCIPY_BLAS]
