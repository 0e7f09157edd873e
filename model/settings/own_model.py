"""The keys `model` and `parameters`: a user's subclass of the model, and what it overrides."""

import inspect
import numbers
from collections.abc import Mapping
from typing import Any

from ... import agents
from ...agents.errors import InputError, shown, unknown
from ...agents.sources import defined_in
from ...agents.traits import parse_number
from ..inputs.files import Files
from ..inputs.programs import sources_of

#: The value of `model` for the model as it is, such as the control of a sweep.
PLAIN = "PokerModel"


def read_model(given: Any, files: Files) -> type | None:
    """Return the class that is named or given, or None for the plain model. This runs its file."""
    if given is None or given == PLAIN:
        return None
    found = given
    if isinstance(given, str):
        file, _, name = given.strip().rpartition(":")
        if not file.endswith(".py"):
            raise InputError(
                f"model = {shown(given)} should name a file and a class: my.py:Casino."
            )
        defined = defined_in(sources_of(file, files))
        if name not in defined:
            raise unknown(
                f"model in {file}:", name, filter(lambda n: _is_model(defined[n]), defined)
            )
        found = defined[name]
    if not _is_model(found):
        raise InputError(f"model = {shown(given)} must be a subclass of PokerModel.")
    hooks_of(found)  # That checks its agent class.
    return found if _members(found) else None


def _is_model(kind: Any) -> bool:
    import mesa  # Only here, since it takes long, and matches and analyses do without it.

    return inspect.isclass(kind) and issubclass(kind, mesa.Model) and hasattr(kind, "agent_class")


def _members(kind: type) -> dict[str, Any]:
    """Return what a user's classes add to ours."""
    ours = ("blufflab", "mesa", "builtins", "typing", "abc")
    own = [base for base in reversed(kind.__mro__) if base.__module__.split(".")[0] not in ours]
    return {name: member for base in own for name, member in vars(base).items()}


def hooks_of(kind: Any) -> list[str]:
    """Return which methods of a model's class, and of its agents', are the user's."""
    if not (inspect.isclass(kind.agent_class) and issubclass(kind.agent_class, agents.PokerAgent)):
        raise InputError(f"{kind.__name__}.agent_class must be a subclass of PokerAgent.")
    model, agent = _members(kind), _members(kind.agent_class)
    hooks = [name for name in ("__init__", "step", "pair", "evolve") if name in model]
    return hooks + [f"Agent.{name}" for name in ("__init__", "step") if name in agent]


def parameters_of(kind: type | None) -> dict[str, Any]:
    """Return the numbers, words and switches that a class declares, with their defaults."""
    return {
        name: value
        for name, value in (_members(kind) if kind else {}).items()
        if isinstance(value, numbers.Real | str) and not name.startswith("_")
    }


def checked_parameters(kind: type | None, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return values for some of a class's parameters, each of the same sort as its default."""
    defaults, checked = parameters_of(kind), dict(given)
    for name, value in given.items():
        if not defaults:
            raise InputError(
                f"parameters.{name} needs a `model` whose class declares it, as in {name} = 0.1."
            )
        if name not in defaults:
            raise unknown("parameter of the model:", name, defaults)
        if isinstance(default := defaults[name], bool | str):
            if not isinstance(value, type(default)):
                raise InputError(f"parameters.{name} = {shown(value)} should be like {default!r}.")
        elif type(value) is not int:
            number = parse_number(f"parameters.{name}", value)
            checked[name] = int(number) if type(default) is int and number % 1 == 0 else number
    return checked
