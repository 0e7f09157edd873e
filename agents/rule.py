"""A decision rule: a function of a view and traits that offers actions with probabilities."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from .jit import Record
from .jit.addresses import Code, compiled_code
from .record import PLAYER, traits_dtype
from .traits import TRAITS, Trait
from .view import ACTIONS, VIEW

Definition = Callable[[Record, Record, Record], None]

_COMPILING = threading.Lock()
_BUILT_IN: dict[str, "Rule"] = {}


class Rule:
    """A definition `(view, traits, actions)`, with its name and the traits that it reads.

    `sampler(view, traits, draw)` is a shortcut to the action that the definition gives that draw,
    and `canonical(traits)` is equal for traits that play alike. A rule without traits gets the
    whole `PLAYER` in their place, and so can read the data that the player carries.
    """

    def __init__(
        self,
        definition: Definition,
        extra_traits: Mapping[str, Trait] | None = None,
        *,
        name: str | None = None,
        sampler: Callable[[Record, Record, float], int] | None = None,
        canonical: Callable[[Mapping[str, float]], Mapping[str, float]] | None = None,
        has_traits: bool = True,
    ) -> None:
        self.definition, self.sampler, self.canonical = definition, sampler, canonical
        self.name: str = name or getattr(definition, "__name__", "rule")
        self.extra_traits = dict(extra_traits or {})
        self.traits = {**TRAITS, **self.extra_traits} if has_traits else {}
        self.dtype = traits_dtype(self.extra_traits) if has_traits else PLAYER
        self._code: tuple[Code, Code] | None = None
        if type(self) is Rule:
            _BUILT_IN.setdefault(self.name, self)

    def __repr__(self) -> str:
        return f"<rule {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Travel by name, since machine code means nothing in another process."""
        return _built_in, (self.name,)

    def __deepcopy__(self, memo: dict[int, Any]) -> "Rule":
        return self

    @property
    def function(self) -> Definition:
        """The definition as plain Python."""
        return getattr(self.definition, "py_func", self.definition)

    @property
    def code(self) -> tuple[Code, Code]:
        """What the engine calls for the definition and the sampler. The first use compiles them."""
        if self._code is None:
            with _COMPILING:  # A second thread must not replace code that the first is running.
                self._code = self._code or (self._compiled_definition(), self._compiled_sampler())
        return self._code

    def _compiled_definition(self) -> Code:
        return compiled_code(self.definition, (VIEW, self.dtype, ACTIONS))

    def _compiled_sampler(self) -> Code:
        if self.sampler is None:
            return Code(0, None)
        return compiled_code(self.sampler, (VIEW, self.dtype, np.dtype("f8")))


def _built_in(name: str) -> Rule:
    return _BUILT_IN[name]
