"""The constants of a follower. Lengths are in widths of the part that it follows."""

from dataclasses import dataclass, replace
from math import inf


@dataclass(frozen=True)
class Tuning:
    working_width: float = 26  # pixels across the part that the fitter sees, if the source has them
    iterations: int = 7  # at most, a frame
    tolerance: float = 0.07  # a smaller step ends the fit; in pixels of a part that has the working width
    hessian_lasts: int = 8  # frames; an old Hessian only slows the fit, and does not move its end
    noise: float = 0.05  # the least pixel noise, in units of the contrast
    noise_gain: float = 2.8  # the last residual counts as noise too: a poor model leans on its priors
    crowding: float = 1.0  # the power of the part's width by which that noise shrinks on a smaller one
    outlier: float = 4.0  # residuals beyond this many noises, such as a hand's, count less and less
    shape_modes: int = 28
    shape_spread: float = 0.25  # of the generic modes: one face varies less than all faces
    shape_pace: float = 0.45  # how far they move in a frame, in standard deviations
    turn_pace: float = 0.03  # the change of size and angle in a frame
    shift_pace: float = 0.05  # the unforeseen movement in a frame
    momentum: float = 0.8  # the share of the last movement that is expected again
    generic_textures: int = 4  # kept beside the keyframes, so that unseen expressions stay reachable
    texture_spread: float = 1.0  # of the model's own appearance modes, until a keyframe is learned
    generic_spread: float = 0.5  # and after
    exemplars: int = 8  # keyframes remembered
    exemplar_spread: float = 0.15
    texture_pace: float = 0.1
    light_spread: float = 0.3
    light_pace: float = 0.1
    recency: float = 0.95  # the expected weight of a keyframe, against the next newer one
    gain: float = 0.7  # how far a keyframe pulls the fit toward the aligner
    rest: float = 0.7  # the share of that pull on a face that has not changed
    calm: float = 0.15  # a residual above this is never taken for the camera's noise
    surprise: float = 3.0  # a disagreement of this many expected errors pulls all the way
    part_surprise: float = 1.5  # or of this many, for the mouth, brows or eyes by themselves
    glide: float = 0.6  # the share of a keyframe's correction still hidden after each frame
    stillness: float = 0.35  # movements under this many working pixels a unit of residual are noise
    unrest: float = 0.08  # a keyframe is due once the residual has grown by this much
    stride: float = 0.02  # or once the shape has changed by this much


FACE = Tuning()
EYES = Tuning(working_width=30, shape_modes=12, shape_spread=0.3, tolerance=0.3, gain=0.9, unrest=0.12)
# A calibrated model's modes are the person's own, and are taken at their full size.
CALIBRATED = replace(
    FACE, shape_spread=1.5, shape_pace=1.0, noise_gain=0.7, generic_spread=1.0, texture_pace=0.6,
    surprise=0.7, crowding=0,
)  # fmt: skip
# Without keyframes there is only the generic model, and the first shape to start from.
BARE = replace(FACE, shape_spread=0.6, shape_pace=1.0, noise_gain=0.7, crowding=0, outlier=2.0, iterations=5)
# One picture has no frame before it to be held near.
STILL = Tuning(
    shape_modes=200, shape_spread=1.0, noise=0.2, outlier=4.0, shape_pace=inf, turn_pace=0.1, shift_pace=0.2,
    texture_pace=inf, light_pace=inf,
)  # fmt: skip
# No priors, no robust weights, and no light modes beyond normalising the contrast.
PRINTED = replace(
    STILL, shape_spread=1e3, texture_spread=1e3, light_spread=1e-3, outlier=1e6, turn_pace=inf, shift_pace=inf
)
