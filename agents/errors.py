"""The error that a user's mistake raises, and the wording that such errors share."""

import contextlib
import contextvars
import difflib
import importlib
import logging
from collections.abc import Iterable, Iterator
from types import ModuleType

#: Notes for the user that do not stop the work. Unconfigured, they go to standard error.
log = logging.getLogger("blufflab")
_quiet = contextvars.ContextVar("quiet", default=False)
log.addFilter(lambda record: not _quiet.get())


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the cause and the fix."""


@contextlib.contextmanager
def quietly(quiet: bool = True) -> Iterator[None]:
    """Hold back notes, while going over input that the user has already been told about."""
    token = _quiet.set(quiet or _quiet.get())
    try:
        yield
    finally:
        _quiet.reset(token)


@contextlib.contextmanager
def located(place: str) -> Iterator[None]:
    """Say where, such as in which file or row, any mistake found inside was made."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else error) from error.__cause__


def shown(value: object) -> str:
    """Return a value as an error message quotes it, cut short if it is long."""
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """Return the choice that `word` most likely misspells, if any is close."""
    spellings = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(word[:100].lower(), spellings, n=1, cutoff=cutoff)
    return spellings[close[0]] if close else None


def unknown(kind: str, word: object, choices: Iterable[str]) -> InputError:
    """Return the error for a word that is not among its choices."""
    listed = list(choices)
    guess = nearest(str(word), listed)
    hint = f" Did you mean {guess!r}?" if guess else ""
    options = ", ".join(listed[:30]) + (", ..." if len(listed) > 30 else "")
    choose = f"Choose from: {options}." if listed else "There is none to choose from."
    return InputError(f"Unknown {kind} {shown(word)}.{hint} {choose}")


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say which extra installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"{purpose} needs the {extra!r} extra ({error}). "
            f'From a blufflab checkout, install it with: pip install ".[{extra}]"'
        ) from error
