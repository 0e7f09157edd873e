"""Calling a user's part of the model, and checking what it gives back."""

import contextlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from ..agents.agent import PokerAgent
from ..agents.errors import InputError, shown
from ..agents.generators import lent, returned
from ..agents.sources import describe
from .engine.rng import Stream, generator
from .pairing.schedule import Pairs


class HookError(InputError):
    """A user's code failed. The error that it raised is the cause of this one."""


class Phase(IntEnum):
    """Where users' code runs. Each phase of each round seeds `random` and `np.random` afresh.

    So their states need no saving, and a reporter's draws change nothing else.
    """

    BEFORE_INIT = 0
    AGENTS = 1
    AFTER_INIT = 2
    BEFORE_STEP = 3
    PAIR = 4
    REACT = 5
    REPORT = 6
    COLLECT = 7
    AFTER_STEP = 8


def is_own(hook: Callable[..., Any]) -> bool:
    """Return whether a method is the user's, and not the one that it overrides."""
    return not (getattr(hook, "__module__", None) or "").startswith("blufflab.")


def seeded(model: Any, phase: Phase, *hooks: Any) -> contextlib.AbstractContextManager[None]:
    """Make the global generators follow the seed, if the class or any of `hooks` is the user's."""
    if not any(map(is_own, (type(model), *hooks))):
        return contextlib.nullcontext()
    return lent(_source(model, phase), (type(model), phase))


def between(model: Any, before: Phase, after: Phase) -> contextlib.AbstractContextManager[None]:
    """Let other threads have the global generators while a user's method calls `super()`."""
    if not is_own(type(model)):
        return contextlib.nullcontext()
    return returned(_source(model, after), (type(model), before))


def _source(model: Any, phase: Phase) -> np.random.Generator:
    return generator(model.settings.seed, Stream.MODEL, model.replicate, model.round, phase)


@contextlib.contextmanager
def blamed(hook: Any, round: int, name: str = "") -> Iterator[None]:
    """Turn a failure of a user's hook into an error with its name, the round and their line."""
    try:
        yield
    except (Exception, SystemExit) as error:
        if isinstance(error, HookError | MemoryError) or not is_own(hook):
            raise
        name = name or getattr(hook, "__qualname__", "A hook").rpartition("<locals>.")[2]
        when = f"in round {round}" if round else "before round 1"
        cause = describe(error, getattr(hook, "__module__", ""))
        raise HookError(f"{name} failed {when}: {cause.rstrip('.')}.") from error


def listed_pairs(given: Any) -> list[tuple[Any, ...]]:
    """Return what `pair` returned or yields, as a list."""
    if not isinstance(given, Iterable):
        raise InputError(f"it returned {shown(given)}. Return a list of pairs of agents.")
    return [tuple(pair) if isinstance(pair, Iterable) else (pair,) for pair in given]


def indexed_pairs(pairs: list[tuple[Any, ...]], agents: Sequence[PokerAgent]) -> Pairs:
    """Return pairs of agents as indices into `agents`."""
    index = {agent: number for number, agent in enumerate(agents)}
    for pair in pairs:
        if len(pair) != 2 or not all(isinstance(agent, PokerAgent) for agent in pair):
            raise InputError(f"it gave {shown(pair)}, which is not a pair of two agents.")
        if pair[0] is pair[1]:
            raise InputError(f"it paired {pair[0].name!r} with itself.")
        for agent in pair:
            if agent not in index:
                raise InputError(f"it paired {agent.name!r}, who is not among the model's agents.")
    return np.array([index[agent] for pair in pairs for agent in pair], np.int64).reshape(-1, 2)
