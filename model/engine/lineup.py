"""Players as the kernels take them, and their rules' faults as errors."""

import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.jit import Record, new_record
from ...agents.mood import mood_record
from ...agents.player import Player, Policy
from ...agents.player_array import PlayerArray
from ...agents.record import MAX_TRAITS, PLAYER
from ...agents.rule import Rule
from ...agents.traits import TRAITS
from ...agents.view import VIEW
from ..games.game import Game
from .choice import NO_FAULT, fill_chances
from .faults import rule_error, session_error
from .session_state import FAILURE, SESSION_SETUP


class Lineup:
    """The players of a game, with an array of `PLAYER` records in the same order."""

    def __init__(self, game: Game, players: Iterable[Player]) -> None:
        self.game, self.players = game, PlayerArray.of(players)
        self._starts: dict[tuple[Rule, Policy | None], NDArray[Any]] = {}  # of memories
        self._data: list[NDArray[Any]] = []  # The records hold only addresses.
        self.records = np.zeros(len(self.players), PLAYER)
        if len(self.players):
            # Filling rows of plain numbers is several times quicker than filling records.
            words = self.records.view("i8").reshape(len(self.players), -1)
            words[:, : MAX_TRAITS + 1] = self.players.values(_numbers).view("i8")
            words[:, MAX_TRAITS + 1 :] = self.players.by_kind(self._addresses_of)
            for index in np.flatnonzero(self.players.by_kind(_has_own_data)).tolist():
                words[index, MAX_TRAITS + 1 :] = self._addresses_of(self.players[index], True)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy makes its own records, because they hold addresses in memory."""
        return Lineup, (self.game, self.players)

    def _addresses_of(self, player: Player, itself: bool = False) -> tuple[int, ...]:
        """Unless it stands for `itself`, the player stands for its kind."""
        data = 0, 0
        if (itself or not _has_own_data(player)) and (array := player.data) is not None:
            self._data.append(array)
            data = array.ctypes.data, len(array)
        rule, memory, code = player.rule, 0, player.rule.code
        if rule.memory:
            # What it gets outside a session is a copy, in case it writes to that.
            self._data.append(self._start_of(player).copy())
            memory = self._data[-1].ctypes.data
        addresses = code.definition.address, code.sampler.address
        return self.game.bluff_calls, *data, memory, *addresses, rule.many_sizes

    def _start_of(self, player: Player) -> NDArray[Any]:
        if (key := (player.rule, player.policy)) not in self._starts and player.rule.memory:
            self._starts[key] = player.rule.memory.at_start(player.data)
        return self._starts[key]

    def _session_setup(self, player: Player) -> tuple[Any, ...]:
        mood, kept = player.mood, (0, 0)
        if player.rule.memory:
            kept = (start := self._start_of(player)).ctypes.data, start.nbytes // 8
        return mood_record(mood), bool(mood), *kept, player.rule.code.update.address

    @functools.cached_property
    def session_setups(self) -> NDArray[Any]:
        """The players' `SESSION_SETUP` records."""
        return np.array(list(map(self._session_setup, self.players)), SESSION_SETUP)

    def overwrite(self, traits: Mapping[str, Any]) -> None:
        """Give players of one rule other traits in their records only, which play then follows."""
        numbers = self.records.view("f8").reshape(len(self.records), -1)
        for place, trait in enumerate(_numbers(self.players.catalogue.kinds[0])):
            if trait and trait in traits:
                numbers[:, place] = traits[trait]

    def memories(self, *shape: int) -> NDArray[np.int64]:
        """Return room for an array of memories, each large enough for any player's."""
        return np.zeros((*shape, self.session_setups["words"].max(initial=1)), np.int64)

    def call(self, kernel: Callable[..., int], *arguments: Any) -> None:
        """Run `kernel(game, players, *arguments, fault)`, and raise if a rule fails in it."""
        fault = new_record(VIEW)
        culprit = kernel(self.game.record, self.records, *arguments, fault)
        if culprit != NO_FAULT:
            raise self.error(culprit, fault)

    def call_in_sessions(self, kernel: Callable[..., int], *arguments: Any) -> int:
        """Call `kernel(game, players, session_setups, *arguments, failure)`, for its status."""
        failure = np.zeros(1, FAILURE)[0]
        culprit = kernel(self.game.record, self.records, self.session_setups, *arguments, failure)
        if culprit >= 0:
            raise session_error(self.game, self.players[culprit], failure)
        return culprit

    def chances(self, views: NDArray[Any]) -> NDArray[np.float64]:
        """Return `[player, view, (fold, check or call, raise)]`, with bluffs included."""
        chances = np.zeros((len(self.players), len(views), 3))
        self.call(fill_chances, views, chances)
        chances /= chances.sum(axis=2, keepdims=True)
        return chances

    def error(self, index: int, seen: Record) -> InputError:
        return rule_error(self.game, self.players[index], seen, self.records[index])


def _has_own_data(kind: Player) -> bool:
    return kind.policy is not None and bool(kind.policy.reads)


def _numbers(player: Player) -> list[str | None]:
    """Return the trait behind each number at the start of a `PLAYER`."""
    own, plain = list(player.rule.recorded), player.rule.traits.get("bluff") is TRAITS["bluff"]
    return [*own, *[None] * (MAX_TRAITS - len(own)), "bluff" if plain else None]
