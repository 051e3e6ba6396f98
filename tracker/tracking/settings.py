"""What a user can choose about tracking."""

from dataclasses import dataclass

from tracker import limits
from tracker.fitting.fitters import FITTERS

NETWORK = "network"
ALGORITHMS = (*FITTERS, NETWORK)


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A value out of range raises `ValueError`."""

    algorithm: str = "raf-interp"
    downscale: int | None = None  # a fixed factor; None follows the face's size
    face_width: float | None = None  # or the face's width in the pixels that the fitter sees
    keyframes: bool = True
    max_faces: int = 1
    intrinsics: tuple[float, float, float, float] | None = None  # fx, fy, cx, cy in pixels, for head pose

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            raise ValueError(f"no algorithm is called {self.algorithm!r}; choose from {', '.join(ALGORITHMS)}")
        if self.downscale is not None and self.face_width is not None:
            raise ValueError("give a downscale factor or a face width, not both")
        for name, value, low, high in (
            ("the downscale factor", self.downscale, 1, limits.MAX_DOWNSCALE),
            ("the face width", self.face_width, limits.MIN_WORKING_WIDTH, limits.MAX_WORKING_WIDTH),
            ("the number of faces", self.max_faces, 1, limits.MAX_FACES),
        ):
            if value is not None and not low <= value <= high:
                raise ValueError(f"{name} must be from {low} to {high}, not {value}")
        if self.downscale is not None and not isinstance(self.downscale, int):
            raise ValueError(f"the downscale factor must be a whole number, not {self.downscale}")
        if (camera := self.intrinsics) and not (
            len(camera) == 4 and min(camera[:2]) > 0 and sum(map(abs, camera)) < 1e9
        ):
            raise ValueError("intrinsics must be fx, fy, cx and cy in pixels, with fx and fy above 0")
