"""The Mesa agent: a place in the population, with a bankroll and the player who fills it."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any, Self

import mesa

from .agent_table import AgentTable
from .errors import InputError, shown
from .player import Player
from .traits import TRAITS, format_number

_COLUMNS = ("id", "line", "bankroll", "profit")


def _trait(name: str) -> property:
    """Return a trait as an attribute, since one that could be set would not change play."""

    def refuse(agent: "PokerAgent", value: Any) -> None:
        raise InputError(f"{name} is a trait. Change it with set_traits({name}=...).")

    return property(lambda agent: agent.traits.get(name, math.nan), refuse)


def _column(name: str) -> Any:
    """Return an attribute that is kept in the agent's row of the model's table."""

    def write(agent: "PokerAgent", value: Any) -> None:
        agent._agent_table.array[name][agent._table_row] = value

    return property(lambda agent: agent._agent_table.array[name].item(agent._table_row), write)


class PokerAgent(mesa.Agent):  # type: ignore[misc]
    """One member of the population. Subclass it to give it a `step` and state of its own.

    Under evolution the agent stays while its `player` is replaced. `line` is the id of the founder
    it descends from. `bankroll` and `profit` (per hand against the field in the last round, NaN if
    it sat out) are in big blinds or antes.

    Parameters
    ----------
    model
        The model, to which making an agent adds it.
    player
        As `match` takes it. By default it is the parent's.
    id
        The number of that player in the results, by default the next one.
    bankroll
        By default the experiment's.
    parent
        The agent whose line this one continues. Without one, it founds a line.
    """

    confidence, risk_appetite, bluff = map(_trait, TRAITS)
    id, line, bankroll, profit = map(_column, _COLUMNS)
    _agent_table: AgentTable
    _table_row: int
    _known_player: tuple[bytes, Player]  # its player, and the row that this was made from

    def __init_subclass__(cls, **keys: Any) -> None:
        super().__init_subclass__(**keys)
        for name in _COLUMNS:
            if getattr(cls, name) is not getattr(PokerAgent, name):
                raise InputError(
                    f"{cls.__name__} declares {name}, which the model keeps for each agent. "
                    f"Remove it from the class. A method may set self.{name}."
                )

    def __init__(
        self,
        model: mesa.Model,
        player: Player | str | Mapping[str, Any] | None = None,
        id: int | None = None,
        bankroll: float | None = None,
        *,
        parent: "PokerAgent | None" = None,
    ) -> None:
        if not isinstance(parent, PokerAgent | None):
            raise InputError(f"parent = {shown(parent)} must be an agent.")
        if player is None:
            player = {} if parent is None else parent.player
        player = player if isinstance(player, Player) else model.settings.reader.read(player)
        bankroll = model.settings.bankroll if bankroll is None else bankroll
        model.lineage.enrol(self, player, bankroll, model.round, parent, id)
        self._known_player = self._player_row.tobytes(), player
        super().__init__(model)
        # Mesa 3.3 counts agents in a table of its own, which no copy of a model is in, and which
        # would keep every model alive.
        getattr(mesa.Agent, "_ids", {}).pop(model, None)
        self.unique_id = model.lineage.made

    def step(self) -> None:
        """React to the round that has just been played and paid. This one does nothing."""

    def set_traits(self, **traits: float | str) -> None:
        """Play with other traits from the next round on. The name, `id` and `line` stay."""
        changed = dataclasses.replace(self.player, traits={**self.traits, **traits})
        recorded = self.model.settings.initial_population.traits
        for trait in changed.traits.keys() - self.traits.keys() - {*recorded}:
            raise InputError(
                f"{trait} would not be recorded. Name it in the experiment, even at its default."
            )
        if changed.traits != self.traits:
            self.player = changed

    @property
    def player(self) -> Player:
        if (state := (row := self._player_row).tobytes()) != self._known_player[0]:
            self._known_player = state, self._agent_table.catalogue.player(row)
        return self._known_player[1]

    @player.setter
    def player(self, player: Player) -> None:
        if not isinstance(player, Player):
            raise InputError(
                f"{shown(player)} is not a player. Give another agent's, or use set_traits."
            )
        self._agent_table.array["player"][self._table_row] = self._agent_table.catalogue.row(player)
        self._known_player = self._player_row.tobytes(), player

    @property
    def _player_row(self) -> Any:
        return self._agent_table.array["player"][self._table_row]

    @property
    def place(self) -> int:
        """How many agents were made before it. That is its node on a network."""
        return int(self.unique_id - 1)

    @property
    def name(self) -> str:
        return self.player.name

    @property
    def traits(self) -> Mapping[str, float]:
        return self.player.traits

    def __repr__(self) -> str:
        traits = (f"{name} {format_number(value)}" for name, value in self.traits.items())
        facts = ", ".join([self.player.rule.name, *traits, f"bankroll {self.bankroll:,.1f}"])
        return f"<{type(self).__name__} {self.name!r}, id {self.id}: {facts}>"

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A copy of an agent is its counterpart in a copy of the model."""
        if self in self.model.agents or self in self.model.lineage.removed:
            return _member, (self.model, self.unique_id)
        return super().__reduce_ex__(protocol)

    def __copy__(self) -> Self:
        copy = object.__new__(type(self))
        copy.__dict__.update(vars(self))
        AgentTable(self._agent_table.catalogue).add(copy, self._agent_table.array[self._table_row])
        return copy


def _member(model: mesa.Model, unique_id: int) -> Any:
    return next(a for a in (*model.agents, *model.lineage.removed) if a.unique_id == unique_id)
