"""Exact strength and potential after the flop, without enumerating every holding.

Both ask how the hands made by adding unseen cards compare with a mark. Unless a flush is
possible, suits do not matter, so the 1,081 two-card additions fall into 91 pairs of ranks, and
the answer depends on ranks alone and is remembered. Additions that make a flush are counted
apart. Counts are in points: 2 for each hand below the mark, and 1 for each that equals it.
"""

import functools
import itertools
import math

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, inlined, kernel, new_record, prefetch
from ...agents.jit.intrinsics import count_bits
from .deck import ALL_RANKS, lowest_bit, ranks_in, suit_with
from .evaluator import FLUSH, category_of, evaluate, evaluate_ranks, flush_value, hand_value

PAIRS = 91
GROUPS = math.comb(13 + 5, 5)  # multisets of up to five ranks
ONE_OF_EACH_SUIT = 0x0001_0001_0001_0001
FULL_DECK = ALL_RANKS * ONE_OF_EACH_SUIT
#: Each pair as a set of ranks. One suit cannot hold a rank twice, so those get a 14th rank.
PAIR_RANKS = np.array(
    [
        1 << high | 1 << (13 if low == high else low)
        for high in range(13)
        for low in range(high + 1)
    ],
    np.int32,
)
#: A group's number is the sum of `GROUP_TERMS[k, rank]` over its ranks in ascending order: the
#: combinatorial number system, after the numbers of all smaller groups.
GROUP_TERMS = np.array(
    [[math.comb(rank + k, k + 1) + math.comb(12 + k, k) for rank in range(16)] for k in range(5)],
    np.int16,
)
BEATEN, UNLIFTED = range(2)

TABLES = np.dtype(
    [
        ("starting", "f8", (52, 52)),  # strength before the flop
        ("value", "i4", (GROUPS, PAIRS)),  # of a group plus a pair of ranks, flushes aside
        ("flush", "i4", ALL_RANKS + 1),  # the value of five or more ranks of one suit
        # Counts plus 1, or 0 until first asked for. Threads can only write the same number.
        ("known", "u2", (GROUPS, PAIRS, 2)),  # by board and hole, flushes aside
        ("known_suited", "u2", (GROUPS, PAIRS)),  # UNLIFTED, of three suited cards and two others
    ],
    align=True,
)


@inlined
def pair_of(a: int, b: int) -> int:
    high = max(a, b)
    return (high * (high + 1) >> 1) + min(a, b)


@inlined
def group_of(cards: int) -> int:
    """Return the number of the multiset of ranks in up to five cards."""
    group, left = 0, cards
    while left:
        card, rank = left & -left, lowest_bit(left) & 15
        before = ((1 << rank) - 1) * ONE_OF_EACH_SUIT | (ONE_OF_EACH_SUIT << rank & (card - 1))
        group += GROUP_TERMS[np.uint64(count_bits(cards & before)), np.uint64(rank)]
        left ^= card
    return group


@inlined
def ranks_of_two(cards: int) -> int:
    return pair_of(lowest_bit(cards) & 15, lowest_bit(cards & (cards - 1)) & 15)


@inlined
def copies(cards: int, rank: int) -> int:
    return int(count_bits((cards >> rank) & ONE_OF_EACH_SUIT))


@inlined
def points(value: int, mark: int) -> int:
    return int(value < mark) + int(value <= mark)


@inlined
def pairs_among(cards: int) -> int:
    return int(count_bits(cards) * (count_bits(cards) - 1) >> 1)


@kernel
def points_by_rank(tables: Record, group: int, unseen: int, mark: int) -> int:
    """Count over every two of the `unseen` cards added to a group, flushes aside."""
    total, pair = 0, 0
    for high in range(13):
        row = 0
        for low in range(high):
            row += copies(unseen, low) * points(tables.value[group, np.uint64(pair + low)], mark)
        n = copies(unseen, high)
        total += n * row + (n * (n - 1) >> 1) * points(tables.value[group, pair + high], mark)
        pair += high + 1
    return total


@inlined
def points_within_suit(tables: Record, group: int, ranks: int, mark: int) -> int:
    """Count over every two of a set of ranks added to a group, flushes aside."""
    total, limit, absent = np.int32(0), np.int32(mark), np.int32(~ranks)
    values = tables.value[group]
    # In 32 bits, with no branches and no negative index, the compiler does 8 at a time.
    for index in range(PAIRS):
        pair = np.uint64(index)
        value, present = values[pair], np.int32(PAIR_RANKS[pair] & absent) == 0
        total = np.int32(total + (present & (value < limit)) + (present & (value <= limit)))
    return int(total)


@kernel
def points_with_flushes(
    tables: Record, cards: int, group: int, unseen: int, mark: int, suit: int, by_rank: int
) -> int:
    """Correct the count `by_rank` for flushes, where `cards` hold three or more of `suit`."""
    held, left = ranks_in(cards, suit), ranks_in(unseen, suit)
    others, needed = unseen & ~(ALL_RANKS << 16 * suit), 5 - count_bits(held)
    total = 0  # over the additions that make no flush
    if needed == 2:
        total = by_rank - points_within_suit(tables, group, left, mark)
    elif needed == 1:
        total = points_by_rank(tables, group, others, mark)
    if mark <= hand_value(FLUSH, 0, 0):
        return total
    if needed == 0:
        total += pairs_among(others) * points(tables.flush[held], mark)
    while left:
        one = held | (left & -left)
        left = seconds = left & (left - 1)
        if needed < 2:
            total += count_bits(others) * points(tables.flush[one], mark)
        while seconds:
            total += points(tables.flush[one | (seconds & -seconds)], mark)
            seconds &= seconds - 1
    return total


@inlined
def strength(tables: Record, hole: int, board: int, group: int) -> float:
    """Return the share of opposing holdings that `hole` beats on `board`, ties counting half.

    Here and below, `group` is `group_of(board)`.
    """
    unseen, pair = FULL_DECK ^ hole ^ board, ranks_of_two(hole)
    if tables.known[group, pair, BEATEN] == 0:
        counted = points_by_rank(tables, group, unseen, tables.value[group, pair])
        tables.known[group, pair, BEATEN] = 1 + counted
    total = tables.known[group, pair, BEATEN] - 1
    suit = suit_with(board, 3)
    if suit >= 0:
        mark, suited = tables.value[group, pair], ranks_in(hole | board, suit)
        if count_bits(suited) >= 5:
            mark = tables.flush[suited]
            total = points_by_rank(tables, group, unseen, mark)
        total = points_with_flushes(tables, board, group, unseen, mark, suit, total)
    return float(total / (2 * pairs_among(unseen)))


@inlined
def above_category(value: int) -> int:
    """Return a mark that no hand equals, between the category of a value and the next."""
    return hand_value(category_of(value) + 1, 0, 0)


@kernel
def unlifted_run_outs(tables: Record, cards: int) -> int:
    group, unseen, mark = group_of(cards), FULL_DECK ^ cards, above_category(evaluate(cards))
    total, suit = points_by_rank(tables, group, unseen, mark), suit_with(cards, 3)
    return (
        total if suit < 0 else points_with_flushes(tables, cards, group, unseen, mark, suit, total)
    )


@inlined
def flop_potential(tables: Record, hole: int, board: int, group: int) -> float:
    """Return the share of turns and rivers that lift the hand's category."""
    cards = hole | board
    suit = suit_with(cards, 3)
    if suit < 0:
        pair = ranks_of_two(hole)
        if tables.known[group, pair, UNLIFTED] == 0:
            tables.known[group, pair, UNLIFTED] = 1 + unlifted_run_outs(tables, cards)
        total = tables.known[group, pair, UNLIFTED] - 1
    elif count_bits(ranks_in(cards, suit)) == 3:
        suited = cards & (ALL_RANKS << 16 * suit)
        three, pair = group_of(suited), ranks_of_two(cards ^ suited)
        if tables.known_suited[three, pair] == 0:
            tables.known_suited[three, pair] = 1 + unlifted_run_outs(tables, cards)
        total = tables.known_suited[three, pair] - 1
    else:
        total = unlifted_run_outs(tables, cards)
    most = 2 * pairs_among(FULL_DECK ^ cards)
    return float((most - total) / most)


@kernel
def unlifted_rivers(tables: Record, cards: int, rivers: int, mark: int) -> int:
    """Count over some river cards added to six cards, flushes aside."""
    five, sixth = group_of(cards & (cards - 1)), lowest_bit(cards) & 15
    total = 0
    for rank in range(13):
        total += copies(rivers, rank) * points(tables.value[five, pair_of(sixth, rank)], mark)
    return total


@inlined
def turn_potential(tables: Record, hole: int, board: int, group: int) -> float:
    """Return the share of rivers that lift the hand's category."""
    cards, unseen, pair = hole | board, FULL_DECK ^ hole ^ board, ranks_of_two(hole)
    if tables.known[group, pair, UNLIFTED] == 0:
        counted = unlifted_rivers(tables, cards, unseen, above_category(evaluate_ranks(cards)))
        tables.known[group, pair, UNLIFTED] = 1 + counted
    total = tables.known[group, pair, UNLIFTED] - 1
    suit = suit_with(cards, 4)
    if suit >= 0:
        held, left = ranks_in(cards, suit), ranks_in(unseen, suit)
        mark = above_category(evaluate(cards))
        total = unlifted_rivers(tables, cards, unseen ^ (left << 16 * suit), mark)
        while left:
            total += points(tables.flush[held | (left & -left)], mark)
            left &= left - 1
    most = 2 * count_bits(unseen)
    return float((most - total) / most)


@inlined
def prepare(tables: Record, hole: int, group: int) -> None:
    """Start fetching what `strength` will read. Waiting for memory is most of its cost."""
    prefetch(tables.known[np.uint64(group), np.uint64(ranks_of_two(hole))], 0)


@inlined
def prepare_flushes(tables: Record, board: int, group: int) -> None:
    if suit_with(board, 3) >= 0:
        for pair in range(0, PAIRS + 15, 16):  # a cache line at a time
            prefetch(tables.value[np.uint64(group)], pair)


@inlined
def with_rank(cards: int, rank: int) -> int:
    return cards | 1 << (16 * (copies(cards, rank) & 3) + rank)


@kernel
def fill_tables(tables: Record, groups: NDArray[np.int64]) -> None:
    """Fill in the values. Each of `groups` is up to five ranks, with 13 in place of any others."""
    for ranks in range(ALL_RANKS + 1):
        tables.flush[ranks] = flush_value(ranks) if count_bits(ranks) >= 5 else 0
    for row in range(len(groups)):
        cards = 0
        for place in range(5):
            cards = with_rank(cards, groups[row, place]) if groups[row, place] < 13 else cards
        group = group_of(cards)
        # A fifth card of one rank adds nothing here. No deal has one, so that value is never used.
        for high in range(13):
            for low in range(high + 1):
                more = with_rank(with_rank(cards, low), high)
                tables.value[group, pair_of(low, high)] = evaluate_ranks(more)


@functools.cache
def postflop_tables() -> Record:
    """Return the tables that the functions above take, with `starting` left empty."""
    tables = new_record(TABLES)
    groups = np.array(list(itertools.combinations_with_replacement(range(14), 5)), np.int64)
    fill_tables(tables, groups[(groups[:, 2] < 13) & (groups[:, 0] != groups[:, 4])])
    return tables
