"""The decorators that compile a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher
from numba.extending import register_jitable

from .cache import Cache

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a function: cached on disk, free of the GIL, and unable to allocate arrays.

    Without allocation there is no reference counting, which would cost more than the betting.
    """
    return _compile(function, forceinline=False)


def inlined(function: F) -> F:
    """Like `kernel`, for a small step that should dissolve into the loop that calls it."""
    return _compile(function, forceinline=True)


def shared(function: F) -> F:
    """Leave a small function as Python, and let compiled code call it too."""
    return cast(F, register_jitable(forceinline=True)(function))


def _compile(function: F, *, forceinline: bool) -> F:
    if numba.config.DISABLE_JIT:
        return function
    options = {"nopython": True, "nogil": True, "error_model": "numpy", "_nrt": False}
    options |= {"forceinline": forceinline, "no_cfunc_wrapper": True}
    return cast(F, _Kernel(function, options))


class _Kernel(CPUDispatcher):  # type: ignore[misc]
    """A function as Python calls it. Compiled code finds its `_Callee` instead."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        inner = options | {"no_cpython_wrapper": True}
        self._callee = _Callee(function, targetoptions=inner, pipeline_class=_CalleeCompiler)
        super().__init__(function, targetoptions=options)
        self._cache, self._callee._cache = Cache(function, "kernels"), Cache(function, "callees")

    def __reduce__(self) -> str:
        return str(self.__qualname__)  # It travels by name, as a plain function does.

    @property
    def _numba_type_(self) -> Any:
        return self._callee._numba_type_


class _Callee(CPUDispatcher):  # type: ignore[misc]
    """It needs no entrance from Python, nor a version for each constant that it is given."""

    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), keywords)


class _CalleeCompiler(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        library = _CalleeLibrary(target.codegen(), "callee")
        library.enable_object_caching()
        super().__init__(typing, target, library, *others)


class _CalleeLibrary(JITCodeLibrary):  # type: ignore[misc]
    """Each kernel optimises and assembles its own copy of a callee, so this does neither."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()
