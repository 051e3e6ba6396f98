"""An endless supply of small camera views of the bank's faces, for any of the networks."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from tracker.core.scheme import IDENTITY_MODES, MIRROR, MIRRORED_AMOUNTS
from tracker.model.geometry import compose, invert, scale_of, similarity, transform
from tracker.training.labels.photographs import Kind
from tracker.training.synthesis import camera
from tracker.training.synthesis.bank import Bank
from tracker.training.synthesis.clutter import Clutter
from tracker.training.synthesis.mouths import swell_lips
from tracker.training.synthesis.painting import paint_whiskers, tint_lips
from tracker.training.synthesis.pictures import TO_PICTURE, UNIT, blended

SHARES = {
    Kind.MANUAL: 0.09, Kind.STUDIO: 0.09, Kind.FAIRFACE: 0.42, Kind.PROFILE: 0.07, Kind.RELABELLED: 0.06,
    Kind.VARIED: 0.12, Kind.RENDERED: 0.16, Kind.GRIMACING: 0.06,
}  # fmt: skip
LEANS = {Kind.MANUAL: 1.0, Kind.STUDIO: 0.5}  # how much of 300-W's lean to one side a kind's labels have
HELD_OUT = 50  # one photograph in this many, with all that is made from it, is kept for judging the training
COVERED, MASKED = 0.12, 0.02  # shares of views with a hand or an object in front of the face, and with a mask
OPAQUE = 0.25  # the share of glasses
MADE_UP = 0.28  # the share of views with other lips
SWOLLEN, WHISKERED = 0.6, 0.45  # the shares of those whose lips are fuller, and that get whiskers
MAX_MADE_UP_YAW = 0.7  # radians; beyond it the lips' points no longer outline them
FROM_PICTURE = invert(TO_PICTURE)


class FaceView(NamedTuple):
    picture: np.ndarray
    points: np.ndarray  # (70, 2) in its pixels
    visible: np.ndarray  # (70,) from 0 to 1
    covered: float  # the share of the points behind a hand or an object
    yaw: float
    tilt: float
    amounts: np.ndarray
    lean: float  # 1 if 300-W's people placed the points, and -1 if the picture was then mirrored; less for models


def _made_up(picture: np.ndarray, shape: np.ndarray, random: Generator) -> tuple[np.ndarray, np.ndarray]:
    picture, points = picture.copy(), transform(TO_PICTURE, shape)
    if random.random() < SWOLLEN:
        swell_lips(picture, points, random)
    tint_lips(picture, points, random)
    if random.random() < WHISKERED:
        paint_whiskers(picture, points, UNIT, random)
    return picture, transform(FROM_PICTURE, points)


class Faces:
    def __init__(self, banks: list[Bank], clutter: Clutter) -> None:
        self.clutter = clutter
        self.pictures = [picture for bank in banks for picture in bank.pictures]
        self.labels = labels = np.concatenate([bank.labels for bank in banks])
        own = np.flatnonzero(labels["kind"] < Kind.VARIED)
        # For each picture, the photograph that it was made from. Those that were labelled late are numbered apart.
        first = own[labels["kind"][own] != Kind.RELABELLED]
        self.originals = first[labels["source"].clip(0, len(first) - 1)]
        self.originals[own] = own
        self._leans = np.array([LEANS.get(kind, 0.0) for kind in labels["kind"][self.originals]])
        self.held_out = labels["source"] % HELD_OUT == HELD_OUT - 1
        # Turned heads and strong expressions are rare among photographs, and are drawn more often.
        oddness = np.linalg.norm(labels["shape"] - labels["shape"][first].mean(axis=0), axis=(1, 2))
        rarity = oddness ** (0.5 * (labels["kind"] < Kind.PROFILE))
        rarity *= 0.5 + np.linalg.norm(labels["amounts"][:, IDENTITY_MODES:], axis=1)
        self._cumulative = drawing_weights(self, SHARES, rarity).cumsum()[:-1]

    def draw(self, random: Generator) -> int:
        return int(self._cumulative.searchsorted(random.random()))

    def plain(
        self, number: int, placement: np.ndarray, side: int, mirrored: bool = False, random: Generator | None = None
    ) -> FaceView:
        """One face at an affine `placement`, as a perfect camera sees it. With `random`, it gets another mouth."""
        picture, label = self.pictures[number], self.labels[number]
        shape = label["shape"].astype(float)
        if random and abs(label["yaw"]) < MAX_MADE_UP_YAW:
            picture, shape = _made_up(picture, shape, random)
        sign, order, amounts = (-1, MIRROR, MIRRORED_AMOUNTS) if mirrored else (1, slice(None), slice(None))
        placement = placement * (sign, 1, 1)
        return FaceView(
            camera.project(picture, compose(placement, FROM_PICTURE), side), transform(placement, shape[order]),
            label["visible"][order], 0.0, sign * label["yaw"], label["tilt"], label["amounts"][amounts],
            sign * self._leans[number],
        )  # fmt: skip

    def view(
        self,
        placement: np.ndarray,
        side: int,
        random: Generator,
        surround: bool = False,
        person: tuple[int, bool] | None = None,
        made_up: float = MADE_UP,
        glasses: bool = False,
    ) -> FaceView:
        """Any face, through a poor camera. With `surround`, clutter fills the view beyond the head.

        `person` asks for one face, mirrored or not. `made_up` is its chance of other lips.
        """
        stretch, width = math.exp(random.normal(0, 0.025)), scale_of(placement)
        distortion = np.array([[stretch, random.normal(0, 0.012), 0], [0, 1 / stretch, 0]])
        number, mirrored = person or (self.draw(random), random.random() < 0.5)
        face = self.plain(
            number, compose(placement, distortion), side, mirrored, random if random.random() < made_up else None
        )
        picture, luck = face.picture, random.random()
        if surround:
            mask: np.ndarray = np.zeros((side, side), np.float32)
            reach = (width * random.uniform((0.65, 0.85), 1.3)).astype(int).tolist()
            cv2.ellipse(mask, placement[:, 2].astype(int).tolist(), reach, 0, 0, 360, (1,), -1)
            picture = blended(picture, self.clutter.texture(side, width, random), cv2.blur(mask, (3, 3)))
        shaded = glasses and random.random() < OPAQUE
        if glasses and not shaded:
            camera.glare(picture, self.clutter.texture(side, width, random), face.points, width, random)
        if shaded or luck < COVERED + MASKED:
            texture = self.clutter.texture(side, width, random)
            if shaded:
                mask = camera.wear_shades(picture, texture, face.points, random)
            elif luck < MASKED:
                mask = camera.wear_mask(picture, texture, face.points, random)
            else:
                centre = np.full(2, side / 2) if person else placement[:, 2]  # a close-up's view is of one part
                mask = camera.cover(picture, texture, centre, width, random)
            columns, rows = face.points.round().astype(int).clip(0, side - 1).T
            behind = mask[rows, columns] / 255
            face = face._replace(visible=face.visible * (1 - behind), covered=behind.mean() * (luck >= MASKED))
        return face._replace(picture=camera.record(picture, width, random))

    def astray(self, placement: np.ndarray, side: int, random: Generator) -> np.ndarray:
        """A view in which a face is not at `placement`, but far off-centre, far too large, or turned over."""
        luck, angle = random.random(), random.normal(0, 0.3)
        if luck < 0.3:
            wrong = similarity(random.uniform(0.15, 0.45), angle, *random.uniform((-0.5, -0.6), (0.5, 0.7)))
        elif luck < 0.6:
            away, bearing = random.uniform(0.6, 0.9), random.uniform(0, 2 * math.pi)
            wrong = similarity(random.uniform(0.6, 1), angle, away * math.cos(bearing), away * math.sin(bearing))
        else:
            wrong = similarity(
                random.uniform(0.7, 1.3), math.pi + random.uniform(-1.7, 1.7), *random.normal(0, 0.12, 2)
            )
        picture = self.plain(self.draw(random), compose(placement, invert(wrong)), side, random.random() < 0.5).picture
        return camera.record(picture, scale_of(placement), random)


def drawing_weights(faces: Faces, shares: dict[Kind, float], rarity: np.ndarray) -> np.ndarray:
    """Each picture's chance: its kind's share, dealt out in proportion to `rarity`. Held-out ones have none."""
    weights = np.zeros(len(rarity))
    for kind, share in shares.items():
        if (chosen := (faces.labels["kind"] == kind) & ~faces.held_out).any():
            weights[chosen] = share * rarity[chosen] / rarity[chosen].sum()
    return np.asarray(weights / weights.sum())
