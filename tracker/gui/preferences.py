"""The window's settings, kept as JSON in the user's configuration folder. No Qt."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any

import platformdirs

from tracker import limits
from tracker.files import write_atomically, writing
from tracker.outputs.opentrack import DEFAULT_TARGET
from tracker.sources.camera import BACKENDS, CameraMode
from tracker.tracking.settings import ALGORITHMS, Settings

VERSION = 1
THEMES = ("system", "light", "dark")
LAYERS = ("points", "contours", "mesh", "pupils", "axes", "numbers", "inset")
MAX_SLIDER, RECENT = 30, 10


def default_path() -> Path:
    return platformdirs.user_config_path("raftrack", appauthor=False) / "settings.json"


@dataclass(frozen=True)
class Preferences:
    algorithm: str = ALGORITHMS[0]
    downscale: int = 0  # 0 follows the face's size
    keyframes: bool = True
    max_faces: int = 1
    compared: tuple[str, ...] = ("raf-interp", "aam-sic")
    layers: tuple[str, ...] = ("points", "contours", "pupils", "inset")
    mirror: bool = True
    zoom: bool = False
    details: bool = False
    loop: bool = False
    theme: str = "system"
    camera: int = 0
    camera_name: str = ""  # indices shift when devices come and go
    camera_width: int = CameraMode.width
    camera_height: int = CameraMode.height
    camera_rate: int = CameraMode.rate
    camera_backend: str = CameraMode.backend
    opentrack: str = DEFAULT_TARGET
    folder: str = field(default_factory=lambda: str(platformdirs.user_videos_path() / "raftrack"))
    recent: tuple[str, ...] = ()  # files only: a stream's address may hold a password
    geometry: str = ""

    @property
    def settings(self) -> Settings:
        return Settings(
            algorithm=self.algorithm,
            downscale=self.downscale or None,
            keyframes=self.keyframes,
            max_faces=self.max_faces,
        )

    @property
    def mode(self) -> CameraMode:
        return CameraMode(self.camera_width, self.camera_height, self.camera_rate, self.camera_backend)


ALLOWED: dict[str, Any] = {
    "algorithm": ALGORITHMS, "compared": ALGORITHMS, "layers": LAYERS, "theme": THEMES, "camera_backend": BACKENDS,
    "downscale": range(MAX_SLIDER + 1), "max_faces": range(1, limits.MAX_FACES + 1), "camera": range(1000),
    "camera_width": range(1, 10_000), "camera_height": range(1, 10_000), "camera_rate": range(1, 1000),
}  # fmt: skip


def _valid(name: str, value: object, default: object) -> bool:
    items = value if isinstance(value, tuple) else (value,)
    if type(value) is not type(default) or (
        isinstance(value, tuple) and not all(isinstance(item, str) for item in items)
    ):
        return False
    return all(item in ALLOWED.get(name, items) for item in items) and (
        name != "compared" or len(set(items)) == len(items) >= 2
    )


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
        except (OSError, ValueError, AttributeError, RecursionError):
            self._damaged, self.complaint = True, f"{self.path} is damaged; the default settings are in use"
        known: dict[str, Any] = {
            f.name: tuple(v) if isinstance(v := self._stored[f.name], list) else v
            for f in fields(defaults)
            if f.name in self._stored
        }
        if wrong := [name for name, value in known.items() if not _valid(name, value, getattr(defaults, name))]:
            self._damaged, self.complaint = True, f"{self.path}: the default is in use for {', '.join(wrong)}"
        return Preferences(**{name: value for name, value in known.items() if name not in wrong})

    def save(self, preferences: Preferences) -> None:
        if self._damaged:
            with writing(self.path):
                self.path.replace(self.path.with_suffix(".damaged.json"))
            self._damaged = False
        write_atomically(
            self.path, json.dumps({"version": VERSION} | self._stored | asdict(preferences), indent=2).encode()
        )
