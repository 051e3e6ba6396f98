"""Reading dlib's imglab XML."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from tracker.core.errors import LabelError
from tracker.sources.images import natural_order


def read_imglab(path: Path) -> list[tuple[Path, np.ndarray]]:
    """The image and (n, 2) points of each box with parts. A part that a box lacks is hidden: NaN."""
    try:
        root = ElementTree.parse(path).getroot()
    except OSError as error:
        raise LabelError(f"{path}: {error.strerror}") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise LabelError(f"{path}: not valid XML ({error})") from error
    boxes = []
    for image in root.iterfind(".//{*}image"):
        file = image.get("file", "").replace("\\", "/")
        for box in image.iterfind("{*}box"):
            if box.get("ignore") != "1" and (parts := _parts(box, f"{path}: {file}")):
                boxes.append((path.parent / file, parts))
    names = sorted({name for _, parts in boxes for name in parts}, key=natural_order)
    return [(file, np.array([parts.get(name, (np.nan, np.nan)) for name in names])) for file, parts in boxes]


def _parts(box: ElementTree.Element, where: str) -> dict[str, tuple[float, float]]:
    parts = {}
    for part in box.iterfind("{*}part"):
        name = part.get("name", "").strip()
        name = str(int(name)) if name.isdecimal() else name
        try:
            point = float(part.get("x", "")), float(part.get("y", ""))
        except ValueError as error:
            raise LabelError(f"{where}: part {name!r} needs numbers for x and y") from error
        if name in parts or np.isinf(point).any():
            raise LabelError(f"{where}: part {name!r} is given twice or is infinite")
        parts[name] = point
    return parts
