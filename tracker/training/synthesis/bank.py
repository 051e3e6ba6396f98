"""Every face that the networks learn from, with its labels, in two files that all processes map into memory."""

import multiprocessing
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from tracker.core.head import Head
from tracker.core.scheme import EXPRESSIONS, IDENTITY_MODES, LEFT_EYE, POINTS, RIGHT_EYE
from tracker.model.geometry import invert, transform
from tracker.sources.images import read_grey
from tracker.training.head.annotate import Annotation, Annotator
from tracker.training.head.scan import Scan
from tracker.training.labels.photographs import Kind, Photograph
from tracker.training.synthesis.clutter import Clutter
from tracker.training.synthesis.expressions import vary
from tracker.training.synthesis.painting import paint_lashes
from tracker.training.synthesis.pictures import SIDE, TO_PICTURE, UNIT, blended, surrounded, upright
from tracker.training.synthesis.postures import draw_grimace, draw_posture
from tracker.training.synthesis.render import MOUTHING, Posture, Sitter
from tracker.training.synthesis.visibility import visibility

LABEL = np.dtype(
    [
        ("shape", "f4", (POINTS, 2)), ("visible", "f4", POINTS), ("yaw", "f4"), ("tilt", "f4"),
        ("amounts", "f4", IDENTITY_MODES + len(EXPRESSIONS)), ("kind", "u1"), ("source", "i4"),
    ]
)  # fmt: skip
# For each kind of photograph: its renders, its warped copies, and the share that get other surroundings.
YIELDS = {
    Kind.MANUAL: (3, 2.5, 0.1), Kind.STUDIO: (1, 1, 0.6), Kind.FAIRFACE: (0.6, 0.35, 0.6), Kind.PROFILE: (4, 0, 0.6),
    Kind.RELABELLED: (0, 0, 0.6),
}  # fmt: skip
MAX_VARIED_YAW = 0.5  # radians; a flat warp cannot open the mouth of a head that is turned further
CALM, GRIMACES = 0.4, 10  # a sitter's strongest shape about the mouth, at most, and their renders for the close-ups
LASHED = 0.6  # the share of rendered shut eyes that get a line of lashes
# Forked workers share the banks and the clutter, which any other kind would each be sent a copy of.
WORKERS = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
LOT = 200  # photographs that a process takes at a time
Entry = tuple[np.ndarray, np.ndarray]  # a picture, and its label
Maker = Callable[[Photograph, int], Iterator[Entry]]  # a method of a `Studio`


@dataclass(frozen=True)
class Bank:
    pictures: np.ndarray  # (count, SIDE, SIDE) uint8
    labels: np.ndarray  # (count,) of LABEL; `source` numbers the photograph that each picture was made from


def open_bank(folder: Path) -> Bank:
    labels = np.load(folder / "labels.npy")
    if not len(labels):  # an empty file cannot be mapped
        return Bank(np.empty((0, SIDE, SIDE), np.uint8), labels)
    return Bank(np.asarray(np.memmap(folder / "pictures.bin", np.uint8, "r", shape=(len(labels), SIDE, SIDE))), labels)


class Studio:
    """Makes a photograph's entries."""

    def __init__(self, head: Head, scan: Scan, clutter: Clutter, grimaces: int = GRIMACES) -> None:
        self.head, self._scan, self._clutter, self._grimaces = head, scan, clutter, grimaces
        self._annotator = Annotator(head.landmarks, head.slide, head.noise)

    def entries(self, photograph: Photograph, number: int) -> Iterator[Entry]:
        random = np.random.default_rng([photograph.kind, number])
        annotation, picture, known = self._upright(photograph)
        renders, copies, surroundings = YIELDS[photograph.kind]

        def entry(picture: np.ndarray, annotation: Annotation, kind: Kind) -> Entry:
            if random.random() < surroundings:
                shape = transform(invert(annotation.placement), annotation.points)
                picture = surrounded(picture, known, shape, self._scene(random), random)
            return _entry(picture, annotation, kind, number)

        yield entry(picture, annotation, photograph.kind)
        for _ in range(int(copies + random.random()) if abs(annotation.yaw) < MAX_VARIED_YAW else 0):
            shape = transform(invert(annotation.placement), annotation.points)
            varied, points = vary(picture, shape, TO_PICTURE, random)
            amounts = self._annotator.annotate(points).amounts  # the pose is still the photograph's
            yield entry(varied, replace(annotation, points=points, placement=TO_PICTURE, amounts=amounts), Kind.VARIED)
        if count := int(renders + random.random()):
            sitter = Sitter(self._scan, self.head, picture, known, annotation)
            for _ in range(count):
                posture = draw_posture(annotation.yaw, sitter.expression, random)
                yield _entry(*self.rendered(sitter, annotation, posture, random), Kind.RENDERED, number)

    def grimaces(self, photograph: Photograph, number: int) -> Iterator[Entry]:
        """Of a photograph whose blendshapes are known, and which is calm and frontal enough to take others."""
        if photograph.expression is None or photograph.expression[MOUTHING].max() > CALM:
            return
        random, (sitter, annotation) = np.random.default_rng(number), self.seated(photograph)
        for _ in range(self._grimaces if abs(annotation.yaw) < MAX_VARIED_YAW else 0):
            posture = draw_grimace(annotation.yaw, annotation.tilt, sitter.expression, random)
            yield _entry(*self.rendered(sitter, annotation, posture, random), Kind.GRIMACING, number)

    def seated(self, photograph: Photograph) -> tuple[Sitter, Annotation]:
        annotation, picture, known = self._upright(photograph)
        return Sitter(self._scan, self.head, picture, known, annotation), annotation

    def _upright(self, photograph: Photograph) -> tuple[Annotation, np.ndarray, np.ndarray]:
        annotation = self._annotator.annotate(photograph.points, photograph.expression)
        return annotation, *upright(read_grey(photograph.image), annotation.placement)

    def rendered(
        self, sitter: Sitter, annotation: Annotation, posture: Posture, random: Generator
    ) -> tuple[np.ndarray, Annotation]:
        render = sitter.render(posture, random)
        picture = blended(render.picture, self._scene(random), render.cover)
        points = transform(TO_PICTURE, render.shape)
        for eye in (points[RIGHT_EYE], points[LEFT_EYE]) if abs(posture.yaw) < MAX_VARIED_YAW else ():
            if (eye[4:] - eye[2:0:-1])[:, 1].mean() < 1 and random.random() < LASHED:  # a stretched lid has lost them
                paint_lashes(picture, eye, UNIT, random)
        return cv2.GaussianBlur(picture, (3, 3), random.uniform(0.4, 0.7)), replace(
            annotation, points=points, placement=TO_PICTURE, yaw=posture.yaw,
            tilt=posture.tilt, amounts=np.r_[annotation.amounts[:IDENTITY_MODES], render.expression.clip(0, 1.2)],
        )  # fmt: skip

    def _scene(self, random: Generator) -> np.ndarray:
        """Clutter, of any contrast down to a plain wall's."""
        texture, contrast = self._clutter.texture(SIDE, UNIT, random), min(random.uniform(0, 1.6), 1)
        return cv2.convertScaleAbs(texture, alpha=contrast, beta=(1 - contrast) * random.uniform(0, 255))


def _entry(picture: np.ndarray, annotation: Annotation, kind: Kind, number: int) -> Entry:
    shape = transform(invert(annotation.placement), annotation.points)
    return picture, np.array((shape, 1, annotation.yaw, annotation.tilt, annotation.amounts, kind, number), LABEL)


_make: Maker  # each worker's own


def _open_studio(make: Maker) -> None:
    global _make
    _make = make


def _lot(numbered: list[tuple[int, Photograph]]) -> list[Entry]:
    return [entry for number, photograph in numbered for entry in _make(photograph, number)]


def build_bank(make: Maker, head: Head, photographs: Sequence[Photograph], folder: Path, cores: int) -> None:
    """The same photographs give the same bank on any number of cores."""
    numbered, labels = list(enumerate(photographs)), []
    lots = [numbered[first : first + LOT] for first in range(0, len(numbered), LOT)]
    folder.mkdir(parents=True, exist_ok=True)
    with (
        ProcessPoolExecutor(cores, WORKERS, _open_studio, (make,)) as pool,
        (folder / "pictures.bin").open("wb") as file,
    ):
        for entries in pool.map(_lot, lots):
            file.writelines(picture.tobytes() for picture, _ in entries)
            labels += [label for _, label in entries]
    table = np.array(labels, LABEL)
    table["visible"] = visibility(head, table["yaw"], table["tilt"])
    np.save(folder / "labels.npy", table)
