"""The one way in which kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import cast

import numba
import platformdirs
from numba.extending import register_jitable

# Everything that vectorising needs, but not "no NaN": kernels test for NaN to reject bad input.
FAST_MATH = {"contract", "reassoc", "arcp", "nsz", "afn"}
OPTIONS = {"fastmath": FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True}
SHARED_PACKAGES = (
    "core",
    "model",
    "fitting",
    "networks",
    "analysis",
)  # all that a kernel may use from outside its own file


def _cache_folder() -> Path:
    """A folder of the user's, so that a read-only install works, named after all that a kernel may depend on.

    numba notices a change to a kernel's own file, but not to the kernels that it calls or the constants that it reads.
    """
    package = Path(__file__).parents[1]
    shared = b"".join(path.read_bytes() for name in SHARED_PACKAGES for path in sorted((package / name).glob("*.py")))
    key = hashlib.sha256(shared + str(numba.config.BOUNDSCHECK).encode()).hexdigest()[:16]
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("raftrack"), key)


CACHE = _cache_folder()


def kernel[F: Callable[..., object]](function: F) -> F:
    """Compile on first use, cache on disk, and release the GIL while running.

    From Python, each named tuple passed and each array returned costs as much as ten plain arguments. So a kernel that
    runs on every frame takes a named tuple's fields, `value[:]`, and fills what it is given where it can.
    """
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE)
    try:
        return cast(F, numba.njit(cache=True, nogil=True, **OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = theirs


def inner[F: Callable[..., object]](function: F, inline: bool = False) -> F:
    """Runs as a part of the kernels that call it, and so compiles sooner. Python runs it uncompiled."""
    return cast(F, register_jitable(forceinline=inline, **OPTIONS)(function))


def inlined[F: Callable[..., object]](function: F) -> F:
    """For what is called on every pixel, where a call would cost more than its work."""
    return inner(function, inline=True)
