"""What a user can choose about tracking."""

from dataclasses import dataclass

from tracker.core import limits
from tracker.core.blendshapes import MOST_REST
from tracker.core.scheme import EXPRESSIONS

NETWORK = "network"
ALGORITHM_SUMMARIES = {
    "raf-interp": "Allows for coarse pixels, so it holds tiny faces. The usual choice.",
    "raf-blur": "Allows for coarse pixels by blurring its model, as a camera would.",
    "aam-sic": "A classic appearance model, which fits shape and look together.",
    "aam-po": "A classic appearance model, which fits only the shape.",
    NETWORK: "A neural network places the points anew in every frame.",
}
ALGORITHMS = tuple(ALGORITHM_SUMMARIES)
DETECTOR_SUMMARIES = {
    NETWORK: "Our own network: any size and angle",
    "dlib": "dlib's HOG: slow, and from the front only",
}
Camera = tuple[float, float, float, float]  # fx, fy, cx, cy in pixels


def default_camera(height: int, width: int) -> Camera:
    """OpenFace's guess."""
    focal = (500 * width / 640 + 500 * height / 480) / 2
    return focal, focal, width / 2, height / 2


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A value out of range raises `ValueError`. numpy's numbers and arrays are taken, and stored as Python's."""

    algorithm: str = "raf-interp"
    downscale: int | None = None  # a fixed factor; None follows the face's size
    face_width: float | None = None  # or the face's width in the pixels that the fitter sees
    keyframes: bool = True
    max_faces: int = 1
    intrinsics: Camera | None = None  # for head pose
    detector: str = NETWORK
    resting_face: tuple[float, ...] | None = None  # the blendshapes that count as zero, from `resting_face`

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            raise ValueError(f"no algorithm is called {self.algorithm!r}; choose from {', '.join(ALGORITHMS)}")
        if self.detector not in DETECTOR_SUMMARIES:
            raise ValueError(f"no detector is called {self.detector!r}; choose from {', '.join(DETECTOR_SUMMARIES)}")
        if self.downscale is not None and self.face_width is not None:
            raise ValueError("give a downscale factor or a face width, not both")
        self._check("downscale", "the downscale factor", int, 1, limits.MAX_DOWNSCALE)
        self._check("face_width", "the face width", float, limits.MIN_WORKING_WIDTH, limits.MAX_WORKING_WIDTH)
        self._check("max_faces", "the number of faces", int, 1, limits.MAX_FACES)
        if self.intrinsics is not None:
            fault = "intrinsics must be fx, fy, cx and cy in pixels, with fx and fy above 0"
            try:
                camera = tuple(map(float, self.intrinsics))
            except TypeError as error:
                raise ValueError(fault) from error
            if not (len(camera) == 4 and min(camera[:2]) > 0 and sum(map(abs, camera)) < 1e9):
                raise ValueError(fault)
            object.__setattr__(self, "intrinsics", camera)
        if self.resting_face is not None:
            resting = tuple(map(float, self.resting_face))
            if len(resting) != len(EXPRESSIONS) or not all(0 <= value <= MOST_REST for value in resting):
                raise ValueError(f"a resting face must be {len(EXPRESSIONS)} values from 0 to {MOST_REST}")
            object.__setattr__(self, "resting_face", resting)

    def _check(self, field: str, name: str, kind: type[int | float], low: int, high: int) -> None:
        if (value := getattr(self, field)) is None:
            return
        if not low <= value <= high:
            raise ValueError(f"{name} must be from {low} to {high}, not {value}")
        if kind(value) != value and kind is int:
            raise ValueError(f"{name} must be a whole number, not {value}")
        object.__setattr__(self, field, kind(value))

    def camera(self, height: int, width: int) -> Camera:
        """For frames of this size."""
        return self.intrinsics or default_camera(height, width)
