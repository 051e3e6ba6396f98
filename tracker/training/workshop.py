"""The stages that lead to the shipped models. Each is kept in a working folder, and made only when it is needed."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from tracker.core.files import MODELS, write_arrays, write_atomically
from tracker.core.head import Head, Solid, load_head, shipped_head
from tracker.detection.detector import NetworkDetector
from tracker.networks import parts
from tracker.networks.aligner import Aligner
from tracker.networks.file import load_network
from tracker.training.aam.generic import build_generic_models
from tracker.training.head.learn import learn_head
from tracker.training.head.scan import Scan, load_scan
from tracker.training.labels import photographs
from tracker.training.networks import builds
from tracker.training.networks.optimise import Run
from tracker.training.synthesis import mining
from tracker.training.synthesis.bank import GRIMACES, Bank, Maker, Studio, build_bank, open_bank
from tracker.training.synthesis.clutter import Clutter, Spot
from tracker.training.synthesis.crops import Crops
from tracker.training.synthesis.faces import Faces
from tracker.training.synthesis.pairs import Pairs
from tracker.training.synthesis.patches import Patches
from tracker.training.synthesis.shapes import Shapes
from tracker.training.synthesis.targets import Targets

STEPS = {
    "detector": 12_000,
    "trunk": 22_000,
    "large": 20_000,
    "small": 16_000,
    "embedder": 6_000,
    "eye": 60_000,
    "mouth": 60_000,
    "regressor": 20_000,
    "race": 6_000,
}
WIDTHS = {"trunk": (11.0, 96.0), "large": (20.0, 96.0), "small": (9.5, 24.0)}  # of the faces, in pixels
TRUNK_END = 0.45  # the share of the learning rates at which the trunk ends, and both aligners go on from it
COOLING = 0.6  # the last share of the steps of a network that starts from nothing, over which its rates fall
LEAST_STEPS = 10


@dataclass
class Workshop:
    data: Path
    work: Path
    out: Path
    cores: int = 1
    length: float = 1.0  # times the usual steps
    fine_tune: bool = False
    batch: float = 1.0  # times the usual examples in a step of an aligner or a close-up

    def ship_head(self) -> None:
        write_arrays(self.out / "head.npz", self._head_and_scan[0].arrays, compress=True)

    def ship_aams(self) -> None:
        build_generic_models(self._first_faces, self.out, min(max(self.length, 0.01), 1))

    def ship_detector(self) -> None:
        self._ship("detector", self._detector_file)

    def ship_embedder(self) -> None:
        run, file = replace(self._run("embedder", "embedder"), cooling=COOLING), self.work / "embedder.npz"
        builds.build_embedder(Pairs(self._first_faces, self._photographs), run, file, self._start("embedder"))
        self._ship("embedder", file)

    def ship_aligner(self, size: str) -> None:
        """`size` is "large" or "small". Both go on from the trunk, with what it has labelled and been fooled by."""
        name, file = f"aligner-{size}", self.work / f"aligner-{size}.npz"
        start = self._start(name) or self._trunk_file.with_suffix(builds.FLOAT)
        run = replace(self._run(size, name), rates=(TRUNK_END, 0.005), seed=list(WIDTHS).index(size))
        crops = Crops(self._all_faces, WIDTHS[size], self._hard_negatives("hardest", self._first_aligner), self.batch)
        builds.build_aligner(crops, self._head_and_scan[0], run, file, start)
        self._ship(name, file)

    def ship_closeup(self, name: str) -> None:
        """`name` is "eye" or "mouth"."""
        run, file = replace(self._run(name, name), cooling=COOLING), self.work / f"{name}.npz"
        patches = Patches(
            self._all_faces, self._targets, parts.MOUTH if name == "mouth" else parts.RIGHT_EYE, self.batch
        )
        builds.build_closeup(patches, run, file, self._start(name))
        self._ship(name, file)

    def ship_regressor(self) -> None:
        run, file = replace(self._run("regressor", "regressor"), cooling=COOLING), self.work / "regressor.npz"
        builds.build_regressor(Shapes(self._all_faces, self._targets), run, file, self._start("regressor"))
        self._ship("regressor", file)

    def race(self) -> None:
        crops = Crops(self._first_faces, WIDTHS["trunk"], self._hard_negatives("hard", None))
        for body in builds.BODIES:
            run = replace(self._run("race", body), rates=(1, 1))
            builds.build_aligner(crops, self._head_and_scan[0], run, self.work / f"{body}.npz", body=body)

    def _run(self, stage: str, name: str) -> Run:
        return Run(self.work / f"{name}.checkpoint", max(round(STEPS[stage] * self.length), LEAST_STEPS), self.cores)

    def _start(self, name: str) -> Path | None:
        """The weights to fine-tune from, if that is asked for."""
        return MODELS / "float" / f"{name}.npz" if self.fine_tune else None

    def _ship(self, name: str, network: Path) -> None:
        write_atomically(self.out / f"{name}.npz", network.read_bytes())
        write_atomically(self.out / "float" / f"{name}.npz", network.with_suffix(builds.FLOAT).read_bytes())

    @cached_property
    def _photographs(self) -> list[photographs.Photograph]:
        return photographs.labelled(self.data / "stills")

    @cached_property
    def _head_and_scan(self) -> tuple[Head, Scan]:
        scan = load_scan(self.data / "head")
        if not (self.work / "head.npz").exists():
            head, learned = learn_head(scan, self._photographs, shipped_head() if self.fine_tune else None)
            write_arrays(self.work / "scan.npz", vars(learned.solid))
            write_arrays(self.work / "head.npz", head.arrays)
        with np.load(self.work / "scan.npz") as file:
            return load_head(self.work / "head.npz"), replace(scan, solid=Solid(**file))

    @cached_property
    def _clutter(self) -> Clutter:
        return Clutter([one.image for one in self._photographs if one.kind == photographs.Kind.MANUAL])

    @cached_property
    def _studio(self) -> Studio:
        return Studio(*self._head_and_scan, self._clutter, math.ceil(GRIMACES * min(self.length, 1)))

    def _bank(self, name: str, make: Maker, chosen: Callable[[], list[photographs.Photograph]]) -> Bank:
        if not (self.work / name / "labels.npy").exists():
            build_bank(make, self._studio.head, chosen(), self.work / name, self.cores)
        return open_bank(self.work / name)

    @cached_property
    def _first_faces(self) -> Faces:
        return Faces([self._bank("bank", self._studio.entries, lambda: self._photographs)], self._clutter)

    @cached_property
    def _all_faces(self) -> Faces:
        def relabelled() -> list[photographs.Photograph]:
            return list(mining.relabelled(photographs.unlabelled(self.data / "stills"), self._first_aligner))

        banks = (
            ("bank", self._studio.entries, lambda: self._photographs),
            ("grimaces", self._studio.grimaces, lambda: self._photographs),
            ("relabelled", self._studio.entries, relabelled),
        )
        return Faces([self._bank(*bank) for bank in banks], self._clutter)

    @cached_property
    def _targets(self) -> Targets:
        return Targets(self._all_faces, self._photographs)

    @cached_property
    def _detector_file(self) -> Path:
        if not (file := self.work / "detector.npz").exists():
            run = replace(self._run("detector", "detector"), cooling=COOLING)
            builds.build_detector(self._first_faces, run, file, self._start("detector"))
        return file

    @cached_property
    def _trunk_file(self) -> Path:
        if not (file := self.work / "trunk.npz").exists():
            run = replace(self._run("trunk", "trunk"), rates=(1, TRUNK_END), cooling=COOLING)
            crops = Crops(self._first_faces, WIDTHS["trunk"], self._hard_negatives("hard", None))
            builds.build_aligner(crops, self._head_and_scan[0], run, file)
        return file

    @cached_property
    def _first_aligner(self) -> Aligner:
        network = load_network(MODELS / "aligner-large.npz" if self.fine_tune else self._trunk_file)
        return Aligner(network, network)

    def _hard_negatives(self, name: str, aligner: Aligner | None) -> list[Spot]:
        if not (path := self.work / f"{name}.npz").exists():
            detector = NetworkDetector(load_network(MODELS / "detector.npz" if self.fine_tune else self._detector_file))
            spots = mining.hard_negatives(self._clutter, detector, aligner)
            write_arrays(path, {"pictures": [s.picture for s in spots], "placements": [s.placement for s in spots]})
        with np.load(path) as file:
            return list(map(Spot, file["pictures"].tolist(), file["placements"], strict=True))
