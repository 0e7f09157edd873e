"""The state of all agents, as one array. Each Mesa agent is a view of its row."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .player_array import ROW, Catalogue, PlayerArray

AGENT = np.dtype(
    [
        ("place", "i8"),  # how many agents were made before it
        ("id", "i8"),
        ("line", "i8"),
        ("bankroll", "f8"),
        ("profit", "f8"),
        ("player", ROW),
    ]
)


class AgentTable:
    """The agents who are there, in the order in which they were made."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        #: Each agent knows its index here. There is spare room, and gaps until `rows` is read.
        self.array = np.zeros(1, AGENT)
        self._agents: list[Any] = []
        self._gaps = False

    def add(self, agent: Any, row: Any) -> None:
        if len(self._agents) == len(self.array):
            self.array = np.concatenate([self.array, np.zeros_like(self.array)])
        agent._agent_table, agent._table_row = self, len(self._agents)
        self.array[agent._table_row] = row
        self._agents.append(agent)

    def remove(self, agent: Any) -> None:
        """Take an agent out. It keeps its state, in a table of its own."""
        self._agents[agent._table_row], self._gaps = None, True
        AgentTable(self.catalogue).add(agent, self.array[agent._table_row])

    @property
    def agents(self) -> list[Any]:
        if self._gaps:
            there = [agent is not None for agent in self._agents]
            self.array[: sum(there)] = self.array[: len(there)][there]
            self._agents, self._gaps = list(itertools.compress(self._agents, there)), False
            for row, agent in enumerate(self._agents):
                agent._table_row = row
        return self._agents

    @property
    def rows(self) -> NDArray[Any]:
        """The rows of `agents`. Writing to them changes those agents."""
        return self.array[: len(self.agents)]

    def players(self, rows: NDArray[Any] | None = None) -> PlayerArray:
        """Return the players of these agents, or of other rows that have a `player`."""
        return PlayerArray(self.catalogue, (self.rows if rows is None else rows)["player"])

    def find(self, places: NDArray[np.int64]) -> tuple[NDArray[np.bool_], NDArray[np.intp]]:
        """Return which of some places still have their agent, and the rows of those."""
        known = self.rows["place"]
        there = np.isin(places, known)
        return there, np.searchsorted(known, places[there])
