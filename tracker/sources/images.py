"""Reading still images, and listing them in the order that people mean."""

import re
import warnings
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tracker.core.errors import SourceError
from tracker.core.limits import check_frame_size

if TYPE_CHECKING:
    from PIL import Image

SUFFIXES = {".bmp", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp", ".avif"}
BACKDROP = (128, 128, 128, 255)  # behind transparent pixels, whose hidden colours must not be tracked


def is_image(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def natural_order(name: object) -> list[object]:
    """A sort key that puts `2` before `10`."""
    return [int(part) if i % 2 else part.casefold() for i, part in enumerate(re.split(r"(\d+)", str(name)))]


def visible_files(folder: Path, deep: bool = False) -> list[Path]:
    """Without hidden files, such as the `._name.jpg` that macOS leaves on other systems' disks."""
    files = folder.rglob("*") if deep else folder.iterdir()
    shown = (f for f in files if not any(part.startswith(".") for part in f.relative_to(folder).parts))
    return sorted((file for file in shown if not file.is_dir()), key=lambda file: (natural_order(file), file))


def read_image(path: Path) -> "Image.Image":
    """Upright, 8 bits deep and opaque: mode L or RGB."""
    from PIL import Image, ImageOps, UnidentifiedImageError  # a video never needs them

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as opened:
            check_frame_size(*opened.size, str(path))
            if getattr(opened, "is_animated", False) and opened.format != "MPO":  # a phone's JPEG with a preview
                raise SourceError(f"{path}: an image with several frames; convert it to a video or a folder of frames")
            image = ImageOps.exif_transpose(opened)
    except UnidentifiedImageError as error:
        raise SourceError(f"{path}: not an image, or a damaged one") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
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
