"""Who has played in a run, and who descends from whom."""

import weakref
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..agents.agent import PokerAgent
from ..agents.errors import InputError, shown
from ..agents.player import Player


class Birth(NamedTuple):
    id: int
    parent: int | None  # None for the founder of a line
    line: int
    born: int  # the round after which it took its place
    player: Player


class Lineage:
    """Gives out ids: to the initial population, then to the benchmarks, then in order of birth."""

    def __init__(self) -> None:
        self.agents = self.next_id = 0  # `agents` counts the removed too
        #: Players who came after the initial population.
        self.births = 0
        #: The founder of each line, in the order of the ledger's rows.
        self.founders: list[Birth] = []
        #: Removed agents that may be in an `AgentSet`. It holds them weakly, and would lose them
        #: whenever garbage happened to be collected.
        self.removed: dict[PokerAgent, None] = {}
        self._rows: dict[int, int] = {}
        self._unsettled: list[tuple[PokerAgent, Birth]] = []

    def enrol(
        self, agent: PokerAgent, round: int, parent: PokerAgent | None, id: int | None
    ) -> tuple[int, int]:
        """Return the id and line of a new agent."""
        if id is not None and not (isinstance(id, int | np.integer) and id >= self.next_id):
            raise InputError(f"id = {shown(id)} is taken. Leave it out, and the model gives one.")
        self.agents, self.next_id = self.agents + 1, self.next_id if id is None else int(id)
        birth = self._birth(parent, round, agent.player)
        self._unsettled.append((agent, birth))
        if parent is None:
            self._rows[birth.line] = len(self._rows)
        return birth.id, birth.line

    def reserve(self, benchmarks: int) -> list[int]:
        """Close the initial population, and return the benchmarks' ids."""
        self.births, self.next_id = 0, self.next_id + benchmarks
        return list(range(self.next_id - benchmarks, self.next_id))

    def replace(
        self,
        agents: Sequence[PokerAgent],
        parents: Sequence[PokerAgent],
        children: Sequence[Player],
        round: int,
    ) -> None:
        """Give each agent a child of a parent's player, all at once."""
        births = [self._birth(p, round, child) for p, child in zip(parents, children, strict=True)]
        for agent, birth in zip(agents, births, strict=True):
            agent.player, agent.id, agent.line = birth.player, birth.id, birth.line
        self._unsettled += zip(agents, births, strict=True)

    def settle(self) -> list[Birth]:
        """Return the births since the last call, with any traits that were set after them."""
        births = [
            birth
            if agent.player is birth.player or agent.id != birth.id
            else birth._replace(player=agent.player)
            for agent, birth in self._unsettled
        ]
        self._unsettled = []
        self.removed = {agent: None for agent in self.removed if weakref.getweakrefcount(agent)}
        self.founders += [birth for birth in births if birth.parent is None]
        return births

    def rows(self, agents: Iterable[PokerAgent]) -> NDArray[np.int64]:
        """Return where each agent's line is among the `founders`."""
        try:
            return np.array([self._rows[agent.line] for agent in agents], np.int64)
        except KeyError as line:
            raise InputError(f"An agent has line = {line}, which is no founder's id.") from None

    def _birth(self, parent: PokerAgent | None, round: int, player: Player) -> Birth:
        id = self.next_id
        self.next_id, self.births = id + 1, self.births + 1
        if parent is None:
            return Birth(id, None, id, round, player)
        return Birth(id, parent.id, parent.line, round, player)
