"""The tuned constants of fitting a region.

Lengths are in widths of the region, residuals and noise in units of its contrast, and spreads in standard deviations
of a mode. A pace is the spread of a change in 1/30 s; it grows with the root of the time between frames.
"""

from dataclasses import dataclass, replace
from math import inf

LEVEL_STEP = 2**0.25  # the ratio between the working widths for which a model is filtered
HYSTERESIS = 0.75  # steps by which such a level, or a downscale factor, may be off before it changes
FIRST_RESIDUAL = 0.2  # assumed before any fit
MAX_RESIDUAL = 0.5  # the most that counts as noise, so that one bad frame does not blind the next fit
LEAST_RESIDUAL = 0.002  # added to it, so that a perfect picture still has some jitter to divide by
RELAXING = 0.5  # the share of its earlier bends that the mesh gives up at each new one, lest they drag the jaw
DISTANT = 0.45  # of a calibrated model's width: it knows a smaller face better than the aligner, which only rescues it


@dataclass(frozen=True)
class Tuning:
    # The solver
    working_width: float = 26  # pixels across the region that the fitter sees, if the source has them
    iterations: int = 7  # at most, in one fit
    tolerance: float = 0.12  # working pixels, and less on a region under that width; a smaller step ends the fit
    hessian_lasts: int = 16  # fits; an old Hessian only slows a fit, and does not move its end
    noise: float = 0.05  # of a pixel, at least
    noise_gain: float = 2.2  # the share of the last residual that counts as noise too: a poor model leans on its priors
    noise_exponent: float = 1.0  # the power of its width by which noise shrinks on a region under the working width
    outlier: float = 4.0  # noises, beyond which a residual, such as a hand's, counts less and less
    # Priors on shape and movement
    shape_modes: int = 28  # of the model's, at most
    shape_spread: float = 0.3  # around the last keyframe's shape: one face varies less than all faces
    shape_pace: float = 0.25  # of each shape mode
    turn_pace: float = 0.03  # of the log size, and of the angle in radians
    shift_pace: float = 0.05  # of the movement that momentum does not foresee
    momentum: float = 0.8  # the share of its speed that a region is expected to keep for 1/30 s
    # Priors on appearance
    generic_textures: int = 4  # of the model's appearance modes, kept beside the keyframes for unseen expressions
    texture_spread: float = 1.0  # of the model's appearance modes, until a keyframe is learned
    generic_spread: float = 0.5  # of the model's appearance modes, once a keyframe is learned
    exemplars: int = 8  # keyframes remembered
    exemplar_spread: float = 0.15  # of each keyframe's weight
    texture_pace: float = 0.1  # of the weights of appearance modes and keyframes
    light_spread: float = 0.3  # of gain, offset and the two ramps
    light_pace: float = 0.1  # of gain, offset and the two ramps
    recency: float = 0.95  # the expected weight of a keyframe, against that of the next newer one
    # Keyframes
    gain: float = 0.9  # the share of the way that a keyframe pulls the fit toward the aligner
    resting_gain: float = 0.6  # the share of that pull on a face that has not changed
    surprise: float = 3.0  # expected errors between the fit and the aligner, from which a keyframe pulls all the way
    group_surprise: float = 2.2  # expected errors from which it pulls the mouth, brows or eyes all the way
    novel_residual: float = 0.11  # growth of the residual that asks for a keyframe
    novel_shape: float = 0.04  # change of shape that asks for a keyframe
    noise_ceiling: float = 0.15  # a residual above this always counts as growth, never as the camera's noise
    jitter: float = 0.5  # working pixels of movement, for each unit of residual, that may be only the fit's noise


FACE = Tuning()
# A calibrated model's modes are the person's own, and are taken at their full size.
CALIBRATED = replace(
    FACE, shape_spread=1.5, shape_pace=1.0, noise_gain=0.7, generic_spread=1.0, texture_pace=0.6,
    surprise=0.7, noise_exponent=0,
)  # fmt: skip
# Without keyframes there is only the generic model, and the first shape to start from.
BARE = replace(FACE, shape_spread=0.6, shape_pace=1.0, noise_gain=0.7, noise_exponent=0, outlier=2.0, iterations=5)
# One picture has no frame before it to be held near.
STILL = Tuning(
    shape_modes=200, shape_spread=1.0, noise=0.2, outlier=4.0, shape_pace=inf, turn_pace=0.1, shift_pace=0.2,
    texture_pace=inf, light_pace=inf,
)  # fmt: skip
# No priors, no robust weights, and no light modes beyond normalising the contrast.
PRINTED = replace(
    STILL, shape_spread=1e3, texture_spread=1e3, light_spread=1e-3, outlier=1e6, turn_pace=inf, shift_pace=inf
)
SIDE_WIDTH = 0.8  # of the working width, for a face from the side, which is narrower for its height


def for_face(calibrated: bool, keyframes: bool, frontal: bool) -> Tuning:
    tuning = CALIBRATED if calibrated else FACE if keyframes else BARE
    return tuning if frontal else replace(tuning, working_width=SIDE_WIDTH * tuning.working_width)
