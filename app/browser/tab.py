"""What one browser tab owns, and the handle by which Mesa's buttons drive it."""

import threading
from collections.abc import Mapping
from typing import Any

import solara

from ...agents.errors import InputError
from ...runs import Experiment
from .draft import Draft
from .live import Live

MAX_DRAWING_SECONDS = 30


class Tab:
    """The settings in the sidebar, and the run that the last good ones began."""

    def __init__(self, experiment: Experiment) -> None:
        self.draft = solara.Reactive(Draft(experiment))
        self.live = solara.Reactive(Live(experiment))
        self.closed = False
        self.departures = 0  # from the first page
        #: Clear while the page is being drawn. Solara starts a drawing again if the round moves
        #: on meanwhile, so without waiting for this, Play could keep it from ever finishing.
        self.drawn = threading.Event()
        self.drawn.set()
        self.stepper: threading.Thread | None = None  # the last thread to ask for a step

    def reset(self) -> None:
        """Start again from the sidebar's settings. If they are bad, keep the running model."""
        if isinstance(experiment := self.draft.peek().outcome, Experiment):
            self.live.set(Live(experiment))

    def enter(self, player: Mapping[str, Any]) -> None:
        """Add a named player to the settings. A run that has begun stays until Reset."""
        draft = self.draft.peek().with_player(player)
        if isinstance(draft.outcome, InputError):
            raise draft.outcome
        self.draft.set(draft)
        if self.live.peek().model.round == 0:
            self.reset()

    def leave(self) -> None:
        """End Mesa's Play, whose thread would outlive its Pause button."""
        self.departures += 1
        self.drawn.set()

    def close(self) -> None:
        self.closed = True
        self.drawn.set()


class Driver:
    """What SolaraViz takes for the model.

    Its Reset button calls the model's class and does not catch errors, so a `PokerModel` there
    could neither refuse a bad setting nor leave the old run in place.
    """

    def __init__(self, tab: Tab, reset: bool = True) -> None:
        self.tab, self._departures = tab, tab.departures
        # After Reset, the thread behind Play still takes the step that it was waiting to take.
        self._late = None if tab.stepper is threading.current_thread() else tab.stepper
        if reset:
            tab.reset()
        self.live: Live = tab.live.peek()

    def step(self) -> None:
        if (thread := threading.current_thread()) is not self._late:
            self.tab.stepper = thread
            self.tab.drawn.wait(MAX_DRAWING_SECONDS)
            self.live.step()

    @property
    def running(self) -> bool:
        here = not self.tab.closed and self.tab.departures == self._departures
        return self.live.running and here

    @property
    def steps(self) -> int:
        return self.live.model.round

    time = steps  # Mesa 3.5's name for it
