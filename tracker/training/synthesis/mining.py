"""What first networks add to the training data: labels for FairFace's hard faces, and the clutter that fools them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tracker.detection.detector import NetworkDetector
from tracker.detection.tiles import pyramid
from tracker.model.geometry import mean_distance, offset, similarity
from tracker.networks.aligner import VIEWS, Aligner
from tracker.sources.images import read_grey
from tracker.training.labels.photographs import Kind, Photograph
from tracker.training.synthesis.clutter import Clutter, Spot

FAIRFACE_WIDTH = 0.72  # of its picture: a face's usual width
PASSES = 3  # of the aligner, to settle on a face
SURE_ODDS, SURE_ERROR = 3.0, 0.034  # log odds of a face, and the error expected in face widths, for a label to be kept
AGREEMENT = 0.022  # face widths between the points of a picture and of its mirror image, at most
ASTRAY = 0.35  # face widths from the picture's middle, past which the face is somebody else's
TEMPTING = -2.5  # the detector's log odds from which a spot is a hard negative
HARD_NEGATIVES = 40_000


def relabelled(images: Sequence[Path], aligner: Aligner) -> Iterator[Photograph]:
    """Those on which the aligner is sure of itself. Their points are model-labelled."""
    for file in images:
        image = read_grey(file)
        middle = placement = similarity(FAIRFACE_WIDTH * len(image), 0, len(image) / 2, len(image) / 2)
        for _ in range(PASSES):
            placement = aligner.align(image, placement).placement
        plain, mirrored = (aligner.align(image, placement, view) for view in range(2))
        steady = mean_distance(plain.points, mirrored.points) < AGREEMENT * plain.width
        if steady and plain.face > SURE_ODDS and plain.error < SURE_ERROR and offset(middle, placement) < ASTRAY:
            yield Photograph(file, aligner.averaged(image, placement, len(VIEWS)).points, Kind.RELABELLED)


def hard_negatives(clutter: Clutter, detector: NetworkDetector, aligner: Aligner | None = None) -> list[Spot]:
    """The spots of the clutter that the detector likes. Those that it, or else the aligner, likes best come first."""
    scored = []
    for number, picture in enumerate(clutter.pictures):
        for tile in pyramid(*picture.shape):
            scored += [
                (one.score, Spot(number, one.placement)) for one in detector.scan(picture, tile, threshold=TEMPTING)
            ]
    scored = sorted(scored, key=lambda pair: -pair[0])[:HARD_NEGATIVES]
    if aligner:
        odds = [aligner.align(clutter.pictures[spot.picture], spot.placement, quick=True).face for _, spot in scored]
        scored = sorted(zip(odds, (spot for _, spot in scored), strict=True), key=lambda pair: -pair[0])
    return [spot for _, spot in scored]
