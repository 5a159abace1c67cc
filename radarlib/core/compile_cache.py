"""A disk cache for Numba that cannot run stale code.

Numba notices a change to a function's own file but not to a callee's. So the cache folder is named
after all sources beside the function, and compiled code calls only compiled code in its own folder.
"""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import platformdirs

F = TypeVar("F", bound=Callable[..., Any])


@cache
def _cache_folder(source_folder: Path) -> str:
    sources = b"".join(path.read_bytes() for path in sorted(source_folder.glob("*.py")))
    digest = hashlib.sha256(sources + Path(__file__).read_bytes()).hexdigest()[:16]
    return str(platformdirs.user_cache_path("radarlib") / digest)


def compile_cached(function: F, **options: Any) -> F:
    config: Any = numba.config
    previous = config.CACHE_DIR
    config.CACHE_DIR = _cache_folder(Path(function.__code__.co_filename).parent)
    try:
        return numba.njit(cache=True, nogil=True, **options)(function)
    finally:
        config.CACHE_DIR = previous
