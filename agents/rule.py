"""A decision rule: a function of a view and traits that offers actions with probabilities."""

import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .jit import Record
from .jit.addresses import Code, compiled_code
from .memory import HAND, Memory
from .mood import MOOD_TRAITS
from .record import traits_dtype
from .traits import TRAITS, Trait
from .view import ACTIONS, VIEW

Definition = Callable[..., None]

_COMPILING = threading.Lock()
_BUILT_IN: dict[str, "Rule"] = {}


class RuleCode(NamedTuple):
    """What the engine calls. An address is 0 where a rule has no such function."""

    definition: Code
    sampler: Code
    update: Code


class Rule:
    """A definition `(view, traits, actions)`, with its name and the traits that it reads.

    `sampler(view, traits, draw)` is a shortcut to the action that the definition gives that draw.
    It may be `UNSURE`, unless the rule offers so `many_sizes` that exploiters sample them instead.
    `canonical(traits)` is equal for traits that play alike. A rule `with_data` also finds among its
    traits the array that the player carries. One with a `memory` is defined as
    `(view, traits, memory, actions)`. One that declares `bluff` anew does its own bluffing.
    `biases` are traits that, like those of mood, a player has only if they are named.
    `fitted` are the traits that `fit` frees by default, if not all.
    """

    def __init__(
        self,
        definition: Definition,
        extra_traits: Mapping[str, Trait] | None = None,
        *,
        name: str | None = None,
        sampler: Callable[[Record, Record, float], int] | None = None,
        canonical: Callable[[Mapping[str, float]], Mapping[str, float]] | None = None,
        many_sizes: bool = False,
        biases: Mapping[str, Trait] | None = None,
        fitted: Sequence[str] = (),
        has_traits: bool = True,
        has_moods: bool = True,
        with_data: bool = False,
        memory: Memory | None = None,
    ) -> None:
        self.definition, self.sampler, self.canonical = definition, sampler, canonical
        self.name: str = name or getattr(definition, "__name__", "rule")
        self.extra_traits = dict(extra_traits or {})
        self.traits = {**TRAITS, **self.extra_traits} if has_traits else {}
        self.fitted = [*(fitted or self.traits)]
        #: The traits that its definition reads.
        self.recorded = {**self.traits, **(biases or {})}
        #: The mood traits that its players may also have. Its own traits keep their names.
        moods = MOOD_TRAITS if has_traits and has_moods else {}
        self.mood_traits = {name: trait for name, trait in moods.items() if name not in self.traits}
        self.optional_traits = {**(biases or {}), **self.mood_traits}
        self.possible_traits = self.traits | self.optional_traits
        self.memory, self.many_sizes = memory, many_sizes
        self.dtype = traits_dtype([*self.extra_traits, *(biases or ())], with_data)
        self._code: RuleCode | None = None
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
    def code(self) -> RuleCode:
        """The first use compiles it."""
        if self._code is None:
            with _COMPILING:  # A second thread must not replace code that the first is running.
                self._code = self._code or self._build()
        return self._code

    def _build(self) -> RuleCode:
        sampler = update = Code(0, None)
        kept = () if self.memory is None else (self.memory.initial.dtype,)
        if self.sampler:
            sampler = self._compiled(self.sampler, (VIEW, self.dtype, np.dtype("f8")))
        if self.memory:
            update = self._compiled(self.memory.update, (HAND, self.dtype, *kept))
        definition = self._compiled(self.definition, (VIEW, self.dtype, *kept, ACTIONS))
        return RuleCode(definition, sampler, update)

    def _compiled(self, function: Any, dtypes: tuple[np.dtype[Any], ...]) -> Code:
        return compiled_code(function, dtypes)


def _built_in(name: str) -> Rule:
    return _BUILT_IN[name]
