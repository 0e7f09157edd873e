"""Work beside a page, which ends when the page no longer wants it."""

import contextlib
import threading
from collections.abc import Callable

import solara

from ....model.progress import Abandoned, Watcher, watched


def use_background(work: Callable[[], None], key: object, watcher: Watcher | None = None) -> None:
    """Do work on a thread whenever the key changes. Outdated work ends at its next report."""

    def begin() -> Callable[[], None]:
        outdated = threading.Event()

        def watch(task: str, share: float) -> None:
            if outdated.is_set():
                raise Abandoned
            if watcher:
                watcher(task, share)

        def run() -> None:
            with contextlib.suppress(Abandoned), watched(watch):
                work()

        threading.Thread(target=run, daemon=True).start()
        return outdated.set

    solara.use_effect(begin, [key])
