"""How long work tells a watcher how far it is. The watcher may hold it up there, or end it."""

import contextlib
import contextvars
from collections.abc import Callable, Iterator

PLAYING, SOLVING = "Playing", "Solving"

#: Called with the task, and the share of it that is done.
Watcher = Callable[[str, float], None]
_watcher = contextvars.ContextVar[Watcher | None]("watcher", default=None)


class Abandoned(BaseException):
    """A watcher raises this to end the work. It is no error, so no user's code is blamed for it."""


@contextlib.contextmanager
def watched(watcher: Watcher) -> Iterator[None]:
    """Watch the work that this thread does inside."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def report(task: str, share: float) -> None:
    if watcher := _watcher.get():
        watcher(task, share)
