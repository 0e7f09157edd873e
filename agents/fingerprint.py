"""Hashes of users' functions and classes, which differ if the code or a value it reads does.

They are part of an experiment's identity, so changing one stops stored runs from resuming.
"""

import dis
import functools
import hashlib
import inspect
import itertools
import pickle
import types
from collections.abc import Collection
from typing import Any

import numpy as np

from .rule import Rule
from .sources import is_library


def of_function(function: Any, *beside: Any) -> str:
    return _hashed((*beside, _Walk().contents(function, set())))


def of_class(kind: type) -> str:
    return _hashed(_ClassWalk().contents(kind, set()))


def classes_behind(kind: type) -> list[type]:
    """Return the user's own classes that a class is or reaches, in the same order everywhere."""
    (walk := _ClassWalk()).contents(kind, set())
    return walk.classes


def _hashed(contents: Any) -> str:
    return hashlib.sha256(repr(contents).encode()).hexdigest()


class _Walk:
    def contents(self, value: Any, seen: set[int], names: Collection[str] = ()) -> Any:
        """Return plain data for a value. Of a module or class it has the attributes in `names`."""
        value = getattr(value, "py_func", value)
        if isinstance(value, int | float | complex | str | bytes | None):
            return value
        if isinstance(value, types.CodeType):
            return value.co_code, value.co_names, self.contents(value.co_consts, seen)
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if id(value) in seen:
            return "itself"
        if _is_installed(value) and not inspect.ismethod(value):
            return getattr(value, "__name__", "")
        if inspect.isfunction(value):
            names = [name for code in _codes(value.__code__) for name in code.co_names]
        if (parts := self.parts(value, names)) is not None:
            return [self.contents(part, seen | {id(value)}, names) for part in parts]
        try:
            return pickle.dumps(value)
        except Exception:  # What cannot be looked into is taken as different from all else.
            return id(value)

    def parts(self, value: Any, names: Collection[str]) -> list[Any] | None:
        if isinstance(value, dict | list | tuple):
            return list(value.items() if isinstance(value, dict) else value)
        if isinstance(value, functools.partial):
            return [value.func, value.args, value.keywords]
        if inspect.ismethod(value):
            return [value.__func__, value.__self__]
        if inspect.isfunction(value):
            own = [value.__code__, value.__defaults__, value.__kwdefaults__]
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            return [*own, *map(value.__globals__.get, names), *cells]
        if inspect.ismodule(value) or inspect.isclass(value):
            return [vars(value).get(name) for name in (*names, "__call__")]
        if hasattr(value, "__dict__") and not _is_installed(type(value)):
            return [type(value), vars(value)]
        return None


class _ClassWalk(_Walk):
    """Takes classes whole, and only the globals that a function really reads.

    In a notebook, `self.model` must not bring in a variable that happens to be called `model`.
    """

    def __init__(self) -> None:
        self.classes: list[type] = []

    def contents(self, value: Any, seen: set[int], names: Collection[str] = ()) -> Any:
        if isinstance(value, property):
            value = value.fget, value.fset
        elif isinstance(value, functools.cached_property):
            value = value.func
        elif isinstance(value, staticmethod | classmethod):
            value = value.__func__
        elif isinstance(value, Rule):
            value = value.function, repr(value.extra_traits), value.memory and value.memory[:2]
        return super().contents(value, seen, names)

    def parts(self, value: Any, names: Collection[str]) -> list[Any] | None:
        if inspect.isfunction(value):
            steps = itertools.chain(*map(dis.get_instructions, _codes(value.__code__)))
            names = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
        if not inspect.isclass(value):
            return super().parts(value, names)
        if value in self.classes:
            return [value.__name__]
        self.classes.append(value)
        # Python keeps records of its own in a class, and some appear only once it is used.
        members = [
            (name, member)
            for name, member in vars(value).items()
            if inspect.isfunction(member) or not name.startswith(("__", "_abc_"))
        ]
        return [value.__name__, value.__bases__, members]


def _codes(code: types.CodeType) -> list[types.CodeType]:
    inner = (_codes(const) for const in code.co_consts if isinstance(const, types.CodeType))
    return [code, *itertools.chain(*inner)]


def _is_installed(value: Any) -> bool:
    """Return whether a module, class or function is Python's, ours, or a library's."""
    if not (inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value)):
        return False
    if "<locals>" in getattr(value, "__qualname__", ""):
        return False  # It was made by a function, perhaps from the user's arguments.
    module = value.__name__ if inspect.ismodule(value) else getattr(value, "__module__", None)
    return is_library(module or "")
