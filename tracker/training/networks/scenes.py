"""An endless supply of small pictures, with a face or without, for any of the networks."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from tracker.model.geometry import compose, fit_similarity, invert, scale_of, similarity, transform
from tracker.model.scheme import IBUG_POINTS, MIRROR
from tracker.model.warp import triangulate, warp_image
from tracker.training.networks import camera
from tracker.training.networks.clutter import Clutter
from tracker.training.networks.complexion import CROWN, recolour
from tracker.training.networks.expressions import FOREHEAD, SURROUND, vary
from tracker.training.networks.painting import soft_hull
from tracker.training.networks.stills import Still, Stills

POOL = 3000  # varied faces kept at a time
USES = 10  # a varied face costs ten views, so it is shown about this often before it is replaced
BLENDED, PARTNERS = 0.6, 6  # the share of varied faces that mix two people, and the choice of the second
UNVARIED = 0.15  # share of views that show a photograph as it is
COVERED = 0.16


@dataclass(frozen=True)
class Spot:
    """A place in a faceless picture where a network might see a face."""

    still: Still
    placement: np.ndarray


class Scenes:
    def __init__(self, stills: Stills, random: Generator) -> None:
        self.stills, self.random = stills, random
        self.clutter = Clutter(stills, random)
        self._pool = [self._varied() for _ in range(POOL)]

    def face(self, placement: np.ndarray, side: int, surround: bool = False) -> tuple[np.ndarray, np.ndarray, float]:
        """A view with a face near `placement`, its points, and the share of them that is covered.

        With `surround`, clutter fills the view where the photograph ends.
        """
        random, width = self.random, scale_of(placement)
        if random.random() < 1 / USES:
            self._pool[random.integers(POOL)] = self._varied()
        still = self.stills.draw(random) if random.random() < UNVARIED else self._pool[random.integers(POOL)]
        mirrored = random.random() < 0.5
        stretch = math.exp(random.normal(0, 0.03))
        distortion = np.array([[-stretch if mirrored else stretch, random.normal(0, 0.02), 0], [0, 1 / stretch, 0]])
        to_view = compose(compose(placement, distortion), invert(fit_similarity(self.stills.reference, still.points)))
        view = camera.project(still, to_view, side)
        points = transform(to_view, still.points)[MIRROR if mirrored else slice(None)]
        if surround:
            mask: np.ndarray = np.zeros((side, side), np.float32)
            reach = (width * random.uniform((0.65, 0.85), 1.3)).astype(int).tolist()
            cv2.ellipse(mask, placement[:, 2].astype(int).tolist(), reach, 0, 0, 360, (1,), -1)
            mask = cv2.blur(mask, (3, 3))
            view = cv2.blendLinear(view, self._texture(side, width), mask, 1 - mask)
        covered = 0.0
        if random.random() < COVERED:
            mask = camera.cover(view, self._texture(side, width), placement[:, 2], width, random)
            columns, rows = points.round().astype(int).clip(0, side - 1).T
            covered = float(mask[rows, columns].mean()) / 255
        return camera.record(view, width, random), points, covered

    def spot(self) -> Spot:
        random, still = self.random, self.clutter.draw(self.random)
        height, width = still.image.shape
        size = math.exp(random.uniform(math.log(10), math.log(min(height, width) / 2)))
        return Spot(still, similarity(size, random.normal(0, 0.3), *random.uniform(0.1, 0.9, 2) * (width, height)))

    def part_of_face(self) -> Spot:
        """A badly placed crop: a face is near, but is far off-centre or far too large."""
        random, still = self.random, self.stills.draw(self.random)
        if random.random() < 0.5:
            wrong = similarity(
                random.uniform(0.15, 0.5), random.normal(0, 0.3), *random.uniform((-0.6, -0.8), (0.6, 0.9))
            )
        else:
            away, angle = random.uniform(0.5, 0.9), random.uniform(0, 2 * math.pi)
            wrong = similarity(
                random.uniform(0.6, 1), random.normal(0, 0.3), away * math.cos(angle), away * math.sin(angle)
            )
        return Spot(still, compose(fit_similarity(self.stills.reference, still.points), wrong))

    def no_face(self, spot: Spot, placement: np.ndarray, side: int) -> np.ndarray:
        """A view with `spot` at `placement`."""
        view = camera.project(spot.still, compose(placement, invert(spot.placement)), side)
        return camera.record(view, scale_of(placement), self.random)

    def _texture(self, side: int, width: float) -> np.ndarray:
        spot = self.spot()
        return camera.project(
            spot.still, compose(similarity(width, 0, side / 2, side / 2), invert(spot.placement)), side
        )

    def _blended(self, still: Still) -> Still:
        """A person who does not exist: another's face, in a like pose, mixed into this one's."""
        reference, random = self.stills.reference, self.random
        placement = fit_similarity(reference, still.points)
        others = [self.stills.draw(random) for _ in range(PARTNERS)]
        laid = [transform(compose(placement, invert(fit_similarity(reference, o.points))), o.points) for o in others]
        best = int(np.argmin([np.abs(points - still.points).sum() for points in laid]))
        share = random.uniform(0.25, 0.75)
        points = still.points + share * (laid[best] - still.points)
        target = np.vstack([points[:IBUG_POINTS], transform(placement, SURROUND)])
        triangles, warped = triangulate(target), []
        for one in (still, others[best]):
            source = np.vstack([one.points[:IBUG_POINTS], transform(fit_similarity(reference, one.points), SURROUND)])
            warped.append(warp_image(one.image, source, target, triangles, still.image.shape)[0])
        mask = soft_hull(np.vstack([points, transform(placement, FOREHEAD)]), still.image.shape)
        gain = float((warped[0] * mask).sum() / ((warped[1] * mask).sum() + 1))
        mask *= cv2.resize(random.normal(share, 0.45, (7, 7)).astype(np.float32), mask.shape[::-1]).clip(0, 1)
        image = cv2.blendLinear(cv2.convertScaleAbs(warped[1], alpha=gain), warped[0], mask, 1 - mask)
        return Still(image, points, still.studio)

    def _varied(self) -> Still:
        random = self.random
        still = self.stills.draw(random)
        still = vary(self._blended(still) if random.random() < BLENDED else still, self.stills, random)
        placement = fit_similarity(self.stills.reference, still.points)
        head = np.vstack([still.points[:17], transform(placement, CROWN)])
        image = recolour(still.image, still.points, placement, random)
        if random.random() < (0.5 if still.studio else 0.1):
            neck = transform(placement, np.array([(0.5, 1.2), (-0.5, 1.2)]))
            outline = (head - placement[:, 2]) * random.uniform(1.05, 1.3) + placement[:, 2]
            mask = soft_hull(np.vstack([outline, neck]), image.shape)
            image = cv2.blendLinear(image, cv2.resize(self._texture(128, 64), image.shape[::-1]), mask, 1 - mask)
        if random.random() < 0.1:  # light from behind
            shade = 1 - soft_hull(head, image.shape) * random.uniform(0.2, 0.7)
            image = (image * shade).astype(np.uint8)
        return Still(image, still.points)
