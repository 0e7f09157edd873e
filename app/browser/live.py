"""A model that is being watched, and the little of its past that the page needs."""

import functools
import threading
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.errors import InputError, quietly
from ...agents.player import Player
from ...analysis import rank
from ...model import checkpoint
from ...runs import Experiment
from ...runs.running.pieces import checked_step
from .network import positions

MAX_MOMENTS = 128
MAX_BANKROLLS = 4_000_000  # over all moments


class Moment(NamedTuple):
    round: int
    census: dict[str, float]
    places: NDArray[np.int64]  # of the agents, ascending
    bankrolls: NDArray[np.float64]
    quartiles: NDArray[np.float64]  # of the bankrolls, with the least and the most


class Live:
    """Play steps the model on a thread of its own, so hold `lock` while reading it.

    The page shows the field of the last round, or else the one that is about to begin. Evolution
    or a user's code may have changed the model's agents since.
    """

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        with quietly():
            self.model = checkpoint.begin(experiment, 0)
        self.lock = threading.RLock()
        #: Why the run stopped within a round, if a user's code failed.
        self.fault: str | None = None
        self.agents = self.model.in_order()
        self.players = [agent.player for agent in self.agents]
        self.lines = np.array([agent.line for agent in self.agents], np.int64)
        #: The first player of each line, by id.
        self.founders: dict[int, Player] = {agent.line: agent.player for agent in self.agents}
        #: Evenly spaced rounds and the latest, thinned so that their number stays bounded.
        self.history = [self._moment()]
        self._spacing = 1
        self._ranked: tuple[int, pd.DataFrame | None] = (0, None)

    @property
    def running(self) -> bool:
        return bool(self.model.running) and self.fault is None

    def step(self) -> None:
        """Play a round, unless the run is over."""
        with self.lock:
            if not self.running:
                return
            model = self.model
            try:
                checked_step(model)
            except InputError as error:
                self.fault = str(error)
                return
            model.observer.drain()  # Its records would grow for ever, and are not read.
            self.agents, _, lines = model.last_played
            self.players, self.lines = model.dealer.lineup.players[: len(lines)], np.array(lines)
            self.founders = {birth.id: birth.player for birth in model.lineage.founders}
            if model.round // self._spacing >= min(MAX_MOMENTS, MAX_BANKROLLS // len(self.lines)):
                self._spacing *= 2
            kept = [moment for moment in self.history if moment.round % self._spacing == 0]
            self.history = [*kept, self._moment()]

    def ranking(self) -> pd.DataFrame | None:
        """Return what `blufflab run` would rank after this round, if a whole round stands."""
        with self.lock:
            if self.fault:
                return None
            if self._ranked[0] != self.model.round:
                self._ranked = self.model.round, rank(self.model)
            return self._ranked[1]

    def varies(self, trait: str) -> bool:
        """Return whether the founders differ in a trait."""
        return len({player.traits.get(trait) for player in self.founders.values()}) > 1

    def index_of(self, line: int) -> int | None:
        """Return where in the field a founder or a descendant is, if any is left."""
        members: list[int] = np.flatnonzero(self.lines == line).tolist()
        return line if line in members else next(iter(members), None)

    @property
    def places(self) -> NDArray[np.int64]:
        return np.array([agent.place for agent in self.agents], np.int64)

    @functools.cached_property
    def positions(self) -> NDArray[np.float64]:
        """Where each place of the network is drawn."""
        return positions(self.model)

    def _moment(self) -> Moment:
        model, agents = self.model, self.model.in_order()
        places = np.array([agent.place for agent in agents], np.int64)
        bankrolls = np.array([agent.bankroll for agent in agents], float)
        quartiles = np.quantile(bankrolls if agents else np.nan, np.linspace(0, 1, 5))
        return Moment(model.round, model.observer.census(), places, bankrolls, quartiles)
