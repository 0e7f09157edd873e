"""One hand's exact equity against each of many holdings, on the turn or the river."""

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, inlined, kernel, local_record
from ...agents.jit.intrinsics import count_bits
from .deck import lowest_bit, suit_with
from .evaluator import evaluate
from .strength import FULL_DECK, PAIRS, group_of, points, ranks_of_two

#: By the river card's place in a set: the hand's value, and its points against each pair of ranks.
_new_rivers = local_record(
    np.dtype([("value", "i8", 64), ("points", "i4", (64, PAIRS)), ("total", "i4", PAIRS)])
)


@kernel
def fill_equities(
    tables: Record, hole: int, board: int, others: NDArray[np.int64], equities: NDArray[np.float64]
) -> None:
    """Fill in the chance that `hole` beats each of `others` at a showdown, ties counting half."""
    if count_bits(board) == 4:
        _on_turn(tables, hole, board, others, equities)
        return
    value = evaluate(hole | board)
    for index in range(len(others)):
        equities[index] = points(evaluate(others[index] | board), value) / 2


@inlined
def _on_turn(
    tables: Record, hole: int, board: int, others: NDArray[np.int64], equities: NDArray[np.float64]
) -> None:
    """Holdings that can make no flush differ only in ranks, so those are counted together."""
    rivers, unseen = _new_rivers(), FULL_DECK ^ hole ^ board
    for pair in range(PAIRS):
        rivers.total[pair] = 0
    left = unseen
    while left:
        river, full = lowest_bit(left), board | (left & -left)
        value, group = evaluate(hole | full), group_of(full)
        rivers.value[river] = value
        for pair in range(PAIRS):
            rivers.points[river, pair] = points(tables.value[group, pair], value)
            rivers.total[pair] += rivers.points[river, pair]
        left &= left - 1

    for index in range(len(others)):
        other, total = others[index], 0
        if suit_with(other | board, 4) < 0:
            pair = ranks_of_two(other)
            total = rivers.total[pair] - rivers.points[lowest_bit(other), pair]
            total -= rivers.points[lowest_bit(other & (other - 1)), pair]
        else:
            left = unseen ^ other
            while left:
                theirs = evaluate(other | board | (left & -left))
                total += points(theirs, rivers.value[lowest_bit(left)])
                left &= left - 1
        equities[index] = total / (2 * count_bits(unseen ^ other))
