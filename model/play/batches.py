"""A round cut into batches of a few hundredths of a second.

The cuts depend on the settings alone, never on workers or timing, and batches are entered in
order. So even sums that round do so in the same way every time.
"""

import functools
import itertools
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from loky import cpu_count
from numpy.typing import NDArray

from ...agents.errors import InputError, shown
from ...agents.jit import Record
from ..engine.deals import tables_for
from ..engine.lineup import Lineup
from ..engine.matches import STRETCH, play_matches
from ..engine.shared import TILE, play_shared, twin_sets, waiting_nodes
from ..engine.totals import TOTALS
from ..pairing.schedule import Pairs
from ..solvers.tree import tree_of
from ..solvers.values import expect_matches
from .ledger import NO_PAIRING

OWN_COUPLES = 16_000  # in a batch, over all its pairings
SHARED_HANDS = 500_000
EXACT_PAIRINGS = 1_000
MAX_TOTALS = 32_000  # records in one batch's results


Sums = tuple[NDArray[Any], ...]
MAX_WORKERS = 1024


class Batch(NamedTuple):
    """`play()` returns totals by row and column, and in sessions their `BY_SESSION` sums too.

    `ledger.enter` describes `units` and `columns`. `planned` counts hands that a session might not
    reach, where that is not the number played.
    """

    units: NDArray[np.int64]
    columns: NDArray[np.int64]
    play: Callable[[], Sums]
    planned: int | None = None


class Units(NamedTuple):
    """Couple c counts towards unit `fixed` if that is given, and else towards c mod `cycle`."""

    cycle: int
    fixed: int | None


def own_batches(lineup: Lineup, pairs: Pairs, current: Record, units: Units) -> Iterator[Batch]:
    """Cut a round in which every pairing has its own deals."""
    tables = tables_for(lineup.game)

    def play(first: int, pairs: Pairs, stretches: NDArray[Any]) -> Sums:
        totals = np.zeros((len(stretches), len(pairs)), TOTALS)
        lineup.call(play_matches, tables, current, pairs, first, stretches, totals)
        return (totals,)

    width = max(OWN_COUPLES // len(_couples(current)), 1)
    for first in range(0, len(pairs), width):
        some = pairs[first : first + width]
        for stretches in _stretches(current, units, OWN_COUPLES, OWN_COUPLES):
            work = functools.partial(play, first, some, stretches)
            yield Batch(stretches["unit"].copy(), columns_of(first, len(some)), work)


def shared_batches(lineup: Lineup, pairs: Pairs, current: Record, units: Units) -> Iterator[Batch]:
    """Cut a round in which all pairings play the same deals, into tiles of players."""
    tables, size = tables_for(lineup.game), len(lineup.players)
    columns = np.zeros((size, size, 2), np.int32)
    columns[..., 0] = NO_PAIRING
    columns[pairs[:, 0], pairs[:, 1], 0] = columns[pairs[:, 1], pairs[:, 0], 0] = np.arange(
        len(pairs)
    )
    columns[pairs[:, 1], pairs[:, 0], 1] = 1

    def play(tile: Pairs, twins: NDArray[np.int64], stretches: NDArray[Any]) -> Sums:
        totals = np.zeros((len(stretches), tile[0, 1] * tile[1, 1]), TOTALS)
        lineup.call(play_shared, tables, current, tile, twins, stretches, totals, *waiting_nodes())
        return (totals,)

    # Where one side only meets the other, a tile within either would be played for nothing.
    split = pairs[:, 0].max() + 1
    sides = np.split(np.arange(size), [split] if split <= pairs[:, 1].min() else [])
    groups = [group for side in sides for group in np.array_split(side, -(-len(side) // TILE))]
    for firsts, seconds in itertools.product(groups, repeat=2):
        tile = np.array([(group[0], len(group)) for group in (firsts, seconds)], np.int64)
        part = columns[np.ix_(firsts, seconds)].reshape(-1, 2).astype(np.int64)
        if (part[:, 0] == NO_PAIRING).all():
            continue
        twins = twin_sets(lineup.records, tile)
        deals = min(SHARED_HANDS // len(part), OWN_COUPLES)
        for stretches in _stretches(current, units, deals, MAX_TOTALS // len(part)):
            work = functools.partial(play, tile, twins, stretches)
            yield Batch(stretches["unit"].copy(), part, work)


def exact_batches(
    lineup: Lineup, plans: NDArray[np.float64], pairs: Pairs, hands: int
) -> Iterator[Batch]:
    """Cut a round of expected values. A batch that is played again remembers its totals."""
    endings = tree_of(lineup.game).endings

    def play(pairs: Pairs) -> Sums:
        totals = np.zeros((1, len(pairs)), TOTALS)
        expect_matches(endings, plans, pairs, float(hands), totals[0])
        return (totals,)

    for first in range(0, len(pairs), EXACT_PAIRINGS):
        some = pairs[first : first + EXACT_PAIRINGS]
        work = functools.cache(functools.partial(play, some))
        yield Batch(np.zeros(1, np.int64), columns_of(first, len(some)), work)


def columns_of(first: int, count: int) -> NDArray[np.int64]:
    columns = np.zeros((count, 2), np.int64)
    columns[:, 0] = np.arange(first, first + count)
    return columns


def _couples(current: Record) -> range:
    return range(current["first_hand"] // 2, (current["end_hand"] + 1) // 2)


def _stretches(current: Record, units: Units, most: int, rows: int) -> Iterator[NDArray[Any]]:
    """Cover a round's couples with arrays of up to `rows` stretches and `most` couples."""
    couples = _couples(current)
    step = units.cycle if units.fixed is None else 1
    gathered: list[tuple[int, int, int, int]] = []
    size = 0
    for offset in range(min(step, len(couples))):
        block = couples[offset::step]
        unit = block.start % step if units.fixed is None else units.fixed
        for start in range(0, len(block), most):
            count = min(most, len(block) - start)
            if size + count > most or len(gathered) == rows:
                yield np.array(gathered, STRETCH)
                gathered, size = [], 0
            gathered.append((block[start], step, count, unit))
            size += count
    yield np.array(gathered, STRETCH)


def worker_count(workers: int | None) -> int:
    """Return the number asked for, or by default every core that this process may use."""
    if workers is None:
        return int(cpu_count())
    if workers not in range(1, MAX_WORKERS + 1):
        raise InputError(f"workers = {shown(workers)} must be from 1 to {MAX_WORKERS}.")
    return int(workers)


def played(batches: Iterator[Batch], workers: int) -> Iterator[tuple[Batch, Sums]]:
    """Yield each batch with its totals, in order, keeping only a few ahead in memory."""
    first = list(itertools.islice(batches, 2))
    if workers == 1 or len(first) < 2:
        for batch in itertools.chain(first, batches):
            yield batch, batch.play()
        return
    pool = ThreadPoolExecutor(workers)
    ahead: deque[tuple[Batch, Future[Sums]]] = deque()
    try:
        for batch in itertools.chain(first, batches):
            ahead.append((batch, pool.submit(batch.play)))
            if len(ahead) > 2 * workers:
                done, future = ahead.popleft()
                yield done, future.result()
        for done, future in ahead:
            yield done, future.result()
    finally:
        pool.shutdown(cancel_futures=True)
