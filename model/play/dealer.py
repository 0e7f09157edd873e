"""The dealer plays all the matches of a round, and keeps their ledger."""

import itertools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, new_record
from ...agents.player import Player
from ..engine.lineup import Lineup
from ..engine.matches import ROUND
from ..engine.rng import Stream, generator, hand_keys
from ..engine.shared import SHARED
from ..settings.run import Settings
from ..solvers.tree import tree_of
from ..solvers.values import policies_of
from .batches import Batch, Pairs, Units, exact_batches, own_batches, shared_batches
from .ledger import Ledger, enter, unit_count
from .threads import played
from .transcript import Hand, transcribe


class Dealer:
    """Pairs a field by its settings and plays it. Rounds are counted from 0 here."""

    def __init__(
        self, settings: Settings, replicate: int, field: Sequence[Player], links: Pairs | None
    ) -> None:
        self.settings, self.replicate, self.size = settings, replicate, len(field)
        self.benchmarks = settings.initial_population.benchmarks()
        self.lineup = Lineup(settings.played_game, [*field, *self.benchmarks])
        #: How many batches of the unfinished round are in the ledger.
        self.batches_done = 0
        self._keys = hand_keys(settings.seed, replicate)
        self._links = links
        self._pairs: Pairs | None = None
        self._round = 0  # that `_pairs` are for
        self._plans: NDArray[np.float64] | None = None
        self._exact: list[Batch] = []

        unit = settings.independent_unit
        units = unit_count(self.size) if unit in ("block", "round") else 1
        pairings = len(self.pairs(0))
        self.ledger = Ledger(self.size, len(self.benchmarks), units, pairings, unit == "block")

    def seat(self, field: Iterable[Player]) -> None:
        """Bring the lineup up to date with the players that the agents now have."""
        for index, player in enumerate(field):
            if player is not self.lineup.players[index]:
                self.lineup.seat(index, player)
                self._plans = None

    def pairs(self, round: int) -> Pairs:
        """Return a round's pairings: those within the field, then those with each benchmark."""
        if self._pairs is not None and (self.settings.pairing != "random" or round == self._round):
            return self._pairs
        self._round = round
        if self.settings.pairing == "random":
            rng = generator(self.settings.seed, Stream.PAIRING, self.replicate, round)
            within = rng.permutation(self.size)[: self.size // 2 * 2].reshape(-1, 2)
        elif self._links is not None:
            within = self._links
        else:
            within = np.transpose(np.triu_indices(self.size, 1))
        benchmark, agent = np.divmod(np.arange(self.size * len(self.benchmarks)), self.size)
        outside = np.column_stack([agent, self.size + benchmark])
        self._pairs = np.ascontiguousarray(np.concatenate([within, outside]), np.int64)
        return self._pairs

    def play(self, round: int, lines: NDArray[np.int64], workers: int) -> Iterator[int]:
        """Play what is left of a round, and after each batch yield the hands in it."""
        pairs, ledger = self.pairs(round), self.ledger
        remaining = itertools.islice(self._batches(round, pairs), self.batches_done, None)
        for batch, totals in played(remaining, workers):
            sums = ledger.scores, ledger.pairings, ledger.blocks, ledger.gains
            enter(totals, batch.units, batch.columns, pairs, lines, *sums)
            self.batches_done += 1
            yield int(totals["hands"].sum(axis=0) @ (batch.columns[:, 0] >= 0))

    def transcribe(self, round: int, pairing: int, hands: Iterable[int]) -> Iterator[Hand]:
        """Yield hands of the row `pairing` of `pairs(round)`, counted from 0 within the round."""
        current, (player, opponent) = self._current(round), self.pairs(round)[pairing].tolist()
        numbers = (round * self.settings.hands + hand for hand in hands)
        deals = SHARED if self.settings.shares_deals else pairing
        return transcribe(self.lineup, current, (player, opponent), deals, numbers)

    def _current(self, round: int) -> Record:
        current, hands = new_record(ROUND), self.settings.hands
        current["cards_key"], current["decisions_key"] = self._keys
        current["first_hand"], current["end_hand"] = round * hands, (round + 1) * hands
        current["duplicate"] = self.settings.duplicate
        return current

    def _batches(self, round: int, pairs: Pairs) -> Iterator[Batch]:
        settings, count = self.settings, len(self.ledger.scores)
        unit = None if settings.independent_unit == "block" else round % count
        if settings.exact:
            if self._plans is None or settings.pairing == "random":
                if self._plans is None:
                    self._plans = tree_of(self.lineup.game).plans(policies_of(self.lineup))
                self._exact = list(exact_batches(self.lineup, self._plans, pairs, settings.hands))
            return (batch._replace(units=np.array([unit], np.int64)) for batch in self._exact)
        # Both ways give the same results, and for one pairing there is nothing to share.
        cut = shared_batches if settings.shares_deals and len(pairs) > 1 else own_batches
        return cut(self.lineup, pairs, self._current(round), Units(count, unit))
