"""The two decorators that compile a function, and where its machine code is cached."""

import contextlib
import functools
import hashlib
import re
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs

F = TypeVar("F", bound=Callable[..., Any])

_RELATIVE_IMPORT = re.compile(rb"^from (\.+)([\w.]*) import", re.MULTILINE)


def kernel(function: F) -> F:
    """Compile a function: cached on disk, free of the GIL, and unable to allocate arrays.

    Without allocation there is no reference counting, which would cost more than the betting.
    """
    return _compile(function, forceinline=False)


def inlined(function: F) -> F:
    """Like `kernel`, for a small step that should dissolve into the loop that calls it."""
    return _compile(function, forceinline=True)


def _compile(function: F, *, forceinline: bool) -> F:
    compiled = numba.njit(
        nogil=True, error_model="numpy", forceinline=forceinline, no_cfunc_wrapper=True, _nrt=False
    )(function)
    folder = _cache_folder(Path(function.__code__.co_filename))
    if folder is not None and not numba.config.DISABLE_JIT:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            compiled.enable_caching()
        finally:
            numba.config.CACHE_DIR = usual
        compiled._cache.save_overload = _if_possible()(compiled._cache.save_overload)
    return cast(F, compiled)


@contextlib.contextmanager
def _if_possible() -> Iterator[None]:
    """Let a full disk cost the next start a compilation, instead of stopping this one."""
    with contextlib.suppress(OSError):
        yield


@functools.cache
def _cache_folder(source: Path) -> Path | None:
    """Return a folder named for the `compiled_sources`, or None if nowhere is writable.

    numba alone watches only a function's own file, and would run a stale copy of its callees.
    """
    root = _cache_root()
    if root is None or not source.is_file():
        return None
    digest = hashlib.sha256()
    for path in sorted(compiled_sources(source, set())):
        digest.update(path.read_bytes())
    return root / digest.hexdigest()[:16]


def compiled_sources(source: Path, found: set[Path]) -> set[Path]:
    """Add a file and all that it imports, as far as they are in this folder or import from it.

    Only such files may define what a kernel calls or reads, so editing another compiles nothing.
    """
    if source.is_file() and source not in found:
        imports = _RELATIVE_IMPORT.findall(source.read_bytes())
        if source.parent.name == "jit" or any(b"jit" in name.split(b".") for _, name in imports):
            found.add(source)
            for dots, module in imports:
                target = source.parents[len(dots) - 1].joinpath(*module.decode().split("."))
                file = target / "__init__.py" if target.is_dir() else Path(f"{target}.py")
                compiled_sources(file, found)
    return found


@functools.cache
def _cache_root() -> Path | None:
    places = [Path(numba.config.CACHE_DIR, "blufflab").absolute()] if numba.config.CACHE_DIR else []
    places.append(Path(__file__).parent / "__pycache__" / "blufflab")
    with contextlib.suppress(RuntimeError):  # An account may have no home at all.
        places.append(platformdirs.user_cache_path("blufflab"))
    for place in filter(Path.is_absolute, places):
        with contextlib.suppress(OSError):
            place.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=place).close()
            return place
    return None
