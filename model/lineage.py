"""Who has played in a run, and who descends from whom."""

import math
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..agents.agent import PokerAgent
from ..agents.agent_table import AgentTable
from ..agents.errors import InputError, shown
from ..agents.player import Player
from ..agents.player_array import ROW

NO_PARENT = -1  # of the founder of a line
BIRTH = np.dtype(
    [
        ("place", "i8"),  # of the agent
        ("id", "i8"),
        ("parent", "i8"),
        ("line", "i8"),
        ("born", "i8"),  # the round after which it took its place
        ("player", ROW),
    ]
)


class Lineage:
    """Gives out ids: to the initial population, then to the benchmarks, then in order of birth."""

    def __init__(self, table: AgentTable) -> None:
        self.table = table
        self.made = self.next_id = 0  # `made` counts agents, the removed too
        #: Players who came after the initial population.
        self.births = 0
        #: The `BIRTH` of each line's founder, in the order of the ledger's rows.
        self.founders = np.zeros(0, BIRTH)
        #: Removed agents that may be in an `AgentSet`. It holds them weakly, and would lose them
        #: whenever garbage happened to be collected.
        self.removed: dict[PokerAgent, None] = {}
        self._unsettled = bytearray()  # of `BIRTH`s

    def enrol(
        self,
        agent: PokerAgent,
        player: Player,
        bankroll: float,
        round: int,
        parent: PokerAgent | None,
        id: int | None,
    ) -> None:
        """Give a new agent its row, with an id and a line."""
        if id is not None and not (isinstance(id, int | np.integer) and id >= self.next_id):
            raise InputError(f"id = {shown(id)} is taken. Leave it out, and the model gives one.")
        id, row = self.next_id if id is None else int(id), self.table.catalogue.row(player)
        descent = (NO_PARENT, id) if parent is None else (parent.id, parent.line)
        self.table.add(agent, (self.made, id, descent[1], bankroll, math.nan, row))
        self._unsettled += np.array((self.made, id, *descent, round, row), BIRTH).tobytes()
        self.made, self.next_id, self.births = self.made + 1, id + 1, self.births + 1

    def remove(self, agent: PokerAgent) -> None:
        born = np.frombuffer(self._unsettled, BIRTH)
        born["player"][born["id"] == agent.id] = self.table.catalogue.row(agent.player)
        self.table.remove(agent)
        self.removed[agent] = None

    def reserve(self, benchmarks: list[Player]) -> NDArray[Any]:
        """Close the initial population, and return the benchmarks' `BIRTH`s."""
        born = np.zeros(len(benchmarks), BIRTH)
        born["id"] = born["line"] = self.next_id + np.arange(len(born))
        born["parent"] = NO_PARENT
        born["player"] = np.array(list(map(self.table.catalogue.row, benchmarks)), ROW)
        self.births, self.next_id = 0, self.next_id + len(born)
        return born

    def replace(
        self, replaced: NDArray[Any], parents: NDArray[Any], children: NDArray[Any], round: int
    ) -> None:
        """All at once, give the agents in some rows the children of those in other rows."""
        rows, born = self.table.rows, np.zeros(len(replaced), BIRTH)
        born["place"], born["id"] = rows["place"][replaced], self.next_id + np.arange(len(born))
        born["parent"], born["line"] = rows["id"][parents], rows["line"][parents]
        born["born"], born["player"] = round, children
        for name in ("id", "line", "player"):
            rows[name][replaced] = born[name]
        self.next_id, self.births = self.next_id + len(born), self.births + len(born)
        self._unsettled += born.tobytes()

    def settle(self) -> NDArray[Any]:
        """Return the births since the last call, with any traits that were set after them."""
        born, self._unsettled = np.frombuffer(self._unsettled, BIRTH), bytearray()
        self.removed = {agent: None for agent in self.removed if weakref.getweakrefcount(agent)}
        if len(born):
            there, found = self.table.find(born["place"])
            same = self.table.rows["id"][found] == born["id"][there]
            born["player"][np.flatnonzero(there)[same]] = self.table.rows["player"][found[same]]
            if (founding := born["parent"] == NO_PARENT).any():
                self.founders = np.concatenate([self.founders, born[founding]])
        return born

    def rows(self) -> NDArray[np.int64]:
        """Return where each agent's line is among the `founders`."""
        lines, known = self.table.rows["line"], self.founders["id"]
        if len(strange := lines[~np.isin(lines, known)]):
            raise InputError(f"An agent has line = {strange[0]}, which is no founder's id.")
        return np.searchsorted(known, lines)
