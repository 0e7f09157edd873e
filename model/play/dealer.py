"""The dealer plays all the matches of a round, and keeps their ledger."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, new_record
from ...agents.player import Player
from ...agents.player_array import PlayerArray
from ..engine.lineup import Lineup
from ..engine.matches import ROUND
from ..engine.rng import derive, hand_keys
from ..pairing.schedule import Pairs
from ..settings.design import Design
from ..settings.play import PlaySettings
from ..solvers.tree import tree_of
from ..solvers.values import policies_of
from .batches import Batch, Units, exact_batches, own_batches, played, shared_batches
from .ledger import Ledger, enter, enter_sessions
from .session_batches import session_batches
from .transcript import Hand, transcribe


class Dealer:
    """Plays the round that was last opened. Rounds are counted from 0 here."""

    _finished = -1  # the last round that was played to its end

    def __init__(
        self,
        settings: PlaySettings,
        design: Design,
        replicate: int,
        size: int,
        benchmarks: Sequence[Player] = (),
    ) -> None:
        self.settings, self.design, self.benchmarks = settings, design, list(benchmarks)
        self.ledger = Ledger(size, len(benchmarks), design.unit)
        self.round = -1
        #: The round's field, and then the benchmarks.
        self.lineup = Lineup(settings.played_game, [])
        #: Its pairings: those within the field, then those with each benchmark.
        self.pairs: Pairs = np.zeros((0, 2), np.int64)
        #: How many of its batches are in the ledger.
        self.batches_done = 0
        #: The hands of all rounds, and those that were planned. With carried stacks they differ.
        self.hands = self.planned = 0
        self._keys = hand_keys(settings.seed, replicate)
        self._within: Pairs | None = None
        self._lines = np.arange(size)
        self._plans: NDArray[np.float64] | None = None
        self._exact: list[Batch] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_exact": None}  # Batches hold functions, and can be cut again.

    def open(
        self, round: int, field: Sequence[Player], pairs: Pairs, lines: NDArray[np.int64]
    ) -> None:
        """Begin a round. `pairs` index the field, and `lines` are its rows in the ledger."""
        players, before = PlayerArray.of(field).followed_by(self.benchmarks), self.lineup.players
        resized = len(players) != len(before)
        others = players.catalogue is not before.catalogue
        others = others or players.rows.tobytes() != before.rows.tobytes()
        if (others and before) or not np.array_equal(lines, self._lines):
            self.allow_changes()
        if others:
            self.lineup, self._plans, self._exact = Lineup(self.lineup.game, players), None, None
            self.design = self.design.with_players(players[players.by_kind(_may_remember)])
        if resized or pairs is not self._within:
            benchmark, agent = np.divmod(np.arange(len(field) * len(self.benchmarks)), len(field))
            outside = np.column_stack([agent, len(field) + benchmark])
            self.pairs = np.ascontiguousarray(np.concatenate([pairs, outside]), np.int64)
            self._within, self._exact = pairs, None
        self.round, self._lines, self.batches_done = round, lines, 0
        self._finished = -1
        hands = np.bincount(pairs.ravel(), minlength=len(field)) * self.settings.hands
        self.ledger.open_round(hands, int(lines.max(initial=0)) + 1, len(self.pairs), self.design)

    def allow_changes(self, own_pairs: bool = False) -> None:
        """Stop treating blocks or rounds as independent, since players or pairs have changed."""
        if self.design.unit != "replicate":
            self.ledger.pool_units()
        self.design = self.design.with_changes(own_pairs)

    def play(self, workers: int) -> Iterator[int]:
        """Play what is left of the round, and after each batch yield the hands planned in it."""
        if self._finished == self.round:  # Finding that out would mean cutting it all again.
            return
        remaining = itertools.islice(self._batches(), self.batches_done, None)
        for batch, (totals, *by_session) in played(remaining, workers):
            sums = self.ledger.arrays().values()
            enter(totals, batch.units, batch.columns, self.pairs, self._lines, *sums)
            for more in by_session:
                pairs = self.pairs[batch.columns[:, 0]]
                enter_sessions(more, batch.units, pairs, self._lines, self.ledger.sessions)
            hands = int(totals["hands"].sum(axis=0) @ (batch.columns[:, 0] >= 0))
            self.batches_done += 1
            self.hands += hands
            self.planned += batch.planned or hands
            yield batch.planned or hands
        self._finished = self.round

    def transcribe(self, pairing: int, first: int = 0, chances: bool = False) -> Iterator[Hand]:
        """Yield the hands of the row `pairing` of `pairs`, from one counted within the round."""
        return transcribe(
            self.lineup, self._current(), self.pairs[pairing], pairing, first, chances
        )

    def _current(self) -> Record:
        current, hands = new_record(ROUND), self.settings.hands
        current["cards_key"], current["decisions_key"] = self._keys
        current["first_hand"], current["end_hand"] = self.round * hands, (self.round + 1) * hands
        current["duplicate"] = self.settings.duplicate
        current["shares_deals"] = self.design.shares_deals
        if self.design.sessions:
            current["carry_stacks"] = self.settings.carry_stacks
            current["session"] = length = self.settings.session_length
            # Blocks of sessions of another length, or of single hands, would cut across these. So
            # that cells can still be compared block by block, each length has deals of its own.
            current["cards_key"], current["decisions_key"] = (
                derive(k, -length) for k in self._keys
            )
        return current

    def _batches(self) -> Iterator[Batch]:
        count, kernel = len(self.ledger.scores), self.design.kernel(len(self.pairs))
        unit = None if self.design.unit == "block" else self.round % count
        if kernel != "exact":
            cut = {"sessions": session_batches, "shared": shared_batches, "own": own_batches}[
                kernel
            ]
            return cut(self.lineup, self.pairs, self._current(), Units(count, unit))
        if self._plans is None:
            self._plans = tree_of(self.lineup.game).plans(policies_of(self.lineup))
        if self._exact is None:
            batches = exact_batches(self.lineup, self._plans, self.pairs, self.settings.hands)
            self._exact = list(batches)
        return (batch._replace(units=np.array([unit], np.int64)) for batch in self._exact)


def _may_remember(kind: Player) -> bool:
    return kind.rule.memory is not None or not kind.rule.mood_traits.keys().isdisjoint(kind.traits)
