"""Reading iBUG `.pts` files as they really come."""

import math
import re
from pathlib import Path

import numpy as np

from tracker.core.errors import LabelError

MAX_BYTES = 1_000_000
HEADER = re.compile(r"(version|n_points)\s*:?\s*(\S+)", re.IGNORECASE)


def read_pts(path: Path) -> np.ndarray:
    """The (n, 2) points, 0-based. A hidden point, which the file gives as (0, 0), is NaN."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise LabelError(f"{path}: too large for a .pts file (over {MAX_BYTES:,} bytes)")
        text = path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise LabelError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise LabelError(f"{path}: not UTF-8 text; save it again as UTF-8") from error
    rows, declared = [], None
    for number, raw in enumerate(text.splitlines(), 1):
        line = raw.replace("{", " ").replace("}", " ").strip()
        if header := HEADER.fullmatch(line):
            declared = header[2] if header[1].lower() == "n_points" else declared
        elif line:
            rows.append(_point(line, f"{path}, line {number}"))
    if not rows:
        raise LabelError(f"{path}: holds no points")
    if declared is not None and declared != str(len(rows)):
        raise LabelError(f"{path}: says n_points is {declared} but holds {len(rows)} points")
    points = np.array(rows)
    points[(points == 0).all(axis=1)] = np.nan
    return points - 1


def _point(line: str, where: str) -> tuple[float, float]:
    try:
        x, y = map(float, line.split())
    except ValueError:
        x = y = math.inf
    if math.isinf(x) or math.isinf(y):
        raise LabelError(f"{where}: expected 'x y' with decimal points, found {line[:40]!r}")
    return (0.0, 0.0) if math.isnan(x + y) else (x, y)
