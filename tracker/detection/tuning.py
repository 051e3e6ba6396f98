"""The tuned constants of finding faces. Odds are log odds; budgets count work, so that every run finds the same."""

import math
from typing import NamedTuple

# The detector
THRESHOLD = 0.0  # its odds from which a window is a candidate, on a level the size of VGA
LENIENCE = 0.25  # how much lower that is for each e-fold fewer pixels in the level, and so fewer places to be wrong
LIKELY = 1.0  # its odds above which candidates are tried largest first, and not best first

# Confirming a candidate with the aligner
MIN_WIDTH = 8.0  # pixels; the networks know no smaller face
HOPELESS_ODDS = -2.0  # of a new face after one pass, below which a second is not worth its time
HELD_ODDS = -0.5  # that a face needs in order to be kept
FIRM_ODDS = 4.0  # under which the aligner may have slipped off it, and the detector is asked too
RETURNING_ODDS = 1.0  # that a face needs in order to be taken up again where it was lost
NEW_ODDS = 3.5  # that a new face needs if it fills the frame
NEW_ODDS_GROWTH = 0.6  # and how much more for each e-fold more places in the frame where it could be
PLAIN_WIDTH, PLAIN_ODDS = 100.0, 6.0  # pixels, and what a wider one needs at least: a real one is then unmistakable
TINY_WIDTH, TINY_ODDS = 12.0, 0.8  # pixels, and how much more a candidate needs for each pixel that it is narrower
PEER_SIZE = 1.7  # the ratio of widths within which two faces are of one crowd, whose faces share those places
TURNED_ODDS = 3.0  # more that a new face needs if it lies on its side or upside down, which is rare
DETECTOR_CREDIT = 0.5  # the share of the detector's odds that count toward those
USUAL_ERROR = 0.038  # face widths that the aligner expects to be off on a small face; on clutter it expects more
CLEAR_WIDTH, CLARITY_POWER = 40.0, 0.5  # pixels, past which that falls by this power of the width
ERROR_ODDS = 150.0  # odds against a new face, for each face width of expected error beyond the usual
RETURN_ERROR_ODDS = 50.0  # the same, near where a face has just been
MAX_ERROR = 0.07  # face widths; the aligner expects more only of a face that it cannot place
STREAKED_SCORE = 1.5  # the detector's odds from which it vouches for a held face that the aligner finds too blurred
STREAKED_ODDS, STREAKED_ERROR = -10.0, 0.11  # what is then still asked of the aligner; the confidence shows its doubt
AGREEING = 0.3  # face widths between the detector's face and the aligner's, within which both mean the same
RESIZED = 0.25  # the log of a ratio of widths that a face which is not firm may not change by in a frame
SETTLED = 0.08  # face widths between a crop and its result, within which another pass gains nothing

# Searching
SAME_SPOT = 0.5  # face widths between two centres that cannot be two faces
RETRY_AFTER = 10  # searches for which a refused candidate is passed over, so that others get their turn
PROMISING = 3.0  # the detector's odds from which that wait starts at one search, and doubles: a blur soon passes
COARSE_SHARE = 0.3  # of a search's pixels, for the levels that are scanned every time
MIDDLE_SEARCHES, FINE_SEARCHES = 2.5, 5.5  # searches spent on the middle levels and on the fine ones, in turn
TURNED_SHARE = 0.2  # of a search's pixels, spent besides on a frame turned by quarters while no face is in view
MOVED = 24  # grey levels by which a pixel must change to count as movement, well above a camera's noise
CAMERA_MOVES = 0.25  # the share of tiles with movement, from which it is the camera that moves


class Effort(NamedTuple):
    """Of one search."""

    pixels: float  # of the detector's pyramid
    refusals: int  # candidates that the aligner may turn down


GLANCE = Effort(20_000, 1)  # for a face much larger than those held, while there is no room
ROUTINE = Effort(112_000, 2)
THOROUGH = Effort(330_000, 5)  # on a first frame, and after a cut
PATIENT = Effort(1_500_000, 40)  # for several faces in a file: all of a 960×540 frame
EXHAUSTIVE = Effort(math.inf, 40)  # for a photograph
