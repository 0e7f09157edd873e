"""What one browser tab owns, and what its buttons do."""

import contextlib
import math
import threading
import weakref
from collections.abc import Mapping
from typing import Any, NamedTuple

import solara
import solara.lab

from ...agents.errors import InputError
from ...runs import Experiment
from .draft import Draft, unless_solving
from .live import Live
from .panels import rehearsed
from .runner import BRIEF_SECONDS, PREPARING, Pace, Progress, Runner
from .starts import Start, start_named

MAX_DRAWING_SECONDS = 30
_TABS: "weakref.WeakSet[Tab]" = weakref.WeakSet()
#: The player that each browser has entered in the tournament, who must outlast a reload.
_ENTERED: dict[str, Mapping[str, Any]] = {}


class Activity(NamedTuple):
    playing: bool = False
    progress: Progress | None = None
    resetting: bool = False
    refusal: str | None = None  # why the last Reset came to nothing


class Showing(NamedTuple):
    round: int = 0
    fault: str | None = None
    over: bool = False


class Tab:
    """The settings in the sidebar, and the run that the last good ones began.

    The page follows the reactive attributes. No method waits for a round or for solving.
    """

    def __init__(self, start: Start) -> None:
        #: Solara's lasting cookie, which is the same in each of a browser's tabs and on any port.
        self.browser: str = (solara.lab.cookies.peek() or {}).get("solara-session-id", "")
        self._served, self._entered = start, ""
        draft = Draft(self._rejoined(start.experiment))
        self.start, self.draft = solara.Reactive(start), solara.Reactive(draft)
        self.live = solara.Reactive(live := Live(draft.base))
        self._first = live
        self.activity, self.showing = solara.Reactive(Activity()), solara.Reactive(Showing())
        #: Clear while the page is being drawn. Solara starts a drawing again if the round moves
        #: on meanwhile, so without waiting for this, Play could keep it from ever finishing.
        self.drawn = threading.Event()
        self.drawn.set()
        #: The runner of the run on screen, and of the one that Reset is making.
        self._runner = Runner(live, self._from_runner)
        self._next: Runner | None = None
        self._lock, self._pace = threading.Lock(), Pace()
        _TABS.add(self)

    @property
    def served(self) -> str:
        return self._served.name

    @property
    def untouched(self) -> bool:
        """Whether it still shows the run that it opened with, unplayed, as after a reload."""
        return self.live.peek() is self._first and not self._first.round

    @property
    def entered(self) -> int | None:
        """The id of the player that `enter` added, if it is in the run on screen."""
        founders = self.live.peek().founders if self._entered else {}
        return next((id for id, player in founders.items() if player.name == self._entered), None)

    @property
    def steps(self) -> int:
        return int(self.live.peek().round)

    time = steps  # Mesa asks for one of these, by its version.

    def step(self) -> None:
        self._ask(1)

    def play(self) -> None:
        self._ask(math.inf)

    def set_pace(self, pace: Pace) -> None:
        self._pace = self._runner.pace = pace

    def pause(self) -> None:
        """Hold the round where it is. This draws nothing, so it may be called while drawing."""
        self._runner.stop()
        self.drawn.set()

    def stop(self) -> None:
        """Hold the round where it is, and give up a Reset that is still at work."""
        with self._lock:
            self._runner.stop()
            if self._next:
                self._next.close()
            self._next = None
        self._tell()

    def reset(self) -> None:
        """Start again from the sidebar's settings. The old run stays until the new one is made."""
        if not isinstance((draft := self.draft.peek()).outcome, InputError):
            self.stop()
            self._next = runner = Runner(lambda: rehearsed(draft.begin()), self._from_runner)
            runner.ask(0)
            runner.wait(BRIEF_SECONDS)  # Most are made by then, and need no bar.
            self._tell()

    def start_from(self, name: str) -> None:
        start = self._served if name == self.served else start_named(name)
        self._entered = ""
        self.withdraw()
        self.start.set(start)
        self.draft.set(Draft(start.experiment))
        self.reset()

    def enter(self, player: Mapping[str, Any]) -> None:
        """Add a named player, in place of the last. A run that has begun stays until Reset."""
        draft = self.draft.peek().with_player(player, self._entered)
        if isinstance(draft.outcome, InputError):
            raise draft.outcome
        self._entered = player["name"]
        if self.browser:
            _ENTERED[self.browser] = player
        self.draft.set(draft)
        if self.live.peek().round == 0:
            self.reset()

    def withdraw(self) -> None:
        """Leave the entered player out of the tabs that this browser opens from now on."""
        _ENTERED.pop(self.browser, None)

    def close(self) -> None:
        for runner in filter(None, (self._runner, self._next)):
            runner.close()
        self.drawn.set()

    def wait(self, seconds: float | None = None) -> None:
        """Wait until the work that was asked for has ended."""
        for runner in filter(None, (self._next, self._runner)):
            runner.wait(seconds)

    def _rejoined(self, experiment: Experiment) -> Experiment:
        """Return the experiment with this browser's entered player, if it can take them."""
        if player := _ENTERED.get(self.browser):
            with contextlib.suppress(InputError):
                if draft := unless_solving(lambda: Draft(experiment).with_player(player, "")):
                    self._entered, experiment = player["name"], draft.base
        return experiment

    def _ask(self, rounds: float) -> None:
        if self._next and self._next.refusal:
            self._next = None
        (self._next or self._runner).ask(rounds)
        self._tell()

    def _from_runner(self) -> None:
        self._tell()
        self.drawn.wait(MAX_DRAWING_SECONDS)

    def _tell(self) -> None:
        """Bring the reactive attributes up to date. Any thread may, so it looks again after."""
        told = None
        while told != (now := self._state()):
            told = now
            for reactive, value in zip((self.live, self.showing, self.activity), now, strict=True):
                reactive.set(value)

    def _state(self) -> tuple[Live, Showing, Activity]:
        with self._lock:
            if self._next and self._next.live:
                self._runner.close()
                self._runner, self._next = self._next, None
            runner, making = self._runner, self._next
        runner.pace, live = self._pace, runner.live
        assert live is not None
        progress, refusal = runner.progress, making.refusal if making else None
        if making and not refusal:
            progress = making.progress or Progress(PREPARING, 0)
        activity = Activity(runner.playing, progress, bool(making and not refusal), refusal)
        over = not live.running and (live.settled or live.fault is not None)
        return live, Showing(live.round, live.fault, over), activity


def close_all() -> None:
    """End the work of every tab, and give it a moment to notice."""
    for tab in (tabs := list(_TABS)):
        tab.close()
    for tab in tabs:
        tab.wait(1)
