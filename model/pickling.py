"""Pickling a model flat, so that no grid, network or chain of agents is too deep for the stack.

Such objects are first written blank, and their attributes follow one after another. Mesa's own
way is bypassed: it recurses from cell to cell, and loses cells' attributes and added links.
"""

import inspect
import io
import pickle
from collections import deque
from collections.abc import Sequence
from typing import Any

import cloudpickle
import mesa
from mesa.discrete_space import Cell, DiscreteSpace

from ..agents.rule import Rule
from ..agents.sources import is_library

_LINKED = (mesa.Model, mesa.Agent, DiscreteSpace, Cell)
_PROTOCOL = ("__new__", "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__")


def packed(value: Any, known: Sequence[Any], share_code: bool = False) -> tuple[list[Any], bytes]:
    """Return the arguments of `unpacked`: what is only referred to, and the rest as bytes.

    The first is `known`, and with `share_code` also the user's rules, classes and functions.
    """
    try:
        return _Pickler(known, share_code, flatten_all=False).pack(value)
    except pickle.PicklingError:  # Too deep? Not at first, as a __setstate__ may read a blank.
        return _Pickler(known, share_code, flatten_all=True).pack(value)


def unpacked(shared: Sequence[Any], data: bytes) -> Any:
    """Return a copy of the value that was `packed`."""

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, index: int) -> Any:
            return shared[index]

    unpickler = Unpickler(io.BytesIO(data))
    value = unpickler.load()
    for blank, state in iter(unpickler.load, None):
        attributes, slots = state if isinstance(state, tuple) else (state, {})
        if attributes:
            vars(blank).update(attributes)
        for name, slot in slots.items():
            object.__setattr__(blank, name, slot)
    return value


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, known: Sequence[Any], share_code: bool, flatten_all: bool) -> None:
        self.buffer, self.share_code, self.flatten_all = io.BytesIO(), share_code, flatten_all
        self.shared, self.places = list(known), {id(value): n for n, value in enumerate(known)}
        self.blanks: deque[Any] = deque()
        super().__init__(self.buffer)

    def pack(self, value: Any) -> tuple[list[Any], bytes]:
        self.dump(value)
        while self.blanks:
            blank = self.blanks.popleft()
            self.dump((blank, object.__getstate__(blank)))
        self.dump(None)
        return self.shared, self.buffer.getvalue()

    def persistent_id(self, value: Any) -> int | None:
        if self.share_code and id(value) not in self.places and _is_users_code(value):
            self.places[id(value)] = len(self.shared)
            self.shared.append(value)
        return self.places.get(id(value))

    def reducer_override(self, value: Any) -> Any:
        if _is_grids_cell(value):  # It holds its grid's layers, so a copy needs its own.
            members = {k: v for k, v in vars(value).items() if k not in ("__dict__", "__weakref__")}
            return type, (value.__name__, value.__bases__, members)
        if issubclass(type(value), _LINKED) or (self.flatten_all and _is_plain(type(value))):
            self.blanks.append(value)
            return _blank, (type(value),)
        return super().reducer_override(value)


def _blank(kind: type) -> Any:
    return object.__new__(kind)


def _is_users_code(value: Any) -> bool:
    named = inspect.isclass(value) or (inspect.isfunction(value) and "<" not in value.__qualname__)
    return isinstance(value, Rule) or (named and not is_library(value.__module__ or ""))


def _is_grids_cell(value: Any) -> bool:
    """Return whether this is the class that one of Mesa's grids has made for its cells."""
    return inspect.isclass(value) and value.__name__ == "GridCell" and is_library(value.__module__)


def _is_plain(kind: type) -> bool:
    """Return whether a user's class is pickled as its attributes, and is not hashed by them."""
    usual = all(getattr(kind, name, None) is getattr(object, name, None) for name in _PROTOCOL)
    hashed: Any = kind.__hash__
    return usual and hashed in (None, object.__hash__) and not is_library(kind.__module__)
