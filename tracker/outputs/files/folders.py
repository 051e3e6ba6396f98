"""Other programs' formats that take a file a frame: OpenPose JSON, iBUG `.pts`, and dlib's imglab."""

import json
import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import cv2
import numpy as np

from tracker.core.results import Face, Result
from tracker.outputs.files.writer import Writer
from tracker.sources.base import Frame

BODY_VALUES = 75  # readers count points straight through the lists, so the unknown body must keep its place
OPENPOSE_PARTS = [
    f"{part}_keypoints_{kind}" for kind in ("2d", "3d") for part in ("pose", "face", "hand_left", "hand_right")
]


class FolderWriter(Writer):
    is_folder = True
    ours: str  # the names that this writer makes; a user's other files in the folder are never touched

    def begin(self) -> None:
        self.draft.mkdir(exist_ok=True)
        self._clear(self.draft)

    def files(self) -> list[Path]:
        return self._ours_in(self.path)

    def _ours_in(self, folder: Path) -> list[Path]:
        return sorted(file for file in folder.iterdir() if re.fullmatch(self.ours, file.name))

    def _clear(self, folder: Path) -> None:
        for file in self._ours_in(folder):
            file.unlink()

    def end(self) -> None:
        pass

    def publish(self) -> None:
        if not self.path.exists():
            self.draft.replace(self.path)
            return
        self._clear(self.path)
        for file in list(self.draft.iterdir()):
            file.replace(self.path / file.name)
        self.draft.rmdir()


class OpenPoseWriter(FolderWriter):
    name, title = "openpose", "OpenPose JSON, a file a frame"
    ending, ours = "_openpose", r".*_\d{12}_keypoints\.json"

    def add(self, frame: Frame, result: Result) -> None:
        text = json.dumps({"version": 1.3, "people": [_person(face) for face in result.faces]}, separators=(",", ":"))
        (self.draft / f"{self.stem}_{result.frame - 1:012d}_keypoints.json").write_text(text, encoding="utf-8")


def _person(face: Face) -> dict[str, list]:
    points = np.c_[face.points, np.full(len(face.points), face.confidence)].round(3).ravel().tolist()
    known = {"pose_keypoints_2d": [0] * BODY_VALUES, "face_keypoints_2d": points}
    return {"person_id": [face.id]} | {part: known.get(part, []) for part in OPENPOSE_PARTS}


def pts_text(points: np.ndarray) -> str:
    lines = "".join(f"{x + 1:.3f} {y + 1:.3f}\n" for x, y in points.tolist())
    return f"version: 1\nn_points: {len(points)}\n{{\n{lines}}}\n"


class PtsWriter(FolderWriter):
    name, title = "pts", "iBUG .pts, a file a frame"
    ending, ours = "_pts", r"\d{6,}(_\d+)?\.pts"

    def add(self, frame: Frame, result: Result) -> None:
        for face in result.faces:
            name = f"{result.frame:06d}{f'_{face.id}' * (self.settings.max_faces > 1)}.pts"
            (self.draft / name).write_text(pts_text(face.points), encoding="utf-8")


class ImglabWriter(FolderWriter):
    """The format names image files, so each frame with a face is saved beside the XML."""

    name, title, saves_pictures = "imglab", "dlib imglab XML, with the frames as JPEG", True
    ending, ours = "_imglab", r"\d{6,}\.jpg|dataset\.xml"

    def begin(self) -> None:
        super().begin()
        self._file = (self.draft / "dataset.xml").open("w", encoding="utf-8")
        self._file.write(
            '<?xml version="1.0" encoding="UTF-8"?>\n<dataset>\n'
            "<comment>Model-labelled by raftrack.</comment>\n<images>\n"
        )

    def add(self, frame: Frame, result: Result) -> None:
        if not result.faces:
            return
        image = Element("image", file=f"{result.frame:06d}.jpg")
        (self.draft / image.attrib["file"]).write_bytes(cv2.imencode(".jpg", frame.colour())[1].tobytes())
        for face in result.faces:
            points = face.points.round().astype(np.int32)
            left, top, width, height = map(str, cv2.boundingRect(points))
            box = SubElement(image, "box", top=top, left=left, width=width, height=height)
            for number, (x, y) in enumerate(points.tolist()):
                SubElement(box, "part", name=f"{number:02d}", x=str(x), y=str(y))
        self._file.write(tostring(image, encoding="unicode") + "\n")

    def end(self) -> None:
        with self._file:
            self._file.write("</images>\n</dataset>\n")
