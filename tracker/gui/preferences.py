"""The window's settings, kept as JSON in the user's configuration folder."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

import platformdirs
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from tracker.core import limits
from tracker.core.files import write_atomically, writing
from tracker.core.settings import ALGORITHMS, DETECTOR_SUMMARIES, NETWORK, Settings
from tracker.outputs.motion import VMC_SHAPES, Style
from tracker.outputs.registry import SENDERS
from tracker.sources.camera import BACKENDS, CameraMode, list_cameras

VERSION = 1
THEMES = ("system", "light", "dark")
LAYERS = ("points", "contours", "mesh", "dense", "pupils", "gaze", "axes", "numbers", "inset")
MAX_SLIDER, RECENT = 30, 10


def default_path() -> Path:
    return platformdirs.user_config_path("raftrack", appauthor=False) / "settings.json"


def _among(allowed: Collection[str]) -> AfterValidator:
    def check(value: str) -> str:
        if value not in allowed:
            raise ValueError(f"not one of {allowed}")
        return value

    return AfterValidator(check)


def _distinct(values: tuple[str, ...]) -> tuple[str, ...]:
    if len(set(values)) < len(values):
        raise ValueError("repeats a value")
    return values


def _resting(values: tuple[float, ...] | None) -> tuple[float, ...] | None:
    return Settings(resting_face=values).resting_face


Algorithm = Annotated[str, _among(ALGORITHMS)]
Pixels = Annotated[int, Field(ge=1, lt=10_000)]


class Preferences(BaseModel):
    model_config = ConfigDict(frozen=True, strict=True)

    algorithm: Algorithm = ALGORITHMS[0]
    downscale: Annotated[int, Field(ge=0, le=MAX_SLIDER)] = 0  # 0 follows the face's size
    keyframes: bool = True
    detector: Annotated[str, _among(DETECTOR_SUMMARIES)] = NETWORK
    max_faces: Annotated[int, Field(ge=1, le=limits.MAX_FACES)] = 1
    compared: Annotated[tuple[Algorithm, ...], Field(min_length=2), AfterValidator(_distinct)] = (
        "raf-interp",
        "aam-sic",
    )
    layers: tuple[Annotated[str, _among(LAYERS)], ...] = ("points", "contours", "pupils", "gaze", "inset")
    mirror: bool = True
    hidden: bool = False  # the picture is not shown
    zoom: bool = False
    zoom_compared: bool = True  # side by side, whole frames would leave the faces too small
    face: bool = True
    head: bool = False
    details: bool = False
    send: bool = False
    loop: bool = False
    theme: Annotated[str, _among(THEMES)] = "system"
    camera: Annotated[int, Field(ge=0, lt=1000)] = 0
    camera_name: str = ""  # indices shift when devices come and go
    camera_width: Pixels = CameraMode.width
    camera_height: Pixels = CameraMode.height
    camera_rate: Annotated[int, Field(ge=1, lt=1000)] = CameraMode.rate
    camera_backend: Annotated[str, _among(BACKENDS)] = CameraMode.backend
    targets: dict[str, str] = {name: sender.default_target() for name, sender in SENDERS.items()}  # stored flat
    mirror_avatar: bool = Style.mirror
    smoothing: Annotated[float, Field(ge=0, le=1)] = Style.smoothing
    vmc_shapes: Annotated[str, _among(VMC_SHAPES)] = Style.vmc_shapes
    resting_face: Annotated[tuple[float, ...] | None, AfterValidator(_resting)] = None  # of whoever is at the camera
    folder: str = Field(default_factory=lambda: str(platformdirs.user_videos_path() / "raftrack"))
    recent: tuple[str, ...] = ()  # files only: a stream's address may hold a password
    geometry: str = ""

    @property
    def settings(self) -> Settings:
        return Settings(
            algorithm=self.algorithm,
            downscale=self.downscale or None,
            keyframes=self.keyframes,
            detector=self.detector,
            max_faces=self.max_faces,
        )

    @property
    def style(self) -> Style:
        return Style(mirror=self.mirror_avatar, smoothing=self.smoothing, vmc_shapes=self.vmc_shapes)

    @property
    def mode(self) -> CameraMode:
        return CameraMode(self.camera_width, self.camera_height, self.camera_rate, self.camera_backend)


def remembered_camera(preferences: Preferences) -> int:
    """The index that the last camera has now; else that of the first camera; else the last index, listed or not."""
    cameras = list_cameras(preferences.camera_backend)
    if cameras.get(preferences.camera, "") == preferences.camera_name and (
        preferences.camera_name or preferences.camera
    ):
        return preferences.camera
    same = [index for index, name in cameras.items() if name == preferences.camera_name]
    return min(same or cameras, default=preferences.camera)


class PreferenceFile:
    """Keys that this release does not know are kept. A damaged file is set aside, never overwritten."""

    def __init__(self, path: Path) -> None:
        self.path, self._stored, self._damaged = path, dict[str, Any](), False
        self.complaint: str | None = None

    def load(self) -> Preferences:
        defaults = Preferences()
        try:
            self._stored = dict(json.loads(self.path.read_bytes()).items())
        except FileNotFoundError:
            return defaults
        except OSError, ValueError, AttributeError, RecursionError:
            self._damaged, self.complaint = True, f"{self.path} is damaged; the default settings are in use"
        known = {name: tuple(value) if isinstance(value, list) else value for name, value in self._stored.items()}
        known["targets"] = {name: known.get(name, target) for name, target in defaults.targets.items()}
        try:
            return Preferences.model_validate(known)
        except ValidationError as error:
            wrong = dict.fromkeys(str(fault["loc"][0]) for fault in error.errors())
        self._damaged, self.complaint = True, f"{self.path}: the default is in use for {', '.join(wrong)}"
        return Preferences.model_validate({name: value for name, value in known.items() if name not in wrong})

    def save(self, preferences: Preferences) -> None:
        if self._damaged:
            with writing(self.path):
                self.path.replace(self.path.with_suffix(".damaged.json"))
            self._damaged = False
        values = preferences.model_dump(exclude={"targets"}) | preferences.targets
        write_atomically(self.path, json.dumps({"version": VERSION} | self._stored | values, indent=2).encode())
