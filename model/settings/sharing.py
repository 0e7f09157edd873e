"""What the cells of a sweep have in common is made once, such as a field of many players."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

Made = TypeVar("Made")
_made = contextvars.ContextVar[dict[Any, Any] | None]("made", default=None)


@contextlib.contextmanager
def sharing() -> Iterator[None]:
    token = _made.set({})
    try:
        yield
    finally:
        _made.reset(token)


def shared(make: Callable[[], Made], *given: Any) -> Made:
    """Return `make()`, or within `sharing` what it returned before for all that is `given`."""
    if (made := _made.get()) is None:
        return make()
    if (key := _key(given)) not in made:
        made[key] = make(), given  # While those live, no other object has their ids.
    found: Made = made[key][0]
    return found


def _key(value: Any) -> Any:
    if isinstance(value, str | int | float | None):
        return repr(value)  # 1, 1.0 and True are equal, but are not read alike.
    if isinstance(value, dict):
        return dict, *map(_key, value.items())
    return tuple(map(_key, value)) if isinstance(value, list | tuple) else id(value)
