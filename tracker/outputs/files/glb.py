"""Each person's dense head and its animation, as binary glTF."""

from array import array
from pathlib import Path
from typing import Any

import numpy as np

from tracker.core.head import shipped_head
from tracker.core.results import Face, Result
from tracker.core.scheme import EXPRESSIONS, IDENTITY_MODES
from tracker.outputs.files.writer import Writer
from tracker.outputs.motion import Puppeteer, Style
from tracker.sources.base import Frame

AXES = np.array([1, -1, -1])  # glTF's y is up and its z toward the viewer: half a turn about x
METRES = AXES / 1000
BRIDGED = 0.5  # seconds of absence that a head glides through; in a longer one it is hidden
SKIN, WHITE, IRIS, PUPIL = (0.5, 0.5, 0.5), (0.9, 0.9, 0.9), (0.08, 0.1, 0.13), (0.0, 0.0, 0.0)
IRIS_MM, PUPIL_MM = 7.0, 3.0  # radii
TERMS = "Non-commercial use only. The head derives from ICT-FaceKit, (c) 2020 USC Institute for Creative Technologies."


class _Take:
    """What one person did."""

    def __init__(self, face: Face) -> None:
        self.identity, self._puppeteer = face.identity, Puppeteer(Style(smoothing=0))
        self.keys = array("f")  # rows of a time, a pose and the shapes
        self.shown = [0.0, 0.0]  # times at which the head is hidden, shown, hidden, and so on

    def add(self, face: Face, time: float) -> None:
        if not self.keys:
            self.shown[1] = time
        elif len(self.shown) % 2:
            self.shown.pop() if time - self.shown[-1] <= BRIDGED else self.shown.append(time)
        self.identity = face.identity
        self.keys.extend([time, *face.pose, *self._puppeteer.update(face, time).shapes.tolist()])


class GlbWriter(Writer):
    """The animation is kept in memory, at 232 bytes a face and frame, and written at the end."""

    name, title, ending = "glb", "Animated 3D head, as glTF", ".glb"

    def begin(self) -> None:
        self.draft.write_bytes(b"")
        self._takes: dict[int, _Take] = {}
        self._present: set[int] = set()

    def add(self, frame: Frame, result: Result) -> None:
        self._size, present = frame.grey.shape, {face.id for face in result.faces}
        for number in self._present - present:
            self._takes[number].shown.append(result.timestamp)
        self._present = present
        for face in result.faces:
            if face.id not in self._takes:
                self._takes[face.id] = _Take(face)
            self._takes[face.id].add(face, result.timestamp)

    def end(self) -> None:
        (height, width), scene = self._size, _Scene()
        scene.add_camera(2 * np.arctan(height / 2 / self.settings.camera(height, width)[1]), width / height)
        for number, take in self._takes.items():
            scene.add_head(f"face_{number}", take)
        scene.save(self.draft)


class _Scene:
    """The camera is at the origin. The heads share their triangles, colours and morph targets."""

    def __init__(self) -> None:
        import pygltflib as gltf

        self._gltf, self._data, self._shared = gltf, bytearray(), dict[str, Any]()
        self._file = gltf.GLTF2(asset=gltf.Asset(generator="raftrack", copyright=TERMS), scene=0)
        self._file.scenes, self._file.buffers = [gltf.Scene()], [gltf.Buffer()]

    def add_camera(self, field_of_view: float, aspect: float) -> None:
        lens = self._gltf.Perspective(yfov=float(field_of_view), aspectRatio=aspect, znear=0.01, zfar=1000.0)
        self._file.cameras.append(self._gltf.Camera(type="perspective", perspective=lens))
        self._add_node(name="camera", camera=0)

    def add_head(self, name: str, take: _Take) -> None:
        from scipy.spatial.transform import Rotation

        keys = np.frombuffer(take.keys, np.float32).reshape(-1, 7 + len(EXPRESSIONS))
        times, rows = np.unique(keys[:, 0], return_index=True)  # glTF's must rise
        places, weights = keys[rows, 1:4] * METRES, keys[rows, 7:]
        turns = Rotation.from_euler("XYZ", keys[rows, 4:7] * AXES).as_quat()
        self._add_mesh(name, take.identity, weights[0])
        node = self._add_node(
            name=name, mesh=len(self._file.meshes) - 1, translation=places[0].tolist(), rotation=turns[0].tolist()
        )
        self._animate(node, times, "LINEAR", translation=places, rotation=turns, weights=weights.ravel())
        switches = dict(zip(np.array(take.shown, np.float32).tolist(), [0, 1] * len(take.shown), strict=False))
        if not all(switches.values()):
            self._animate(node, np.array(list(switches)), "STEP", scale=np.outer(list(switches.values()), np.ones(3)))

    def save(self, path: Path) -> None:
        if not self._data:
            self._store(np.zeros(1))  # a buffer may not be empty
        self._file.set_binary_blob(self._data)
        self._file.save_binary(path)

    def _add_node(self, **properties: Any) -> int:
        self._file.scenes[0].nodes.append(number := len(self._file.nodes))
        self._file.nodes.append(self._gltf.Node(**properties))
        return number

    def _add_mesh(self, name: str, identity: np.ndarray, weights: np.ndarray) -> None:
        gltf, head, shared = self._gltf, shipped_head(), self._shared
        if not shared:
            shared["targets"] = [
                {"POSITION": self._vertex(one * METRES)} for one in head.surface.modes[IDENTITY_MODES:]
            ]
            shared["indices"] = self._store(head.triangles.ravel(), gltf.ELEMENT_ARRAY_BUFFER)
            self._colours, clay = self._vertex(_colours()), gltf.PbrMetallicRoughness(metallicFactor=0.0)
            self._file.materials.append(gltf.Material(name="clay", pbrMetallicRoughness=clay, doubleSided=True))
        vertices = (head.surface.shaped(np.r_[identity, np.zeros(len(EXPRESSIONS))]) - head.centre) * METRES
        attributes = gltf.Attributes(
            POSITION=self._vertex(vertices), NORMAL=self._vertex(_normals(vertices)), COLOR_0=self._colours
        )
        parts = [gltf.Primitive(attributes=attributes, material=0, **shared)]
        names = {"targetNames": EXPRESSIONS}
        self._file.meshes.append(gltf.Mesh(name=name, primitives=parts, weights=weights.tolist(), extras=names))

    def _animate(self, node: int, times: np.ndarray, interpolation: str, **paths: np.ndarray) -> None:
        gltf, clock = self._gltf, self._store(times)
        self._file.animations = self._file.animations or [gltf.Animation(name="tracked")]
        samplers, channels = self._file.animations[0].samplers, self._file.animations[0].channels
        for path, values in paths.items():
            target = gltf.AnimationChannelTarget(node=node, path=path)
            channels.append(gltf.AnimationChannel(sampler=len(samplers), target=target))
            samplers.append(gltf.AnimationSampler(input=clock, output=self._store(values), interpolation=interpolation))

    def _vertex(self, values: np.ndarray) -> int:
        return self._store(values, self._gltf.ARRAY_BUFFER)

    def _store(self, values: np.ndarray, target: int | None = None) -> int:
        """The number of a new accessor."""
        gltf, number, whole = self._gltf, len(self._file.accessors), values.dtype.kind == "i"
        values = values.astype("<u4" if whole else "<f4").reshape(len(values), -1)
        view = gltf.BufferView(buffer=0, byteOffset=len(self._data), byteLength=values.nbytes, target=target)
        self._file.bufferViews.append(view)
        self._file.accessors.append(
            gltf.Accessor(
                bufferView=number, componentType=gltf.UNSIGNED_INT if whole else gltf.FLOAT, count=len(values),
                type=f"VEC{values.shape[1]}".replace("VEC1", "SCALAR"),
                min=values.min(axis=0).tolist(), max=values.max(axis=0).tolist(),
            )
        )  # fmt: skip
        self._data += values.tobytes()
        return number


def _normals(vertices: np.ndarray) -> np.ndarray:
    triangles, sums = shipped_head().triangles, np.full(vertices.shape, 1e-12)  # never zero, even if unused
    a, b, c = vertices[triangles.T]
    np.add.at(sums, triangles, np.cross(b - a, c - a)[:, None])
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def _colours() -> np.ndarray:
    """Grey clay, with eyes that show where they look. An eyeball's first vertex is its pupil."""
    head = shipped_head()
    colours = np.tile(SKIN, (len(head.surface.mean), 1))
    for start, end in head.eyeballs:
        distances = np.linalg.norm(head.surface.mean[start:end] - head.surface.mean[start], axis=1)
        colours[start:end] = np.array([PUPIL, IRIS, WHITE])[np.searchsorted([PUPIL_MM, IRIS_MM], distances)]
    return colours
