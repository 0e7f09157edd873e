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
        watcher(task, min(share, 1))


def part_of(task: str, start: float, size: float) -> contextlib.AbstractContextManager[None]:
    """Count the work inside as a stretch of a larger one. With no size, it is not reported."""
    outer = _watcher.get()

    def pass_on(doing: str, share: float) -> None:
        if outer and (size or doing != task):
            outer(doing, start + size * share if doing == task else share)

    return watched(pass_on)
