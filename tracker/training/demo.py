"""Render the synthetic demo clip from the shipped models: `python -m tracker.training.demo OUT.mp4`."""

import argparse
import math
from pathlib import Path

import cv2
import numpy as np
from scipy.interpolate import PchipInterpolator, RBFInterpolator

from tracker.core.head import FACE_MM, shipped_head
from tracker.core.rotations import rotation
from tracker.core.scheme import EXPRESSIONS, IBUG_POINTS, IDENTITY_MODES, LOWER_LIDS, UPPER_LIDS
from tracker.core.settings import default_camera
from tracker.model.file import shipped_model
from tracker.model.geometry import similarity, transform
from tracker.outputs.files.movie import Encoder
from tracker.outputs.raster import FAR, normals_of, rasterise
from tracker.training.aam.portrait import render

SIZE, RATE, SECONDS = (480, 640), 30, 8
FINE = 2  # times that size, at which it is drawn
BLINKS, BLINK_LENGTH = (1.2, 3.4, 5.1, 7.0), 0.11  # seconds
SMILE, WINK, FAR_TURN = 2.4, 4.25, 6.0  # when each is at its height; the wink is of the left eye
YAWS = {0: 0, 0.4: 0, 1.6: 22, 2.8: -8, 3.6: 0, 5.0: 4, FAR_TURN: -58, 6.15: -58, 7.0: -4, 8: 0}  # degrees, by the time
YAW = PchipInterpolator(list(YAWS), np.radians(list(YAWS.values())))
NECK = np.array([0.0, 45.0, 75.0])  # mm in the head's axes: what it turns about
PLACE = np.array([0.0, 58.0, 445.0])  # and where that is before the camera
SKIN, LIPS, HAIR, SHIRT = np.array([(138, 166, 216), (118, 122, 190), (34, 42, 58), (110, 84, 52)], np.float32)  # BGR
PUPIL, IRIS, WHITE, TEETH = np.array([(10, 10, 10), (44, 66, 98), (205, 210, 222), (212, 222, 230)], np.float32)
THROAT, LIT_WALL, DIM_WALL = np.array([(30, 28, 62), (206, 200, 190), (160, 150, 138)], np.float32)
LAMP = np.array([-0.3, -0.35, -0.89], np.float32)
OVERLAP = 0.6  # mm by which shut lids cross, so that no white is left between them
TEXTURE = 512  # pixels a side, which are two face widths


def _pulse(time: float, middle: float, length: float) -> float:
    return math.exp(-(((time - middle) / length) ** 4))


def _expression(time: float) -> dict[str, float]:
    blink, wink = max(0.06, *(_pulse(time, at, BLINK_LENGTH) for at in BLINKS)), _pulse(time, WINK, 0.3)
    smile, glance = _pulse(time, SMILE, 0.6), _pulse(time, 7.55, 0.25) - 0.6 * _pulse(time, 1.7, 0.3)
    talk = math.sin(7.5 * time) ** 2 * _pulse(time, 0.9, 0.7) + 0.7 * _pulse(time, 6.05, 0.35)
    return {
        "eyeBlinkRight": blink, "eyeBlinkLeft": max(blink, wink), "cheekSquintLeft": 0.5 * wink + 0.3 * smile,
        "cheekSquintRight": 0.3 * smile, "mouthSmileLeft": 0.1 + 0.85 * smile + 0.55 * wink,
        "mouthSmileRight": 0.1 + 0.85 * smile + 0.2 * wink, "jawOpen": 0.4 * talk + 0.1 * smile,
        **dict.fromkeys(("mouthUpperUpLeft", "mouthUpperUpRight"), 0.3 * smile),
        **dict.fromkeys(("browInnerUp", "browOuterUpLeft", "browOuterUpRight"), 0.6 * _pulse(time, 0.6, 0.3)),
        **dict.fromkeys(("eyeLookOutRight", "eyeLookInLeft"), 0.7 * max(glance, 0)),
        **dict.fromkeys(("eyeLookInRight", "eyeLookOutLeft"), 0.7 * max(-glance, 0)),
    }  # fmt: skip


def _ramp(values: np.ndarray, start: float, end: float) -> np.ndarray:
    return np.asarray(((values - start) / (end - start)).clip(0, 1))


def _mixed(under: np.ndarray, over: np.ndarray, share: np.ndarray) -> np.ndarray:
    return np.asarray(under + share[..., None] * (over - under), np.float32)


def _skin() -> np.ndarray:
    """The mean face's shading, in colour, as it lies on the head at rest when that is seen from the front."""
    model, to_texture = shipped_model(), similarity(TEXTURE / 2, 0, TEXTURE / 2, TEXTURE / 2)
    vertices = transform(to_texture, model.mesh.vertices(model.mesh.reference))
    face, _ = render(model, vertices, model.textures[0], (TEXTURE, TEXTURE))
    face = face - 0.75 * cv2.GaussianBlur(face, (0, 0), 16)  # its own light is not wanted
    own, inner = transform(to_texture, shipped_head().landmarks.mean[:, :2] / FACE_MM), slice(IBUG_POINTS)
    grid = np.indices((TEXTURE, TEXTURE))[::-1].reshape(2, -1).T
    places = (
        RBFInterpolator(own[inner], vertices[inner], smoothing=20)(grid).astype(np.float32).reshape(TEXTURE, TEXTURE, 2)
    )
    face = cv2.remap(face.astype(np.float32), places[..., 0], places[..., 1], cv2.INTER_CUBIC)

    def within(outline: np.ndarray, softness: float) -> np.ndarray:
        mask = cv2.fillPoly(np.zeros((TEXTURE, TEXTURE), np.float32), [outline.round().astype(np.int32)], (1,))
        return cv2.GaussianBlur(mask, (0, 0), softness)

    middle = own[30]
    inside = within(np.vstack([middle + (own[:17] - middle) * (0.82, 0.88), own[26:16:-1] - (0, 20)]), 7)
    colours = _mixed(SKIN, LIPS, within(own[48:60], 2))
    for brow in (own[17:22], own[26:21:-1]):  # from its outer end
        reach = np.c_[np.zeros(5), (1, 3.5, 5, 6, 5)]
        colours = _mixed(colours, HAIR, 0.7 * within(np.vstack([brow - reach, (brow + reach)[::-1]]), 2))
    for lid in (own[36:40], own[42:46]):
        colours = _mixed(colours, HAIR, 0.8 * within(np.vstack([lid - (0, 2.5), np.add(lid[::-1], (0, 2))]), 1))
    return np.asarray(colours * np.exp(0.3 * inside * face.clip(max=0.7))[..., None], np.float32)


class Actor:
    """The mean 3D head, with the mean face for its skin."""

    def __init__(self) -> None:
        self._head, self._skin = shipped_head(), _skin()
        head, (x, y, z) = self._head, self._head.surface.mean.T
        outline = np.interp(z, (5, 30, 48, 80, 100, 130), (-100, -84, -48, -46, -20, 40))
        hairline = np.where((abs(x) > 78) & (y > -52) & (z < 115), -100, outline)  # the ears are bare
        hair = _ramp(hairline - y, -6, 6)
        from_pupil = np.linalg.norm(head.surface.mean[:, None] - head.landmarks.mean[IBUG_POINTS:], axis=2).min(axis=1)
        eyeball = np.arange(len(x)) >= head.eyeballs.min()
        self._paint = np.c_[x, y, z, hair, eyeball, from_pupil].astype(np.float32)
        normals = normals_of(head.surface.mean.astype(np.float32), head.triangles)
        self._hair = 9 * _ramp(hairline - y, 0, 25)[:, None] * normals
        self._turning = 1 - _ramp(y + 0.75 * z, 95, 175) * _ramp(z, 10, 45)  # the neck's foot stays still
        upper, lower, blink = UPPER_LIDS[2:], LOWER_LIDS[2:], IDENTITY_MODES + EXPRESSIONS.index("eyeBlinkLeft")
        heights, drops = head.landmarks.mean[:, 1], head.landmarks.modes[blink, :, 1]
        self._shut = (OVERLAP + heights[lower] - heights[upper]).sum() / (drops[upper] - drops[lower]).sum()

    def frame(self, time: float) -> np.ndarray:
        """BGR, at a time in seconds."""
        head, shapes, phase = self._head, _expression(time), 2 * math.pi * time / SECONDS
        amounts = [shapes.get(name, 0) * (self._shut if "Blink" in name else 1) for name in EXPRESSIONS]
        shape = head.surface.shaped(np.r_[np.zeros(IDENTITY_MODES), amounts]) + self._hair - NECK
        turn = rotation(0.09 * math.sin(2 * phase), float(YAW(time)), 0.06 * math.sin(3 * phase))
        vertices = (shape + self._turning[:, None] * (shape @ turn.T - shape) + PLACE).astype(np.float32)
        normals = normals_of(vertices, head.triangles)
        values = np.c_[self._paint, normals @ LAMP, normals[:, 2]].astype(np.float32)
        depths, (x, y, z, hair, eyeball, from_pupil, lit, away) = self._drawn(vertices, head.triangles, values)
        columns, rows = ((side / FACE_MM + 1) * TEXTURE / 2 for side in (x, y))
        picture = cv2.remap(self._skin, columns, rows, cv2.INTER_LINEAR)
        picture = _mixed(picture, SKIN, _ramp(z, 35, 55))
        strands = 1 + 0.12 * np.sin(150 * (around := np.arctan2(x, z - 70))) * np.sin(37 * around + 0.05 * y)
        picture = _mixed(picture, strands[..., None] * HAIR, _ramp(hair, 0.3, 0.7))
        eye = _mixed(
            _mixed(PUPIL, IRIS, _ramp(from_pupil, 2, 2.8)),
            WHITE,
            _ramp(from_pupil, 5.4, 6.4),
        )
        picture = _mixed(picture, eye, eyeball) * (0.5 + 0.55 * lit.clip(0))[..., None]
        picture = _mixed(picture, THROAT, _ramp(away, 0.2, 0.4) * (abs(x) < 62))  # inside the mouth
        picture = self._with_teeth(picture, depths, turn)
        return _finished(picture, depths < FAR, z < 22)

    def _drawn(self, vertices: np.ndarray, triangles: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        focal, _, *centre = default_camera(*SIZE)
        seen = np.c_[FINE * (vertices[:, :2] / vertices[:, 2:] * focal + centre), vertices[:, 2]].astype(np.float32)
        depths, planes = rasterise(seen, triangles, values, FINE * max(SIZE))
        return depths[: FINE * SIZE[0]], planes[:, : FINE * SIZE[0]]

    def _with_teeth(self, picture: np.ndarray, depths: np.ndarray, turn: np.ndarray) -> np.ndarray:
        """The upper row, as a curved band behind the lip."""
        angles, lip = np.linspace(-1.3, 1.3, 21), self._head.landmarks.mean[62]
        arch = lip + np.c_[23 * np.sin(angles), 0 * angles, 36 - 28 * np.cos(angles)]
        band = (np.vstack([arch - (0, 9, 0), np.add(arch, (0, 2.5, 0))]) - NECK) @ turn.T + PLACE
        triangles = np.array(
            [(i + a, i + b, i + c) for i in range(20) for a, b, c in ((0, 1, 21), (1, 22, 21))], np.int32
        )
        own, (along,) = self._drawn(band, triangles, np.tile(angles, 2)[:, None].astype(np.float32))
        enamel = (0.45 + 0.55 * np.cos(along)) * (1 - 0.2 * np.cos(10 * along) ** 20)
        return _mixed(picture, enamel[..., None] * TEETH, own < depths)


def _finished(head: np.ndarray, covered: np.ndarray, chin: np.ndarray) -> np.ndarray:
    """Before a wall, in a shirt, which hides the neck's foot but not the `chin`."""
    rows, columns = np.indices(covered.shape, np.float32) / FINE
    wall = _mixed(LIT_WALL, DIM_WALL, _ramp(np.hypot(rows - 120, columns - 240), 0, 560))
    body = np.hypot((columns - 320) / 260, (rows - 500) / 160)
    neckline = np.hypot((columns - 320) / 70, (rows - 328) / 56)
    shirt = SHIRT * (1.15 - 0.4 * body**2 - 0.15 * (neckline < 1.14))[..., None]
    picture = _mixed(_mixed(wall, shirt, body < 1), head, covered & (chin | (neckline < 1) | (rows < 328)))
    picture = cv2.resize(cv2.convertScaleAbs(picture), SIZE[::-1], interpolation=cv2.INTER_AREA)
    return cv2.putText(
        picture, "SYNTHETIC FACE", (496, 24), cv2.FONT_HERSHEY_SIMPLEX, 0.5, HAIR.tolist(), 1, cv2.LINE_AA
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    encoder = Encoder(parser.parse_args().out, metadata={"comment": "Synthetic: rendered from raftrack's models"})
    actor = Actor()
    for number in range(SECONDS * RATE):
        encoder.add(actor.frame(number / RATE), number / RATE)
    encoder.close()


if __name__ == "__main__":
    main()
