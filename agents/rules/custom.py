"""Users' own rules, from a file's source or from a Python function."""

import functools
import hashlib
import inspect
import itertools
import pickle
import sys
import traceback
import types
from collections.abc import Collection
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


def _contents(value: Any, seen: set[int], names: Collection[str] = ()) -> Any:
    """Return plain data for a value. Of a module or class it holds the attributes in `names`."""
    value = getattr(value, "py_func", value)
    if isinstance(value, int | float | complex | str | bytes | None):
        return value
    if isinstance(value, types.CodeType):
        return value.co_code, value.co_names, _contents(value.co_consts, seen)
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if id(value) in seen:
        return "itself"
    seen = seen | {id(value)}
    if isinstance(value, dict | list | tuple):
        parts = list(value.items() if isinstance(value, dict) else value)
    elif isinstance(value, functools.partial):
        parts = [value.func, value.args, value.keywords]
    elif inspect.ismethod(value):
        parts = [value.__func__, value.__self__]
    elif _is_installed(value):
        return getattr(value, "__name__", "")
    elif inspect.isfunction(value):
        names = _names(value.__code__)
        parts = [value.__code__, value.__defaults__, value.__kwdefaults__]
        parts += [value.__globals__.get(name) for name in names]
        parts += [cell.cell_contents for cell in value.__closure__ or ()]
    elif inspect.ismodule(value) or inspect.isclass(value):
        parts = [vars(value).get(name) for name in (*names, "__call__")]
    elif hasattr(value, "__dict__") and not _is_installed(type(value)):
        parts = [type(value), vars(value)]
    else:
        try:
            return pickle.dumps(value)
        except Exception:  # What cannot be looked into is taken as different from all else.
            return id(value)
    return [_contents(part, seen, names) for part in parts]


def _names(code: types.CodeType) -> list[str]:
    inner = (_names(const) for const in code.co_consts if isinstance(const, types.CodeType))
    return [*code.co_names, *itertools.chain(*inner)]


def _is_installed(value: Any) -> bool:
    """Return whether a module, class or function is Python's, ours, or a library's."""
    if not (inspect.ismodule(value) or inspect.isclass(value) or inspect.isroutine(value)):
        return False
    module = value.__name__ if inspect.ismodule(value) else value.__module__ or ""
    if module == "__main__" or "<locals>" in getattr(value, "__qualname__", ""):
        return False  # A script's own, or made by a function from the user's arguments.
    file = str(getattr(sys.modules.get(module), "__file__", ""))
    return module.split(".")[0] in (*sys.stdlib_module_names, "blufflab") or "-packages" in file


def describe(error: BaseException, file: str) -> str:
    """Return an exception as one line, with the last place in `file` that it passed."""
    if isinstance(error, SyntaxError):
        return f"{file}, line {error.lineno}: {type(error).__name__}: {error.msg}"
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    place = f"{file}, line {frames[-1].lineno}: " if frames else ""
    return f"{place}{type(error).__name__}: {error}"
