"""Build the shipped models: `python -m tracker.training.shipped STILLS MODELS`."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tracker.model.file import save_model
from tracker.model.scheme import EYES, IBUG_POINTS, MIRROR
from tracker.training.build import Recipe, build_model
from tracker.training.head import learn_head
from tracker.training.networks.expressions import express, vary
from tracker.training.networks.stills import Still, Stills

FACE = Recipe()
EYE_BAND = Recipe(width=80, shape_modes=12, appearance_modes=20, ring=0.1)


def _faces(stills: Stills) -> Iterator[Still]:
    """Each photograph, and a mirrored copy with another expression: few of them blink or gape."""
    random = np.random.default_rng(0)
    for index in random.permutation(len(stills.items)):
        yield stills.items[index]
        varied = vary(stills.items[index], stills, random)
        mirrored = varied.points[MIRROR] * (-1, 1) + (varied.image.shape[1] - 1, 0)
        yield replace(varied, image=varied.image[:, ::-1].copy(), points=mirrored)


def main() -> None:
    parser = argparse.ArgumentParser(description="Build head.npz, face.npz and eyes.npz from 70-point stills.")
    parser.add_argument("stills", type=Path)
    parser.add_argument("models", type=Path)
    options = parser.parse_args()
    stills, random = Stills(options.stills), np.random.default_rng(0)
    neutral = stills.reference[:IBUG_POINTS]
    grimaces = np.array([express(neutral, random)[0] - neutral for _ in stills.items])
    head = learn_head(stills.files, np.array([still.points for still in stills.items]), stills.reference, grimaces)
    np.savez_compressed(options.models / "head.npz", allow_pickle=False, **head)
    faces = list(_faces(stills))
    shapes, pictures = np.array([face.points for face in faces]), [face.image for face in faces]
    save_model(build_model(shapes, pictures, FACE), options.models / "face.npz")
    save_model(build_model(np.ascontiguousarray(shapes[:, EYES]), pictures, EYE_BAND), options.models / "eyes.npz")


if __name__ == "__main__":
    main()
