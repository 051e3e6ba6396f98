"""The one way in which kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast

import numba
import platformdirs

F = TypeVar("F", bound=Callable[..., object])

# Everything that vectorising needs, but not "no NaN": kernels test for NaN to reject bad input.
FAST_MATH = {"contract", "reassoc", "arcp", "nsz", "afn"}


def _cache_folder() -> Path:
    """A folder of the user's, so that a read-only install works, named after the shared kernels.

    numba notices a change to a kernel's own file, but not to the kernels that it calls.
    """
    package = Path(__file__).parent
    sources = [
        path.read_bytes() for folder in (".", "model", "fitting") for path in sorted((package / folder).glob("*.py"))
    ]
    shared = b"".join(source for source in sources if b"@kernel" in source or b"@intrinsic" in source)
    key = hashlib.sha256(shared + str(numba.config.BOUNDSCHECK).encode()).hexdigest()[:16]
    return Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir("raftrack"), key)


CACHE = _cache_folder()


def kernel(function: F, inline: bool = False) -> F:
    """Compile on first use, cache on disk, and release the GIL while running."""
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(CACHE)
    try:
        compiler = numba.njit(cache=True, nogil=True, fastmath=FAST_MATH, error_model="numpy", forceinline=inline)
        return cast(F, compiler(function))
    finally:
        numba.config.CACHE_DIR = theirs


def inlined(function: F) -> F:
    """A kernel that is called for every pixel, where a call would cost more than its work."""
    return kernel(function, inline=True)
