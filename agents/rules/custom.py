"""Users' own rules, from a file's source or from a Python function."""

import dis
import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import cloudpickle
import numpy as np
from numpy.typing import ArrayLike

from ..errors import InputError, log, unknown
from ..fingerprint import fingerprint, reached
from ..jit.addresses import Code, interpreted_code
from ..memory import Memory
from ..record import MAX_TRAITS
from ..rule import Definition, Rule
from ..sources import Sources, defined_in, is_library
from ..traits import TRAITS, Trait, parse_number

MAX_MEMORY, MAX_NUMBERS = 64, 4096  # names, and numbers in all
_RANDOM = frozenset({"random", "secrets", "numpy.random"})

#: Keys and columns that stand beside traits, and so cannot name one.
RESERVED = frozenset({
    *TRAITS, "name", "rule", "play", "table", "size", "id", "parent", "line", "born", "cell",
    "replicate", "round", "agent", "bankroll", "profit", "hands", "hands_won", "showdowns",
    "tendency", "rank", "unit", "group", "benchmark", "plays_like", "exploitability", "slips",
    "type", "decisions", "cards_known", "caveats", "log_loss", "baseline_log_loss", "log_loss_gain",
})  # fmt: skip


class OwnRule(Rule):
    """A user's rule. Unlike a built-in one, it runs as plain Python if it does not compile."""

    #: The arguments of `rule_from_source`, if it came from a file.
    origin: tuple[Sources, str] | None = None

    def __init__(
        self,
        definition: Definition,
        extra_traits: Mapping[str, Trait] | None = None,
        name: str | None = None,
        memory: Memory | None = None,
    ) -> None:
        name = name or getattr(definition, "__name__", "rule")
        _check_traits(name, extra_traits or {})
        super().__init__(definition, extra_traits, name=name, memory=memory)

    def __reduce__(self) -> tuple[Any, ...]:
        if self.origin:
            return rule_from_source, self.origin
        # Plain pickle would look the function up by its name, which `with_traits` has taken.
        parts = self.definition, self.extra_traits, self.name, self.memory
        return _unpickled, (cloudpickle.dumps(parts),)

    def _compiled(self, function: Any, dtypes: tuple[np.dtype[Any], ...]) -> Code:
        try:
            return super()._compiled(function, dtypes)
        except Exception as error:  # numba reports what it cannot compile in many types.
            lines = [line for line in str(error).splitlines() if "Failed in nopython" not in line]
            log.warning(
                "Rule %r could not be compiled, so it runs as plain Python, much more slowly. "
                "The compiler said: %s",
                self.name,
                next(filter(None, lines), type(error).__name__),
            )
            return interpreted_code(getattr(function, "py_func", function), dtypes)


def with_traits(**extra_traits: Trait) -> Callable[[Definition | Rule], Rule]:
    """Give a rule traits of its own, which work wherever `confidence` does.

    Parameters
    ----------
    **extra_traits
        A `Trait` for each name, as in `loss_aversion=Trait(default=2, low=1, high=5)`.

    Returns
    -------
    A decorator for the rule's function.
    """
    return lambda given: _extended(given, extra_traits=extra_traits)


def with_memory(update: Definition, /, **numbers: ArrayLike) -> Callable[[Definition | Rule], Rule]:
    """Decorate a rule of `(view, traits, memory, actions)` to give it some numbers to remember.

    Parameters
    ----------
    update
        A function of `(hand, traits, memory)`, which changes the memory after each hand.
    **numbers
        Each number or array of the memory, as it is at the start of a session.

    Returns
    -------
    A decorator, as in `@with_memory(count_bets, bets=0, by_street=[0, 0, 0, 0])`.
    """
    if not _takes(update, 3):
        raise InputError("with_memory first takes a function of (hand, traits, memory).")
    if not 0 < len(numbers) <= MAX_MEMORY:
        raise InputError(f"with_memory takes 1 to {MAX_MEMORY} named numbers, such as bets=0.")
    for name in numbers:
        if hasattr(np.record, name):  # such as `mean` or `max`
            raise InputError(f"with_memory: the name {name!r} is taken. Pick another.")
    arrays = {name: np.array(value, object) for name, value in numbers.items()}
    sizes = [array.size for array in arrays.values()]
    if not all(sizes) or sum(sizes) > MAX_NUMBERS:
        raise InputError(f"with_memory takes at most {MAX_NUMBERS:,} numbers, and no empty array.")
    memory = Memory(
        np.zeros(1, [(name, "f8", array.shape) for name, array in arrays.items()]), update
    )
    for name, array in arrays.items():
        memory.initial[name].flat[:] = [parse_number(name, value) for value in array.flat]
    return lambda given: _extended(given, memory=memory)


@functools.lru_cache(maxsize=64)
def rule_from_source(sources: Sources, function: str) -> OwnRule:
    """Run a rule file, and return the rule that it defines under the name `function`."""
    defined, file = defined_in(sources, Rule), sources[0].file
    if function not in defined:
        raise unknown(f"rule in {file}:", function, defined)
    rule = _finished(defined[function], name=f"{file}:{function}")
    rule.origin = sources, function
    return rule


def rule_from_function(function: Any) -> OwnRule:
    """Return a Python function as a rule, compiled anew if a constant it reads has changed."""
    rule = _finished(function)
    return _FUNCTIONS.setdefault((rule.name, fingerprint(rule)), rule)


_FUNCTIONS: dict[tuple[str, str], OwnRule] = {}


def _extended(given: Any, **parts: Any) -> OwnRule:
    if not isinstance(given, Rule):
        return OwnRule(given, **parts)
    earlier: dict[str, Any] = {
        "extra_traits": given.extra_traits,
        "name": given.name,
        "memory": given.memory,
    }
    return OwnRule(given.definition, **earlier | parts)


def _finished(given: Any, **parts: Any) -> OwnRule:
    rule = _extended(given, **parts)
    wanted = "view, traits, actions" if rule.memory is None else "view, traits, memory, actions"
    if not _takes(rule.definition, len(wanted.split())):
        raise InputError(f"Rule {rule.name!r} must be a function of ({wanted}).")
    if any(map(_draws, reached(rule))):
        raise InputError(
            f"Rule {rule.name!r} draws random numbers, which no seed could repeat. Offer each "
            "action with its probability instead, and the engine makes the draw."
        )
    return rule


def _draws(value: Any) -> bool:
    """Return whether a value is a source of random numbers, or a function that names one."""
    if inspect.isfunction(value) and not is_library(value.__module__ or ""):
        steps = dis.get_instructions(value)
        names = [step.argval for step in steps if step.opname in ("IMPORT_NAME", "IMPORT_FROM")]
        return "rvs" in value.__code__.co_names or not _RANDOM.isdisjoint(names)  # SciPy's `rvs`
    owner = getattr(value, "__self__", value)
    home = getattr(owner, "__module__", type(owner).__module__)
    module = owner.__name__ if inspect.ismodule(owner) else home
    return any(f"{module}.".startswith(f"{name}.") for name in _RANDOM)


def _unpickled(data: bytes) -> OwnRule:
    return rule_from_function(OwnRule(*cloudpickle.loads(data)))


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(getattr(function, "py_func", function)).bind(*range(count))
    except (TypeError, ValueError):
        return False
    return True


def _check_traits(name: str, extra_traits: Mapping[str, Trait]) -> None:
    for trait, declared in extra_traits.items():
        if not isinstance(declared, Trait):
            raise InputError(f"Rule {name!r}: declare {trait} as Trait(default, low, high).")
        if trait in RESERVED or hasattr(np.record, trait):  # such as `mean` or `max`
            raise InputError(f"Rule {name!r}: the name {trait!r} is taken. Pick another.")
    if len(TRAITS) + len(extra_traits) > MAX_TRAITS:
        raise InputError(f"Rule {name!r} may add at most {MAX_TRAITS - len(TRAITS)} traits.")
