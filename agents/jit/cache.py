"""Where machine code is kept between starts."""

import contextlib
import functools
import hashlib
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache, NullCache

_RELATIVE_IMPORT = re.compile(rb"^from (\.+)([\w.]*) import", re.MULTILINE)


class Cache(NullCache):  # type: ignore[misc]
    """numba's cache of one function, in our folder, and opened only if the function is called."""

    def __init__(self, function: Callable[..., Any], kind: str) -> None:
        self._function, self._kind = function, kind
        self._folder = _cache_folder(Path(function.__code__.co_filename))  # as it was imported

    @functools.cached_property
    def _files(self) -> Any:
        if self._folder is None:
            return None
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(self._folder / self._kind)
        try:
            return FunctionCache(self._function)
        finally:
            numba.config.CACHE_DIR = usual

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own method first loads the whole compiler, which a kernel does not need to run.
        with contextlib.suppress(PermissionError):  # On Windows, while another process saves.
            return self._files and self._files._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(OSError):  # A full disk only costs the next start a compilation.
            if self._files:
                self._files.save_overload(signature, compiled)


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
    if source not in found and (imported := _imports(source)) is not None:
        found.add(source)
        for file in imported:
            compiled_sources(file, found)
    return found


@functools.cache
def _imports(source: Path) -> list[Path] | None:
    """Return the files that a file of compiled code imports, or None if it is not one."""
    if not source.is_file():
        return None
    imports = _RELATIVE_IMPORT.findall(source.read_bytes())
    if source.parent.name != "jit" and not any(b"jit" in name.split(b".") for _, name in imports):
        return None
    targets = (
        source.parents[len(up) - 1].joinpath(*name.decode().split(".")) for up, name in imports
    )
    return [path / "__init__.py" if path.is_dir() else Path(f"{path}.py") for path in targets]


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
