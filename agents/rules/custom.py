"""Users' own rules, from a file's source or from a Python function."""

import functools
import hashlib
import inspect
import sys
import traceback
import types
from typing import Any

import numpy as np

from ..errors import InputError, unknown
from ..rule import Rule


@functools.lru_cache(maxsize=64)
def rule_from_source(source: str, file: str, function: str) -> Rule:
    """Run a rule file, and return the rule that it defines under the name `function`."""
    module = types.ModuleType(f"blufflab_rule_{hashlib.sha256(source.encode()).hexdigest()[:12]}")
    module.__file__ = file
    sys.modules[module.__name__] = module  # Dataclasses, for one, look their module up.
    try:
        exec(compile(source, file, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(f"The rule file could not be run. {describe(error, file)}") from error
    defined = {
        name: value
        for name, value in vars(module).items()
        if isinstance(value, Rule)
        or (callable(value) and getattr(value, "__module__", None) == module.__name__)
    }
    if function not in defined:
        raise unknown(f"rule in {file}:", function, defined)
    found = defined[function]
    if isinstance(found, Rule):
        return Rule(found.definition, found.extra_traits, name=f"{file}:{function}")
    return Rule(found, name=f"{file}:{function}")


def rule_from_function(function: Any) -> Rule:
    """Return a Python function as a rule, compiled anew if a constant it reads has changed."""
    rule = function if isinstance(function, Rule) else Rule(function)
    key = (rule.name, fingerprint(rule))
    if key not in _FUNCTIONS:
        _FUNCTIONS[key] = Rule(rule.definition, rule.extra_traits, name=rule.name)
    return _FUNCTIONS[key]


# Never emptied: a model may still hold the address of any of these rules.
_FUNCTIONS: dict[tuple[str, str], Rule] = {}


def fingerprint(rule: Rule) -> str:
    """Return a hash of a rule's code, its traits, and the values and functions that it names."""
    text = repr((rule.extra_traits, _contents(rule.function, set())))
    return hashlib.sha256(text.encode()).hexdigest()


def _contents(value: Any, seen: set[int]) -> Any:
    value = getattr(value, "py_func", value)
    if isinstance(value, types.CodeType):
        return value.co_code, value.co_names, _contents(value.co_consts, seen)
    if inspect.isfunction(value):
        if id(value) in seen or (value.__module__ or "").startswith("blufflab."):
            return value.__name__
        seen.add(id(value))
        named = [value.__globals__.get(name) for name in value.__code__.co_names]
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return _contents([value.__code__, value.__defaults__, named, enclosed], seen)
    if isinstance(value, dict):
        return _contents(list(value.items()), seen)
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, list | tuple):
        return [_contents(item, seen) for item in value]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, int | float | str | bytes | None):
        return value
    return getattr(value, "__name__", type(value).__name__)


def describe(error: BaseException, file: str) -> str:
    """Return an exception as one line, with the last place in `file` that it passed."""
    if isinstance(error, SyntaxError):
        return f"{file}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    place = f"{file}, line {frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"
