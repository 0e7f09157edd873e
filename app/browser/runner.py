"""Making a run and playing its rounds on a thread of their own, so that the page never waits."""

import contextlib
import math
import threading
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...agents.errors import InputError, log
from ...model.progress import PLAYING, Abandoned, watched
from .live import Live

#: Work that is shorter than this shows no progress, and is finished instead of being stopped.
BRIEF_SECONDS = 0.4
REPORT_SECONDS = 0.15
PREPARING = "Preparing"


class Progress(NamedTuple):
    task: str
    share: float
    held: bool = False


class Pace(NamedTuple):
    """Of Play: the seconds between rounds, and the rounds for each drawing."""

    pause: float = 0.0
    rounds: int = 1


class Runner:
    """Makes a run, and plays the rounds that are asked for.

    A stopped round waits where it is and goes on from there, so stopping changes no number, even
    under a user's own `step`. `changed` is called when any public attribute may have changed.
    """

    def __init__(self, run: Live | Callable[[], Live], changed: Callable[[], None]) -> None:
        self.live = run if isinstance(run, Live) else None
        #: Why the run could not be made.
        self.refusal: str | None = None
        self.progress: Progress | None = None
        self.pace = Pace()
        self._changed, self._turn = changed, threading.Condition()
        self._owed, self._closed = 0.0, False  # rounds, with the one under way
        self._began = self._reported = 0.0
        self._make = None if isinstance(run, Live) else run
        self._thread: threading.Thread | None = None

    @property
    def playing(self) -> bool:
        return self._owed == math.inf

    def ask(self, rounds: float) -> None:
        """Make the run if need be, and play so many more rounds: infinitely many for Play."""
        with self._turn:
            self._owed += rounds
            self._turn.notify_all()
            if self._thread is None:
                self._thread = threading.Thread(target=self._work, daemon=True)
                self._thread.start()

    def stop(self) -> None:
        with self._turn:
            self._owed = 0
            self._turn.notify_all()

    def close(self) -> None:
        """End the work for good, at its next report."""
        with self._turn:
            self._closed = True
            self._turn.notify_all()

    def wait(self, seconds: float | None = None) -> None:
        """Wait until the thread has ended."""
        if thread := self._thread:
            thread.join(seconds)

    def _work(self) -> None:
        with contextlib.suppress(Abandoned), watched(self._watch):
            try:
                if self._make:
                    self._began, make, self._make = time.monotonic(), self._make, None
                    self.live, self.progress = make(), None
                    self._tell()
                while self.live and self._goes_on(self.live):
                    self._play(self.live)
            except Exception as error:  # Unreported, it would look like work that never ends.
                if not isinstance(error, InputError):
                    log.exception("The run failed.")
                self.refusal = str(error) if isinstance(error, InputError) else repr(error)
                if self.live:
                    self.live.fault = self.refusal
                self._owed, self.progress, self._thread = 0, None, None
                self._tell()

    def _goes_on(self, live: Live) -> bool:
        with self._turn:
            if self._closed or not (self._owed and live.running):
                self._owed, self._thread = 0, None
            goes_on = self._thread is not None
        if not goes_on:
            self._tell()
        return goes_on

    def _play(self, live: Live) -> None:
        """Play up to the next drawing. A round that is not brief is always drawn."""
        for _ in range(self.pace.rounds if self.playing else 1):
            with self._timed():
                live.play()
            with self._turn:
                self._owed = max(self._owed - 1, 0) if live.running else 0
            if self.progress or self._closed or not self.playing:
                break
        live.show()
        self.progress = None
        self._tell()
        with self._turn:
            self._turn.wait_for(lambda: self._closed or not self.playing, self.pace.pause)

    @contextlib.contextmanager
    def _timed(self) -> Iterator[None]:
        """Show a round as under way even if it reports nothing, as while the engine compiles."""

        def announce() -> None:
            self.progress = self.progress or Progress(PLAYING, 0)
            with contextlib.suppress(Abandoned):
                self._tell()

        self._began, timer = time.monotonic(), threading.Timer(BRIEF_SECONDS, announce)
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
            timer.join()

    def _watch(self, task: str, share: float) -> None:
        if self._closed:
            raise Abandoned
        if (now := time.monotonic()) < self._began + BRIEF_SECONDS:
            return
        if self.live and not self._owed:
            self.progress = Progress(task, share, held=True)
            self._tell()
            with self._turn:
                self._turn.wait_for(lambda: self._owed or self._closed)
        elif now < self._reported + REPORT_SECONDS:
            return
        self.progress, self._reported = Progress(task, share), now
        self._tell()

    def _tell(self) -> None:
        if self._closed:
            raise Abandoned
        self._changed()
