"""A decision rule: a function of a view and traits that offers actions with probabilities."""

import ctypes
import functools
import inspect
import threading
import types
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numba
import numpy as np
from numba.extending import is_jitted

from .errors import InputError, log
from .jit import Record, address_of
from .traits import TRAITS, Trait
from .view import ACTIONS, VIEW

MAX_TRAITS = 16
#: Keys and columns that stand beside traits, and so cannot name one.
RESERVED = frozenset({
    *TRAITS, "name", "rule", "play", "table", "size", "id", "parent", "line", "born", "cell",
    "replicate", "round", "agent", "bankroll", "profit", "hands", "hands_won", "showdowns",
    "tendency", "rank", "unit", "group", "benchmark", "plays_like", "exploitability", "slips",
})  # fmt: skip

Definition = Callable[[Record, Record, Record], None]
Traits = Mapping[str, float]

# numba's own calling convention: a status, after pointers to a result and an exception.
_Callback = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_void_p] * 5)
_COMPILING = threading.Lock()


class Rule:
    """A definition `(view, traits, actions)`, with its name and the traits that it reads.

    A built-in rule may add `sampler(view, traits, draw)`, a shortcut to the action that the
    definition gives that draw, and `canonical(traits)`, equal for traits that play alike.
    """

    def __init__(
        self,
        definition: Definition,
        extra_traits: Mapping[str, Trait] | None = None,
        *,
        name: str | None = None,
        sampler: Callable[[Record, Record, float], int] | None = None,
        canonical: Callable[[Traits], Traits] | None = None,
        has_traits: bool = True,
    ) -> None:
        self.definition = definition
        self.name = name or getattr(definition, "__name__", "rule")
        self.sampler = sampler
        self.canonical = canonical
        self.extra_traits = dict(extra_traits or {})
        self._check()
        self.traits = {**TRAITS, **self.extra_traits} if has_traits else {}
        self.dtype = np.dtype([(trait, "f8") for trait in TRAITS | self.extra_traits], align=True)
        self._code: Any = None  # Keeps alive whatever `address` points into.

    def __repr__(self) -> str:
        return f"<rule {self.name}>"

    def __getstate__(self) -> dict[str, Any]:
        """Leave out machine code and its addresses, which mean nothing in another process."""
        local = ("address", "sampler_address")
        return {key: value for key, value in vars(self).items() if key not in local} | {
            "_code": None
        }

    @property
    def function(self) -> Definition:
        """The definition as plain Python."""
        return getattr(self.definition, "py_func", self.definition)

    @property
    def compiled(self) -> Definition:
        """The definition in the form that the engine last ran."""
        return self._code if is_jitted(self._code) else self.function

    @functools.cached_property
    def address(self) -> int:
        """Where the engine calls the definition. The first use compiles it."""
        kinds = tuple(numba.from_dtype(dtype) for dtype in (VIEW, self.dtype, ACTIONS))
        with _COMPILING:  # A second thread must not replace code that the first is running.
            if "address" not in vars(self):
                vars(self)["address"] = self._build(kinds)
            return int(vars(self)["address"])

    def _build(self, kinds: tuple[Any, ...]) -> int:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", numba.NumbaWarning)
                self._code = _compiled(self.definition, {})
                return address_of(self._code, kinds)
        except Exception as error:  # numba reports what it cannot compile in many types.
            lines = [line for line in str(error).splitlines() if "Failed in nopython" not in line]
            log.warning(
                "Rule %r could not be compiled, so it runs as plain Python, much more slowly. "
                "The compiler said: %s",
                self.name,
                next(filter(None, lines), type(error).__name__),
            )
            self._code = _Callback(self._call_python)
            return ctypes.cast(self._code, ctypes.c_void_p).value or 0

    @functools.cached_property
    def sampler_address(self) -> int:
        """Where the engine calls the sampler, or 0 if there is none."""
        if self.sampler is None:
            return 0
        kinds = (numba.from_dtype(VIEW), numba.from_dtype(self.dtype), numba.float64)
        return address_of(self.sampler, kinds)

    def _call_python(self, result: int, error: int, view: int, traits: int, actions: int) -> int:
        try:
            self.function(_at(view, VIEW), _at(traits, self.dtype), _at(actions, ACTIONS))
        except BaseException:  # The engine stops, and calls the rule again to report the cause.
            return 1
        return 0

    def _check(self) -> None:
        try:
            inspect.signature(self.function).bind("view", "traits", "actions")
        except (TypeError, ValueError):
            raise InputError(
                f"Rule {self.name!r} must be a function of (view, traits, actions)."
            ) from None
        for trait, declared in self.extra_traits.items():
            if not isinstance(declared, Trait):
                raise InputError(
                    f"Rule {self.name!r}: declare {trait} as Trait(default, low, high)."
                )
            if trait in RESERVED or hasattr(np.record, trait):  # such as `mean` or `max`
                raise InputError(f"Rule {self.name!r}: the name {trait!r} is taken. Pick another.")
        if len(TRAITS) + len(self.extra_traits) > MAX_TRAITS:
            raise InputError(
                f"Rule {self.name!r} may add at most {MAX_TRAITS - len(TRAITS)} traits."
            )


def with_traits(**extra_traits: Trait) -> Callable[[Definition], Rule]:
    """Decorate a rule to give it traits of its own, which work wherever `confidence` does.

    For example: `@with_traits(loss_aversion=Trait(default=2, low=1, high=5))`.
    """
    return lambda definition: Rule(definition, extra_traits)


def _compiled(function: Any, done: dict[Any, Any]) -> Any:
    """Compile a user's function, and with it the plain functions of its file that it calls."""
    if is_jitted(function):
        return function
    if function not in done:
        scope = dict(function.__globals__)
        copy = types.FunctionType(
            function.__code__, scope, function.__name__, function.__defaults__, function.__closure__
        )
        done[function] = numba.njit(nogil=True, boundscheck=True)(copy)
        for name in function.__code__.co_names:
            callee = scope.get(name)
            if inspect.isfunction(callee) and callee.__globals__ is function.__globals__:
                scope[name] = _compiled(callee, done)
    return done[function]


def _at(address: int, dtype: np.dtype[Any]) -> Record:
    memory = (ctypes.c_char * dtype.itemsize).from_address(address)
    return np.frombuffer(memoryview(memory), dtype).view(np.recarray)[0]
