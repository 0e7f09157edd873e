"""How code is compiled: one decorator, one cache policy, and a few things numba lacks."""

import contextlib
import functools
import hashlib
import os
import re
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

#: A NumPy record. Compiled code reads and writes its fields by name, in place.
Record = Any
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
        _tolerate_failed_saves(compiled._cache)
    return cast(F, compiled)


def _tolerate_failed_saves(cache: Any) -> None:
    """Let a full disk cost the next start a compilation, instead of stopping this one."""
    save = cache.save_overload

    def save_if_possible(*overload: Any) -> None:
        with contextlib.suppress(OSError):
            save(*overload)

    cache.save_overload = save_if_possible


@functools.cache
def _cache_folder(source: Path) -> Path | None:
    """Return a folder named for `source` and all it imports, or None if nowhere is writable.

    numba alone watches only a function's own file, and would run a stale copy of its callees.
    """
    root = _cache_root()
    if root is None or not source.is_file():
        return None
    digest = hashlib.sha256()
    for path in sorted(_imported(source, set())):
        digest.update(path.read_bytes())
    return root / digest.hexdigest()[:16]


def _imported(source: Path, found: set[Path]) -> set[Path]:
    if source.is_file() and source not in found:
        found.add(source)
        for dots, module in _RELATIVE_IMPORT.findall(source.read_bytes()):
            target = source.parents[len(dots) - 1].joinpath(*module.decode().split("."))
            _imported(target / "__init__.py" if target.is_dir() else Path(f"{target}.py"), found)
    return found


@functools.cache
def _cache_root() -> Path | None:
    places = [Path(numba.config.CACHE_DIR)] if numba.config.CACHE_DIR else []
    places.append(Path(__file__).parent / "__pycache__")
    with contextlib.suppress(RuntimeError):  # An account may have no home at all.
        places.append(Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"))
    for place in places:
        with contextlib.suppress(OSError):
            (place / "blufflab").mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=place / "blufflab").close()
            return place / "blufflab"
    return None


def new_record(dtype: np.dtype[Any]) -> Record:
    """Return a zeroed record that Python and compiled code can both use."""
    return np.zeros(1, dtype).view(np.recarray)[0]


def local_record(dtype: np.dtype[Any]) -> Callable[[], Record]:
    """Return a function that gives compiled code an uninitialised record on its own stack.

    The record lives until the function that asked for it returns, so it cannot be returned.
    """
    kind = numba.from_dtype(dtype)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        with builder.goto_entry_block():
            slot = builder.alloca(context.get_data_type(kind))
        slot.align = dtype.alignment
        return slot

    return cast(Callable[[], Record], intrinsic(lambda typing: (kind(), generate)))


def _copy_record(typing: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        size = context.get_constant(numba.intp, source.size)
        cgutils.raw_memcpy(builder, arguments[0], arguments[1], size, 1, align=8)

    return (numba.void(target, source), generate) if target == source else None


#: `copy_record(target, source)`, in compiled code.
copy_record = intrinsic(_copy_record)


def _prefetch(typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        place = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [place, *map(cgutils.int32_t, (0, 3, 1))])  # to read data, soon

    return numba.void(array, index), generate


#: `prefetch(array, index)`, in compiled code: a hint to bring an element into the cache.
prefetch = intrinsic(_prefetch)


def address_of(compiled: Any, arguments: tuple[Any, ...]) -> int:
    """Compile a function for the given numba types, and return where its machine code starts."""
    compiled.compile(arguments)
    result = compiled.overloads[arguments]
    return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


def address_caller(result: Any) -> Callable[..., tuple[bool, Any]]:
    """Return `call(address, a, b, c) -> (failed, result)`, for use in compiled code.

    Calling rules by address lets one cached engine play any mix of them, users' own included.
    A record is passed as a pointer, so a rule may name the fields of its traits in its own way.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kinds = signature.args[1:]
        prototype = context.call_conv.get_function_type(result, kinds)
        function = builder.inttoptr(arguments[0], prototype.as_pointer())
        status, value = context.call_conv.call_function(
            builder, function, result, kinds, arguments[1:]
        )
        return cgutils.make_anonymous_struct(builder, [status.is_error, value])

    def typed(typing: Any, address: Any, a: Any, b: Any, c: Any) -> Any:
        return numba.types.Tuple((numba.boolean, result))(address, a, b, c), generate

    return cast(Callable[..., tuple[bool, Any]], intrinsic(typed))
