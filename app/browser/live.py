"""A model that is being watched, and the little of its past that the page needs."""

import functools
import threading
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.errors import InputError, quietly
from ...analysis import rank
from ...model import PokerModel
from ...model.collection import census, new_collector
from ...runs import Experiment
from .network import positions

MAX_MOMENTS = 128
MAX_BANKROLLS = 4_000_000  # over all moments


class Moment(NamedTuple):
    round: int
    census: dict[str, float]
    bankrolls: NDArray[np.float64]


class Live:
    """Play steps the model on a thread of its own, so hold `lock` while reading it."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        with quietly():
            self.model = PokerModel(experiment)
        self.lock = threading.RLock()
        #: Why the run stopped within a round, if a rule failed.
        self.fault: str | None = None
        #: The founder of each player of the last round. Evolution has replaced some since.
        self.lines = np.arange(len(self.model.field))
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
            self.lines = np.array([agent.line for agent in model.field])
            try:
                model.step()
            except InputError as error:
                self.fault = str(error)
                return
            model.datacollector = new_collector(model)  # It would grow for ever, and is not read.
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

    def place_of(self, line: int) -> int | None:
        """Return where a founder or a descendant sat in the last round, if any is left."""
        if self.lines[line] == line:
            return line
        return next(iter(np.flatnonzero(self.lines == line).tolist()), None)

    @functools.cached_property
    def positions(self) -> NDArray[np.float64]:
        """Where each agent is drawn on the network."""
        return positions(self.model)

    def _moment(self) -> Moment:
        model = self.model
        bankrolls = np.array([agent.bankroll for agent in model.field], float)
        return Moment(model.round, census(model, model.traits), bankrolls)
