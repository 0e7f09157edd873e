"""The Mesa agent: a place in the population, with a bankroll and the player who fills it."""

import mesa

from .player import Player


class PokerAgent(mesa.Agent):  # type: ignore[misc]
    """One member of the population.

    Under evolution the agent stays while its `player` is replaced. `id` numbers that player in
    the results, and `line` is the id of the founder it descends from. `bankroll` and `profit`
    (per hand against the field in the last round, NaN if it sat out) are in the game's unit.
    """

    def __init__(self, model: mesa.Model, player: Player, id: int, bankroll: float) -> None:
        super().__init__(model)
        self.player = player
        self.id = self.line = id
        self.bankroll = bankroll
        self.profit = float("nan")

    @property
    def name(self) -> str:
        return self.player.name
