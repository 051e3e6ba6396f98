"""Reading still images, and listing them in the order that people mean."""

import re
import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from tracker.core.errors import SourceError
from tracker.core.limits import check_frame_size

SUFFIXES = {
    ".avif", ".bmp", ".heic", ".heif", ".hif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif",
    ".tiff", ".webp",
}  # fmt: skip
WITH_PREVIEWS = ("MPO", "HEIF")  # formats in which phones store further pictures beside the photograph
BACKDROP = (128, 128, 128, 255)  # behind transparent pixels, whose hidden colours must not be tracked


def is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def natural_order(name: object) -> list[object]:
    """A sort key that puts `2` before `10`."""
    return [int(part) if i % 2 else part.casefold() for i, part in enumerate(re.split(r"(\d+)", str(name)))]


def visible_entries(folder: Path) -> list[Path]:
    """Without hidden ones, such as the `._name.jpg` that macOS leaves on other systems' disks."""
    entries = (entry for entry in folder.iterdir() if not entry.name.startswith("."))
    return sorted(entries, key=lambda entry: (natural_order(entry.name), entry))


def files_under(folder: Path, seen: set[Path] | None = None) -> list[Path]:
    """At any depth, through links too. A folder that links lead to twice counts once."""
    seen = set() if seen is None else seen
    if folder.resolve() in seen:
        return []
    seen.add(folder.resolve())
    return [
        file for entry in visible_entries(folder) for file in (files_under(entry, seen) if entry.is_dir() else [entry])
    ]


def _open(path: Path) -> Image.Image:
    with path.open("rb") as file:
        if file.read(12)[4:] in (b"ftypheic", b"ftypheix", b"ftypmif1", b"ftypmsf1", b"ftyphevc"):  # whatever its name
            import pi_heif  # slow to load, and rarely needed

            pi_heif.register_heif_opener()
    return Image.open(path)


def read_image(path: Path) -> Image.Image:
    """Upright, 8 bits deep and opaque: mode L or RGB."""
    try:
        with warnings.catch_warnings(action="ignore"), _open(path) as opened:
            check_frame_size(*opened.size, str(path))
            if getattr(opened, "is_animated", False) and opened.format not in WITH_PREVIEWS:
                raise SourceError(f"{path}: an image with several frames; convert it to a video or a folder of frames")
            image = ImageOps.exif_transpose(opened)
    except UnidentifiedImageError as error:
        raise SourceError(f"{path}: not an image, or a damaged one") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError) as error:
        raise SourceError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    if image.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        # Scientific cameras fill only the low 10 to 14 bits of 16.
        white = 2 ** max(int(values.max()).bit_length(), 8) - 1 if values.max() > 1 else 1
        return Image.fromarray((values * (255 / white)).clip(0, 255).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, BACKDROP), image.convert("RGBA"))
    return image if image.mode in ("L", "RGB") else image.convert("RGB")


def read_grey(path: Path) -> np.ndarray:
    return np.array(read_image(path).convert("L"))
