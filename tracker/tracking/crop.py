"""The square that an aligner sees. Training and tracking cut it with this same code.

A *placement* is the similarity from face units (the mean face is 1 wide, centred on the origin)
to frame pixels.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from tracker.fitting.reduce import reduce_region
from tracker.model.geometry import compose, reduction, scale_of, similarity

REDUCE_EARLY = 0.4  # reduce by 2 from 1.6 frame pixels a crop pixel: the warp alone would alias


@dataclass(frozen=True)
class Crop:
    size: int  # pixels a side
    span: float  # face widths a side

    def cut(self, frame: np.ndarray, placement: np.ndarray) -> np.ndarray:
        """The upright (size, size) float32 picture of the face at `placement`."""
        step = self.span / self.size
        corner = -step * (self.size - 1) / 2
        factor = max(1, int(scale_of(placement) * step + REDUCE_EARLY))
        reach = (abs(placement[0, 0]) + abs(placement[1, 0])) * self.span / 2 + 2 * factor
        left, top = math.floor(placement[0, 2] - reach), math.floor(placement[1, 2] - reach)
        side = math.ceil(2 * reach / factor) + 1
        region = reduce_region(frame, left, top, side, side, factor)
        to_region = compose(reduction(factor, left, top), compose(placement, similarity(step, 0, corner, corner)))
        return cv2.warpAffine(region, to_region, (self.size, self.size), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


CROP = Crop(96, 1.44)  # the aligners'
