"""Players as the kernels take them, and their rules' faults as errors."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.jit import Record, new_record
from ...agents.player import Player
from ...agents.rule import MAX_TRAITS
from ...agents.rules.custom import describe
from ...agents.view import ACTIONS, VIEW
from ..games.game import Game
from .decisions import NO_FAULT, PLAYER, ROUNDING, SUM_TOLERANCE, fill_chances


class Lineup:
    """The players of a game, with an array of `PLAYER` records in the same order."""

    def __init__(self, game: Game, players: Sequence[Player]) -> None:
        self.game = game
        self.players = list(players)
        self.records = np.zeros(len(self.players), PLAYER)
        self._traits = self.records.view("f8").reshape(len(self.players), -1)[:, :MAX_TRAITS]
        self._code = self.records.view("i8").reshape(len(self.players), -1)[:, MAX_TRAITS:]
        for index, player in enumerate(players):
            self.seat(index, player)

    def seat(self, index: int, player: Player) -> None:
        """Put a player in place of the one at `index`."""
        self.players[index] = player
        values = _values(player)
        self._traits[index] = values + [0.0] * (MAX_TRAITS - len(values))
        self._code[index] = player.rule.address, player.rule.sampler_address

    def call(self, kernel: Callable[..., int], *arguments: Any) -> None:
        """Run `kernel(rules, players, *arguments, fault)`, and raise if a rule fails in it."""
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
        player, real = self.players[index], float(seen["strength"])
        bluffs = real < 0.5 and player.traits.get("bluff", 0) > 0
        given, problem = seen, None
        for strength in (real, 1 - real) if bluffs else (real,):
            given = np.array([seen], VIEW).view(np.recarray)[0]
            given["strength"] = strength
            if problem := _problem(player, given.copy()):
                break
        situation = ", ".join(
            f"{name} {given[name]:.6g}" for name in VIEW.names or () if name != "information"
        )
        return InputError(
            f"Rule {player.rule.name!r} failed for player {player.name!r} in {self.game.name}: "
            f"{problem or 'it failed only in compiled form'}. The situation was: {situation}."
        )


def _values(player: Player) -> list[float]:
    if player.table is not None:
        return [0.0, 0.0, 0.0, player.table.ctypes.data, len(player.table)]
    return list(player.traits.values())


def _problem(player: Player, seen: Record) -> str | None:
    traits, actions = new_record(player.rule.dtype), new_record(ACTIONS)
    for index, value in enumerate(_values(player)):
        traits[index] = value
    # Plain Python names the line. The compiled form also raises where NumPy's numbers only warn.
    for function in (player.rule.function, player.rule.compiled):
        actions["count"] = 0
        try:
            with np.errstate(all="ignore"):
                function(seen.copy(), traits.copy(), actions)
        except Exception as error:
            code = getattr(player.rule.function, "__code__", None)
            return describe(error, code.co_filename if code else "")
    offered = actions["probability"][: actions["count"]].tolist()
    if bad := [p for p in offered if not -ROUNDING <= p < math.inf]:
        return f"it offered the probability {bad[0]:g}, which is not from 0 to 1"
    if not offered:
        return "it offered no action. Call offer(actions, action, probability) at least once"
    if abs(sum(offered) - 1) > SUM_TOLERANCE:
        return f"its probabilities sum to {sum(offered):.8g}, not to 1"
    return None
