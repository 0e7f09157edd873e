"""Users' own rules, from a file's source or from a Python function."""

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import cloudpickle
import numpy as np

from ..errors import InputError, log, unknown
from ..fingerprint import of_function
from ..jit.addresses import Code, interpreted_code
from ..record import MAX_TRAITS
from ..rule import Definition, Rule
from ..sources import defined_in
from ..traits import TRAITS, Trait
from ..view import ACTIONS, VIEW

#: Keys and columns that stand beside traits, and so cannot name one.
RESERVED = frozenset({
    *TRAITS, "name", "rule", "play", "table", "size", "id", "parent", "line", "born", "cell",
    "replicate", "round", "agent", "bankroll", "profit", "hands", "hands_won", "showdowns",
    "tendency", "rank", "unit", "group", "benchmark", "plays_like", "exploitability", "slips",
})  # fmt: skip


class OwnRule(Rule):
    """A user's rule. Unlike a built-in one, it runs as plain Python if it does not compile."""

    #: The arguments of `rule_from_source`, if it came from a file.
    origin: tuple[str, str, str] | None = None

    def __init__(
        self,
        definition: Definition,
        extra_traits: Mapping[str, Trait] | None = None,
        name: str | None = None,
    ) -> None:
        name = name or getattr(definition, "__name__", "rule")
        _check(name, definition, extra_traits or {})
        super().__init__(definition, extra_traits, name=name)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.origin:
            return rule_from_source, self.origin
        # Plain pickle would look the function up by its name, which `with_traits` has taken.
        return _unpickled, (cloudpickle.dumps((self.definition, self.extra_traits, self.name)),)

    @property
    def fingerprint(self) -> str:
        """A hash of the rule's code, its traits, and the values and functions that it names."""
        return of_function(self.function, self.extra_traits)

    def _compiled_definition(self) -> Code:
        try:
            return super()._compiled_definition()
        except Exception as error:  # numba reports what it cannot compile in many types.
            lines = [line for line in str(error).splitlines() if "Failed in nopython" not in line]
            log.warning(
                "Rule %r could not be compiled, so it runs as plain Python, much more slowly. "
                "The compiler said: %s",
                self.name,
                next(filter(None, lines), type(error).__name__),
            )
            return interpreted_code(self.function, (VIEW, self.dtype, ACTIONS))


def with_traits(**extra_traits: Trait) -> Callable[[Definition], Rule]:
    """Decorate a rule to give it traits of its own, which work wherever `confidence` does.

    For example: `@with_traits(loss_aversion=Trait(default=2, low=1, high=5))`.
    """
    return lambda definition: OwnRule(definition, extra_traits)


@functools.lru_cache(maxsize=64)
def rule_from_source(source: str, file: str, function: str) -> OwnRule:
    """Run a rule file, and return the rule that it defines under the name `function`."""
    defined = defined_in(source, file, Rule)
    if function not in defined:
        raise unknown(f"rule in {file}:", function, defined)
    rule = _renamed(defined[function], f"{file}:{function}")
    rule.origin = source, file, function
    return rule


def rule_from_function(function: Any) -> OwnRule:
    """Return a Python function as a rule, compiled anew if a constant it reads has changed."""
    rule = _renamed(function, None)
    return _FUNCTIONS.setdefault((rule.name, rule.fingerprint), rule)


_FUNCTIONS: dict[tuple[str, str], OwnRule] = {}


def _renamed(given: Any, name: str | None) -> OwnRule:
    if isinstance(given, Rule):
        return OwnRule(given.definition, given.extra_traits, name or given.name)
    return OwnRule(given, None, name)


def _unpickled(data: bytes) -> OwnRule:
    return rule_from_function(OwnRule(*cloudpickle.loads(data)))


def _check(name: str, definition: Definition, extra_traits: Mapping[str, Trait]) -> None:
    try:
        inspect.signature(getattr(definition, "py_func", definition)).bind(1, 2, 3)
    except (TypeError, ValueError):
        raise InputError(f"Rule {name!r} must be a function of (view, traits, actions).") from None
    for trait, declared in extra_traits.items():
        if not isinstance(declared, Trait):
            raise InputError(f"Rule {name!r}: declare {trait} as Trait(default, low, high).")
        if trait in RESERVED or hasattr(np.record, trait):  # such as `mean` or `max`
            raise InputError(f"Rule {name!r}: the name {trait!r} is taken. Pick another.")
    if len(TRAITS) + len(extra_traits) > MAX_TRAITS:
        raise InputError(f"Rule {name!r} may add at most {MAX_TRAITS - len(TRAITS)} traits.")
