"""A face's expression by Apple's names, and the resting face that counts as zero."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from tracker.core.scheme import EXPRESSIONS

BLENDSHAPES = tuple(EXPRESSIONS)
PLACES = {name: EXPRESSIONS.index(name) for name in BLENDSHAPES}
MOST_REST = 0.7  # a shape that rests higher would have too little range left


class Blendshapes(Mapping[str, float]):
    """From 0 to 1, and NaN where that part of the face cannot be seen. Left is the subject's."""

    def __init__(self, measured: np.ndarray, resting: Sequence[float] | None = None) -> None:
        """Both are in the order of `EXPRESSIONS`."""
        self.measured = self.array = measured  # before the resting face is taken off, and after
        if resting:
            rest = np.array(resting)
            self.array = np.maximum((measured - rest) / (1 - rest), 0)

    def __getitem__(self, name: str) -> float:
        return float(self.array[PLACES[name]])

    def __iter__(self) -> Iterator[str]:
        return iter(BLENDSHAPES)

    def __len__(self) -> int:
        return len(BLENDSHAPES)

    def __repr__(self) -> str:
        return repr(dict(self))


def resting_face(shapes: Sequence[Blendshapes]) -> tuple[float, ...]:
    """For `Settings.resting_face`, from some frames of a face at rest. A blink among them does no harm."""
    if not shapes:
        raise ValueError("a resting face needs at least one frame with a face")
    usual = np.ma.median(np.ma.masked_invalid([one.measured for one in shapes]), axis=0).filled(0)
    usual[np.char.startswith(EXPRESSIONS, "eyeLook")] = 0  # where the eyes happen to point is no part of a face
    return tuple(usual.clip(0, MOST_REST).round(3).tolist())
