"""The model file: an `.npz` of plain arrays, checked when it is loaded."""

import io
import math
import os
import zipfile
import zlib
from functools import cache
from pathlib import Path

import numpy as np

from tracker.core.errors import ModelError
from tracker.core.files import MODELS, write_atomically
from tracker.model.aam import Model
from tracker.model.mesh import Mesh, canvas_layout

FORMAT, VERSION = "raftrack-aam", 1
MAX_BYTES = 256 * 2**20  # unpacked
MAX_POINTS, MAX_MODES = 1000, 200
MIN_WIDTH, MAX_WIDTH = 16, 400
MAX_EXTENT = 4.0  # face widths from the centre
MAX_VALUE = 1000.0  # of a texture whose contrast is 1


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write the whole model, or leave `path` as it was."""
    buffer, mesh = io.BytesIO(), model.mesh
    np.savez_compressed(
        buffer, format=FORMAT, version=VERSION, reference=mesh.reference, anchors=mesh.anchors, offsets=mesh.offsets,
        triangles=mesh.triangles, shape_modes=model.shape_modes, width=model.width, textures=model.textures,
        personal=model.personal,
    )  # fmt: skip
    write_atomically(Path(path), buffer.getvalue())


def load_model(path: str | os.PathLike[str]) -> Model:
    """Read a model that `raftrack train` or `raftrack calibrate` wrote. Raises `ModelError`."""
    try:
        arrays = _read(Path(path))
        if str(arrays.get("format")) != FORMAT:
            raise ModelError(f"{path}: not a raftrack model")
        if int(arrays["version"]) > VERSION:
            raise ModelError(f"{path}: model format {arrays['version']} is from a newer raftrack; upgrade to open it")
        return _checked(arrays)
    except OSError as error:
        raise ModelError(f"{path}: {error.strerror or error}") from error
    except zipfile.BadZipFile as error:
        raise ModelError(f"{path}: not a raftrack model, or a damaged one ({error})") from error
    except (ValueError, TypeError, KeyError, EOFError, RuntimeError, SyntaxError, OverflowError, zlib.error) as error:
        raise ModelError(f"{path}: damaged model ({error})") from error


@cache
def shipped_model(name: str = "face") -> Model:
    return load_model(MODELS / f"{name}.npz")


def _read(path: Path) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise ModelError(f"{path}: larger than the {MAX_BYTES // 2**20} MB that a model may be")
        return {name[:-4]: _array(archive.read(name)) for name in archive.namelist() if name.endswith(".npy")}


def _array(content: bytes) -> np.ndarray:
    """numpy would allocate whatever size the header claims, so the claim is checked first."""
    file = io.BytesIO(content)
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    _require(math.prod(shape) * dtype.itemsize <= len(content), "an array is cut short")
    return np.load(io.BytesIO(content), allow_pickle=False)


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)


def _checked(arrays: dict[str, np.ndarray]) -> Model:
    """Kernels trust every index and size, so nothing unchecked may pass."""
    reference, offsets, modes = (arrays[name].astype(float) for name in ("reference", "offsets", "shape_modes"))
    anchors, triangles = (arrays[name].astype(np.int64, casting="safe") for name in ("anchors", "triangles"))
    textures, width, points = arrays["textures"].astype(np.float32), int(arrays["width"]), len(reference)
    _require(3 <= points <= MAX_POINTS and reference.shape == (points, 2), "bad mean shape")
    _require(modes.shape[1:] == (points, 2) and len(modes) <= MAX_MODES, "bad shape modes")
    _require(anchors.ndim == 1 and len(anchors) <= MAX_POINTS and offsets.shape == (len(anchors), 2), "bad ring")
    _require(all((np.abs(a) <= MAX_EXTENT).all() for a in (reference, offsets, modes)), "shape values out of range")
    _require(np.ptp(reference[:, 0]) > 0.5, "the mean shape has no width")
    _require(((anchors >= 0) & (anchors < points)).all(), "ring indices out of range")
    _require(triangles.shape[1:] == (3,) and 0 < len(triangles) <= 4 * MAX_POINTS, "bad mesh")
    _require(((triangles >= 0) & (triangles < points + len(anchors))).all(), "mesh indices out of range")
    _require(MIN_WIDTH <= width <= MAX_WIDTH, "width out of range")
    mesh = Mesh(np.ascontiguousarray(reference), anchors, offsets, np.ascontiguousarray(triangles, np.int32))
    size = canvas_layout(mesh.vertices(reference), width)[1]
    _require(textures.shape[1:] == size and 0 < len(textures) <= MAX_MODES + 1, "textures do not fit the mesh")
    _require((np.abs(textures) <= MAX_VALUE).all(), "texture values out of range")
    model = Model(mesh, modes, width, np.ascontiguousarray(textures), bool(arrays["personal"]))
    try:
        _require(model.canvas.inside.any(), "the mesh covers nothing")
    except IndexError as error:
        raise ValueError("the mesh covers nothing") from error
    return model
