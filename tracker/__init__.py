"""raftrack: a real-time face tracker. The Python interface is `tracker.api`."""

import os

# OpenCV reads this as it is imported. Without it, Windows takes 20 s to open a camera.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
