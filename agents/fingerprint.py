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
from collections.abc import Iterator
from typing import Any

import numpy as np

from .rule import Rule
from .sources import is_library


def fingerprint(value: Any) -> str:
    """Return a hash of a value, and of all the user's code and values that it reaches."""
    return hashlib.sha256(repr(_Walk().contents(value, set())).encode()).hexdigest()


def reached(value: Any) -> list[Any]:
    """Return all but the plain data that a value is or reaches, in the same order everywhere."""
    (walk := _Walk()).contents(value, set())
    return list(walk.met.values())


def classes_behind(kind: type) -> list[type]:
    """Return the user's own classes among what is `reached`."""
    return [value for value in reached(kind) if inspect.isclass(value) and not _is_installed(value)]


class _Walk:
    def __init__(self) -> None:
        self.met: dict[int, Any] = {}

    def contents(self, value: Any, within: set[int]) -> Any:
        """Return plain data for a value."""
        value = getattr(value, "py_func", value)
        if isinstance(value, int | float | complex | str | bytes | None):
            return value
        if isinstance(value, types.CodeType):
            return value.co_code, value.co_names, self.contents(value.co_consts, within)
        if isinstance(value, set | frozenset):
            return sorted(map(repr, value))
        if isinstance(value, np.ndarray | np.generic):
            return str(value.dtype), value.tobytes() if value.dtype.names else value.tolist()
        if id(value) in within:
            return "itself"
        again = id(value) in self.met and (inspect.isclass(value) or inspect.ismodule(value))
        self.met[id(value)] = value
        if again or (_is_installed(value) and not inspect.ismethod(value)):
            return getattr(value, "__name__", "")
        if (parts := _parts(value)) is not None:
            return [self.contents(part, within | {id(value)}) for part in parts]
        try:
            return pickle.dumps(value)
        except Exception:  # What cannot be looked into is taken as different from all else.
            return id(value)


def _parts(value: Any) -> list[Any] | None:
    if isinstance(value, dict | list | tuple):
        return list(value.items() if isinstance(value, dict) else value)
    if isinstance(value, Rule):
        return [value.function, repr(value.extra_traits), value.memory and value.memory[:2]]
    if isinstance(value, property):
        return [value.fget, value.fset]
    if isinstance(value, functools.cached_property):
        return [value.func]
    if isinstance(value, functools.partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if inspect.isfunction(value):
        return [value.__code__, value.__defaults__, value.__kwdefaults__, *_read_by(value)]
    if inspect.isclass(value) or inspect.ismodule(value):
        # Python keeps records of its own in these, and some appear only once they are used.
        members = [
            (name, member)
            for name, member in vars(value).items()
            if inspect.isfunction(member) or not name.startswith(("__", "_abc_"))
        ]
        return [value.__name__, getattr(value, "__bases__", ()), members]
    if hasattr(value, "__dict__") and not _is_installed(type(value)):
        return [type(value), vars(value)]
    if hasattr(value, "__wrapped__"):  # such as a static method, or a cached function
        return [value.__wrapped__]
    return None


def _read_by(function: types.FunctionType) -> Iterator[Any]:
    """Yield the outside values that a function really reads, with `module.name` looked up.

    In a notebook, `self.model` must not bring in a variable that happens to be called `model`.
    """
    code, value = function.__code__, None
    cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
    for step in itertools.chain(*map(dis.get_instructions, _codes(code))):
        if step.opname == "EXTENDED_ARG":
            continue
        if inspect.ismodule(value) and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            value = getattr(value, step.argval, None)
            continue
        if value is not None:
            yield step.offset, value
        value = None
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            value = function.__globals__.get(step.argval)
        elif step.opname == "LOAD_DEREF" and step.argval in cells:
            value = cells[step.argval].cell_contents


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
