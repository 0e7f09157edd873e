"""Players as the kernels take them, and their rules' faults as errors."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.bluff import beliefs
from ...agents.errors import InputError
from ...agents.jit import Record, new_record
from ...agents.player import Player
from ...agents.record import MAX_TRAITS, PLAYER, as_traits
from ...agents.rule import Rule
from ...agents.sources import describe
from ...agents.view import ACTIONS, VIEW
from ..games.game import Game
from .decisions import NO_FAULT, ROUNDING, SUM_TOLERANCE, fill_chances

_TOLD = [name for name in VIEW.names or () if name not in ("information", "betting")]


class Lineup:
    """The players of a game, with an array of `PLAYER` records in the same order."""

    def __init__(self, game: Game, players: Sequence[Player]) -> None:
        self.game = game
        self.players = list(players)
        self.records = np.zeros(len(self.players), PLAYER)
        # Filling rows of plain numbers is several times quicker than filling records.
        shape = len(self.players), PLAYER.itemsize // 8
        self._traits = self.records.view("f8").reshape(shape)[:, :MAX_TRAITS]
        self._addresses = self.records.view("i8").reshape(shape)[:, MAX_TRAITS:]
        for index, player in enumerate(players):
            self.replace(index, player)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy makes its own records, because they hold addresses in memory."""
        return Lineup, (self.game, self.players)

    def replace(self, index: int, player: Player) -> None:
        """Put a player in place of the one at `index`."""
        self.players[index] = player
        values = [player.traits[trait] for trait in player.rule.traits]
        self._traits[index] = values + [0.0] * (MAX_TRAITS - len(values))
        data = (0, 0) if player.data is None else (player.data.ctypes.data, len(player.data))
        definition, sampler = player.rule.code
        self._addresses[index] = *data, definition.address, sampler.address

    def call(self, kernel: Callable[..., int], *arguments: Any) -> None:
        """Run `kernel(game, players, *arguments, fault)`, and raise if a rule fails in it."""
        fault = new_record(VIEW)
        culprit = kernel(self.game.record, self.records, *arguments, fault)
        if culprit != NO_FAULT:
            raise self.error(culprit, fault)

    def chances(self, views: NDArray[Any]) -> NDArray[np.float64]:
        """Return `[player, view, (fold, check or call, raise)]`, with bluffs included."""
        chances = np.zeros((len(self.players), len(views), 3))
        self.call(fill_chances, views, chances)
        chances /= chances.sum(axis=2, keepdims=True)
        return chances

    def error(self, index: int, seen: Record) -> InputError:
        """Return the error for a rule that failed, found by running it again as plain Python."""
        player, record = self.players[index], self.records[index]
        given, problem = np.array([seen], VIEW).view(np.recarray)[0], None
        for strength, chance in beliefs(seen, record):
            if chance and not problem:
                given["strength"] = strength
                problem = _problem(player.rule, given, record)
        situation = ", ".join(f"{name} {given[name]:.6g}" for name in _TOLD)
        return InputError(
            f"Rule {player.rule.name!r} failed for player {player.name!r} in {self.game.name}: "
            f"{problem or 'it failed only in compiled form'}. The situation was: {situation}."
        )


def _problem(rule: Rule, seen: Record, player: Record) -> str | None:
    actions, compiled = new_record(ACTIONS), rule.code[0].owner
    # Plain Python names the line. The compiled form also raises where NumPy's numbers only warn.
    for function in (rule.function, compiled if hasattr(compiled, "py_func") else rule.function):
        actions["count"] = 0
        try:
            with np.errstate(all="ignore"):
                function(seen.copy(), as_traits(player, rule.dtype), actions)
        except Exception as error:
            return describe(error, getattr(rule.function, "__module__", ""))
    offered = actions["probability"][: actions["count"]].tolist()
    if bad := [p for p in offered if not -ROUNDING <= p < math.inf]:
        return f"it offered the probability {bad[0]:g}, which is not from 0 to 1"
    if not offered:
        return "it offered no action. Call offer(actions, action, probability) at least once"
    if abs(sum(offered) - 1) > SUM_TOLERANCE:
        return f"its probabilities sum to {sum(offered):.8g}, not to 1"
    return None
