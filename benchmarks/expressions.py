"""Blendshapes and gaze on renders of people who are not in the training data, beside MediaPipe's blendshapes.

It needs what `renders.py` needs.
"""

import argparse
import tempfile
from pathlib import Path

import av
import common
import numpy as np
from renders import FAR_CAMERA, open_studio

from tracker.api import Settings, Tracker
from tracker.core.scheme import EXPRESSIONS, IDENTITY_MODES, MIRRORED_EXPRESSIONS
from tracker.sources.images import read_grey
from tracker.training.labels.photographs import labelled
from tracker.training.synthesis.faces import HELD_OUT
from tracker.training.synthesis.postures import draw_grimace
from tracker.training.synthesis.render import GAZING, MOUTHING, Posture
from tracker.training.synthesis.targets import sight_lines

CALM, FRONTAL = 0.3, 0.4  # a sitter's strongest shape of the mouth and brows, and their yaw in radians, at most
BROWS = np.char.startswith(EXPRESSIONS, "brow")
TURN = np.radians([12, 8])  # the spread of a render's yaw and tilt about the photograph's
FAR_TURNS = np.radians([(25, 0), (-25, 0), (0, 15), (0, -15)])
AMOUNTS, GLANCES = 4, 20  # of each shape, and tries at a glance, for each person
DISTANCE = 700.0  # mm
NAMES = np.array(EXPRESSIONS)


def sitters(studio, stills, count):
    """Of the photographs that every training holds out."""
    for photograph in labelled(stills)[HELD_OUT - 1 :: HELD_OUT]:
        if photograph.expression is not None and photograph.expression[MOUTHING | BROWS].max() < CALM:
            sitter, annotation = studio.seated(photograph)
            if abs(annotation.yaw) < FRONTAL and (count := count - 1) >= 0:
                yield sitter, annotation


def ours(picture):
    """The shapes, and each eye's gaze."""
    for face in Tracker(Settings(intrinsics=FAR_CAMERA)).still(np.ascontiguousarray(picture)).faces:
        return face.blendshapes.array, np.array(face.gaze)
    return np.full(len(NAMES), np.nan), np.full((2, 3), np.nan)


def mediapipes(pictures, model):
    with tempfile.TemporaryDirectory() as folder:
        with av.open(f"{folder}/renders.mkv", "w") as container:
            stream = container.add_stream("ffv1", 30, width=len(pictures[0]), height=len(pictures[0]), pix_fmt="gray")
            for picture in pictures:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "gray")))
            container.mux(stream.encode())
        (run,) = common.run_rival("landmarker-images", [f"{folder}/renders.mkv"], model, len(pictures))
    return np.array([[answer[name] if answer else np.nan for name in NAMES] for answer in run["answers"]])


def correlation(found, true):
    known = ~np.isnan(found)
    return np.corrcoef(found[known], true[known])[0, 1] if known.any() and found[known].std() > 1e-3 else 0.0


def alone(sitter, annotation, shape, random):
    """A few amounts of one shape, as in a clip: under one light, while the head moves a little."""
    pose, light = random.normal((annotation.yaw, annotation.tilt), TURN), random.integers(1000)
    for amount in (np.arange(AMOUNTS) + random.random(AMOUNTS)) / AMOUNTS:
        expression = sitter.expression * ~(GAZING * GAZING[shape])
        expression[shape] = amount
        if NAMES[shape] == "mouthClose":  # it only undoes an open jaw
            expression[shape], expression[NAMES == "jawOpen"] = 0.7 * amount, 0.7
        yield Posture(*pose + random.normal(0, TURN / 4), expression, DISTANCE), np.random.default_rng(light)


def angles(found, true):
    """Degrees between unit vectors and those of which `true` is x and y."""
    true = np.concatenate([true, -np.sqrt(1 - np.square(true).sum(-1, keepdims=True).clip(0, 1))], -1)
    return np.degrees(np.arccos(((found * true).sum(-1) / np.linalg.norm(found, axis=-1)).clip(-1, 1)))


def shapes_table(studio, people, model):
    random, turning, renders = np.random.default_rng(0), [], []
    shapes = [n for n, name in enumerate(EXPRESSIONS) if not name.endswith("Left")]
    for number, (sitter, annotation) in enumerate(people):
        for shape in shapes:
            side = MIRRORED_EXPRESSIONS[shape] if number % 2 else shape
            drawn = (studio.rendered(sitter, annotation, *one) for one in alone(sitter, annotation, side, random))
            renders += [(picture, side, label.amounts[IDENTITY_MODES + side]) for picture, label in drawn]
        grimace = draw_grimace(0.0, 0.0, sitter.expression, random)
        held = (grimace._replace(yaw=yaw, tilt=tilt) for yaw, tilt in ((0.0, 0.0), *FAR_TURNS))
        turning.append([ours(studio.rendered(sitter, annotation, one, np.random.default_rng(0))[0])[0] for one in held])
    pictures, sides, true = zip(*renders, strict=True)
    found = np.array([ours(picture)[0] for picture in pictures])
    theirs = mediapipes(pictures, model) if model else found * np.nan
    columns = np.array([*(values[range(len(sides)), sides] for values in (found, theirs)), true])
    columns = columns.reshape(3, len(people), len(shapes), AMOUNTS)
    turned = np.nanmean(np.abs(np.array(turning)[:, 1:] - np.array(turning)[:, :1]), axis=(0, 1))
    print("| shape | one person | MediaPipe | across people | MediaPipe | change with a turn |\n" + "|---" * 6 + "|")
    for place, shape in enumerate(shapes):
        across = columns[:, :, place]
        within = across - across.mean(axis=2, keepdims=True)
        cells = [correlation(values.ravel(), kind[2].ravel()) for kind in (within, across) for values in kind[:2]]
        cells.append(turned[[shape, MIRRORED_EXPRESSIONS[shape]]].mean())
        print(f"| `{NAMES[shape].replace('Right', '*')}` | " + " | ".join(f"{cell:.2f}" for cell in cells) + " |")
    mirrored = np.array([ours(picture[:, ::-1])[0][MIRRORED_EXPRESSIONS] for picture in pictures[::9]])
    print(f"bias against a mirror image: {np.nanmax(np.abs(np.nanmean(found[::9] - mirrored, axis=0))):.3f} at most")


def gaze_figures(studio, people, portraits):
    random, found, true = np.random.default_rng(0), [], []
    for sitter, annotation in people * GLANCES:
        posture = draw_grimace(annotation.yaw, annotation.tilt, sitter.expression, random)
        if (posture.expression != sitter.expression)[GAZING].any():  # else it has the photograph's eyes
            yaw, tilt = random.normal((annotation.yaw, annotation.tilt), TURN)
            picture, label = studio.rendered(sitter, annotation, posture._replace(yaw=yaw, tilt=tilt), random)
            found.append(ours(picture)[1])
            true.append(sight_lines(yaw, tilt, label.amounts))
    each, both = angles(np.array(found), np.array(true)), angles(np.mean(found, axis=1), np.mean(true, axis=1))
    print(f"gaze on {np.isfinite(both).sum()} renders: each eye {np.nanmean(each):.1f}°, both {np.nanmean(both):.1f}°")
    off = angles(np.array([ours(read_grey(file))[1].mean(axis=0) for file in portraits]), np.zeros(2))
    print(f"gaze on {np.isfinite(off).sum()} of {len(off)} portraits: {np.nanmean(off):.1f}° from the lens")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--people", type=int, default=40)
    parser.add_argument("--landmarker-model", type=Path, help="MediaPipe's face_landmarker.task")
    options = parser.parse_args()
    common.prepare()
    studio, stills = open_studio(options.data, options.work), options.data / "stills"
    people = list(sitters(studio, stills, options.people))
    shapes_table(studio, people, options.landmarker_model)
    gaze_figures(studio, people, sorted(stills.glob("paper/*/i????a-*.jpg")))  # MUCT's camera a is the one in front


if __name__ == "__main__":
    main()
