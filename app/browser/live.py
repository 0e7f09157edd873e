"""A model that is being watched, and the little of its past that the page needs."""

import functools
import threading
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.errors import InputError, quietly
from ...agents.player import Player
from ...analysis import rank
from ...model import checkpoint
from ...model.measures import payoff_measure
from ...runs import Experiment
from ...runs.running.pieces import checked_step
from ...runs.schemas import FIELD
from .network import positions

MAX_MOMENTS = 128
MAX_BANKROLLS = 4_000_000  # over all moments


class Moment(NamedTuple):
    round: int
    census: dict[str, float]
    places: NDArray[np.int64]  # of the agents, ascending
    lines: NDArray[np.int64]
    bankrolls: NDArray[np.float64]
    quartiles: NDArray[np.float64]  # of the bankrolls, with the least and the most


class Live:
    """The attributes describe the round on screen, and stand still while `lock` is held.

    That is the field of the last round, or else the one that is about to begin. The lock is never
    held for long, so `model` may be ahead or within a round: read its state only if `settled`.
    """

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        with quietly():
            self.model = checkpoint.begin(experiment, 0)
        self.lock = threading.RLock()
        #: Why the run stopped within a round, if a user's code failed.
        self.fault: str | None = None
        self._moments, self._spacing = [self._moment()], 1
        self.show()

    @property
    def running(self) -> bool:
        return bool(self.model.running) and self.fault is None

    def step(self) -> None:
        """Play a round and show it, unless the run is over."""
        self.play()
        self.show()

    def play(self) -> None:
        """Play a round without showing it."""
        if not self.running:
            return
        with self.lock:
            self.settled = False
        model = self.model
        try:
            checked_step(model)
        except InputError as error:
            self.fault = str(error)
            return
        model.observer.drain()  # Its records would grow for ever, and are not read.
        if model.round // self._spacing >= min(MAX_MOMENTS, MAX_BANKROLLS // len(self.lines)):
            self._spacing *= 2
        kept = [moment for moment in self._moments if moment.round % self._spacing == 0]
        self._moments = [*kept, self._moment()]

    def show(self) -> None:
        """Put the last round on screen. After a fault, what is there stays."""
        if self.fault:
            return
        model = self.model
        ranking = rank(model) if model.round else None
        table = model.lineage.table
        agents, rows = model.last_played if model.round else (model.in_order(), table.rows)
        first = model.lineage.founders if model.round else rows
        players, lines = list(table.players(rows)), rows["line"]
        founders = dict(zip(first["line"].tolist(), table.players(first), strict=True))
        with self.lock:
            self.round, self.settled, self._ranking = model.round, True, ranking
            self.agents, self.players, self.lines = agents, players, np.array(lines, np.int64)
            #: The first player of each line, by id.
            self.founders: dict[int, Player] = founders
            #: Evenly spaced rounds and the latest, thinned so that their number stays bounded.
            self.history = self._moments
            self.figures: dict[str, Any] = model.observer.figures
            self._last_profits = np.array([agent.profit for agent in agents], float)

    def ranking(self) -> pd.DataFrame | None:
        """Return what `blufflab rank` would give after the round on screen, if there is one."""
        return self._ranking

    @property
    def against(self) -> str:
        """Whom the players are ranked against."""
        return FIELD if self._ranking is None else str(self._ranking["against"].iloc[0])

    @property
    def changes(self) -> bool:
        """Whether players can change between rounds."""
        return self.model.settings.design.unit == "replicate"

    @property
    def payoff(self) -> str:
        """The measure of who wins most."""
        return payoff_measure(self.experiment.carry_stacks)

    @property
    def payoff_unit(self) -> str:
        per = "session" if self.experiment.carry_stacks else "hand"
        return f"{self.experiment.played_game.profit_unit} a {per}"

    @property
    def profits(self) -> NDArray[np.float64]:
        """Each player's `payoff` so far, or if they change, its profit in the last round."""
        if self._ranking is None or self.changes:
            return self._last_profits
        return np.asarray(self._ranking.sort_values("id")[self.payoff], float)

    def values(self, trait: str) -> NDArray[np.float64]:
        """Return a trait of each player, NaN where it has none."""
        return np.array([player.traits.get(trait, np.nan) for player in self.players])

    def varies(self, trait: str) -> bool:
        """Return whether the founders differ in a trait."""
        return len({player.traits.get(trait) for player in self.founders.values()}) > 1

    def index_of(self, line: int, place: int | None = None) -> int | None:
        """Return where in the field a line has a member, if it has: at `place` if possible."""
        members: list[int] = np.flatnonzero(self.lines == line).tolist()
        by_place = {self.agents[member].place: member for member in members}
        return next((by_place[at] for at in (place, line, *by_place) if at in by_place), None)

    @property
    def places(self) -> NDArray[np.int64]:
        return np.array([agent.place for agent in self.agents], np.int64)

    @functools.cached_property
    def positions(self) -> NDArray[np.float64]:
        """Where each place of the network is drawn."""
        return positions(self.model)

    def _moment(self) -> Moment:
        model, rows = self.model, self.model.lineage.table.rows
        places, lines, bankrolls = (rows[name].copy() for name in ("place", "line", "bankroll"))
        quartiles = np.quantile(bankrolls if len(rows) else np.nan, np.linspace(0, 1, 5))
        return Moment(model.round, model.observer.census(), places, lines, bankrolls, quartiles)
