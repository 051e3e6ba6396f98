"""What makes a result what it is: the release, its models, the settings and the source."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from tracker.core.files import MODELS
from tracker.core.settings import Settings
from tracker.model.aam import Model
from tracker.sources.address import Address
from tracker.sources.base import Source
from tracker.tracking.identities import Followed

Provenance = dict[str, Any]  # as JSON holds it
SCRYPT = {"n": 2**14, "r": 8, "p": 1}  # as for a stored password, which a URL may hold


def provenance(
    address: Address,
    source: Source,
    settings: Settings,
    model: Model | None,
    max_frames: int | None = None,
    follow: tuple[float, float] | Followed | None = None,
) -> Provenance:
    chosen = {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(settings).items()}
    followed = (
        f"face {follow.number}, chosen in the window" if isinstance(follow, Followed) else follow and list(follow)
    )
    return {
        "raftrack": _release(),
        "models": _shipped_hashes() | ({"custom": _model_hash(model)} if model else {}),
        "settings": chosen | {"max_frames": max_frames, "follow": followed},
        "source": _described(address, source),
    }


def differences(recorded: Provenance, wanted: Provenance) -> Iterator[str]:
    """In words. A file that has only been moved or renamed is the same source."""
    was, now = recorded["source"], wanted["source"]
    if not now["fingerprint"]:
        yield "a live source is never the same twice"
    elif not same_source(recorded, wanted):
        yield f"it was made from another source, {was['name']}" + " as that was then" * (was["name"] == now["name"])
    elif was["kind"] != now["kind"]:
        yield f"the source was read as {was['kind']}, not as {now['kind']}"
    if recorded["raftrack"] != wanted["raftrack"]:
        yield f"it was made by raftrack {recorded['raftrack']}, not {wanted['raftrack']}"
    if changed := _changed(recorded["models"], wanted["models"]):
        yield f"these models differ: {', '.join(changed)}"
    for name in _changed(recorded["settings"], wanted["settings"]):
        yield f"{name} was {recorded['settings'].get(name)}, not {wanted['settings'].get(name)}"


def same_source(first: Provenance, second: Provenance) -> bool:
    return all(first["source"][key] == second["source"][key] for key in ("size", "fingerprint"))


def fingerprint(files: Iterable[Path]) -> str:
    """Of one file, what `sha256sum` prints. Of several, the SHA-256 of all that it prints for them, by their names."""
    hashes = {file.name: _file_hash(file) for file in files}
    if len(hashes) == 1:
        return hashes.popitem()[1]
    listing = "".join(f"{value}  {name}\n" for name, value in hashes.items())
    return hashlib.sha256(listing.encode(errors="surrogateescape")).hexdigest()


def _changed(first: dict[str, Any], second: dict[str, Any]) -> list[str]:
    return [name for name in first | second if first.get(name) != second.get(name)]


def _described(address: Address, source: Source) -> dict[str, Any]:
    size, mark = source.size, None
    if files := [file for file in source.files if file.is_file()]:  # a pipe cannot be read twice
        size, mark = sum(file.stat().st_size for file in files), fingerprint(files)
    elif address.url and not source.live:
        mark = hashlib.scrypt(
            address.url.encode(errors="surrogateescape"), salt=address.name.encode(), dklen=32, **SCRYPT
        ).hex()
    kind = "live" if source.live else "photographs" if source.unrelated else "video"
    return {"name": address.name, "kind": kind, "size": size, "fingerprint": mark}


def _file_hash(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"  # reading it as a frame fails too, and reports why


@cache
def _release() -> str:
    return version("raftrack")


@cache
def _shipped_hashes() -> dict[str, str]:
    return {file.name: _file_hash(file) for file in sorted(MODELS.glob("*.npz"))}


def _model_hash(model: Model) -> str:
    """Of its numbers, since a calibration may never have been a file."""
    arrays = *vars(model.mesh).values(), model.shape_modes, model.textures
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays) + bytes([model.personal])).hexdigest()
