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

from ...agents.compiling import Record, inlined, kernel, new_record
from .deck import ALL_RANKS, count_bits, lowest_bit, ranks_in, suit_with
from .evaluator import FLUSH, category_of, evaluate, evaluate_ranks, hand_value

PAIRS = 91
GROUPS = math.comb(13 + 5, 5)  # multisets of up to five ranks
FULL_DECK = ALL_RANKS * 0x0001_0001_0001_0001
ONE_OF_EACH_SUIT = 0x0001_0001_0001_0001

TABLES = np.dtype(
    [
        ("starting", "f8", (52, 52)),  # strength before the flop
        ("value", "i4", (GROUPS, PAIRS)),  # of a group plus a pair of ranks, flushes aside
        ("grown", "u2", (GROUPS, 13)),  # the group with one more rank
        # Answers plus 1, or 0 until first asked for. Threads can only write the same number.
        ("beaten", "u2", (GROUPS, PAIRS)),  # by a pair of ranks, on a board with no flush draw
        ("unlifted", "u2", GROUPS),  # run-outs of five cards with no flush draw
        ("unlifted_suited", "u2", (GROUPS, PAIRS)),  # of three suited cards and two others
    ],
    align=True,
)


@inlined
def pair_of(a: int, b: int) -> int:
    high = max(a, b)
    return (high * (high + 1) >> 1) + min(a, b)


@inlined
def group_of(tables: Record, cards: int) -> int:
    """Return the number of the multiset of ranks in up to five cards."""
    group = 0
    while cards:
        group = tables.grown[group, lowest_bit(cards) & 15]
        cards &= cards - 1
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


@kernel
def points_by_rank(tables: Record, group: int, unseen: int, mark: int) -> int:
    """Count over every two of the `unseen` cards added to a group, flushes aside."""
    total, pair = 0, 0
    for high in range(13):
        row = 0
        for low in range(high):
            row += copies(unseen, low) * points(tables.value[group, pair + low], mark)
        n = copies(unseen, high)
        total += n * row + (n * (n - 1) >> 1) * points(tables.value[group, pair + high], mark)
        pair += high + 1
    return total


@kernel
def points_with_flushes(
    tables: Record, cards: int, unseen: int, mark: int, suit: int, by_rank: int
) -> int:
    """Correct a count `by_rank`, where `cards` hold three or more of `suit`."""
    group = group_of(tables, cards)
    suited = unseen & (ALL_RANKS << 16 * suit)
    needed = 5 - count_bits(ranks_in(cards, suit))
    total = 0
    if needed == 1:
        total = points_by_rank(tables, group, unseen ^ suited, mark)
    elif needed == 2:
        total, firsts = by_rank, suited
        while firsts:
            seconds = firsts & (firsts - 1)
            low, firsts = lowest_bit(firsts) & 15, seconds
            while seconds:
                total -= points(tables.value[group, pair_of(low, lowest_bit(seconds) & 15)], mark)
                seconds &= seconds - 1
    # So far the additions that make a flush count nothing, which is right below a flush.
    if mark > hand_value(FLUSH, 0, 0):
        firsts, others = suited if needed else unseen, suited if needed == 2 else unseen
        while firsts:
            first = firsts & -firsts
            firsts, others = firsts ^ first, others ^ first
            seconds = others
            while seconds:
                total += points(evaluate(cards | first | (seconds & -seconds)), mark)
                seconds &= seconds - 1
    return total


@inlined
def additions(unseen: int) -> int:
    return int(count_bits(unseen) * (count_bits(unseen) - 1) >> 1)


@kernel
def strength(tables: Record, hole: int, board: int) -> float:
    """Return the share of opposing holdings that `hole` beats on `board`, ties counting half."""
    unseen = FULL_DECK ^ hole ^ board
    group, pair = group_of(tables, board), ranks_of_two(hole)
    if tables.beaten[group, pair] == 0:
        mark = tables.value[group, pair]
        tables.beaten[group, pair] = 1 + points_by_rank(tables, group, unseen, mark)
    total = tables.beaten[group, pair] - 1
    suit = suit_with(board, 3)
    if suit >= 0:
        mark = evaluate(hole | board)
        if mark != tables.value[group, pair]:
            total = points_by_rank(tables, group, unseen, mark)
        total = points_with_flushes(tables, board, unseen, mark, suit, total)
    return float(total / (2 * additions(unseen)))


@inlined
def next_category(cards: int) -> int:
    """Return a mark that no hand equals, between the category of `cards` and the next."""
    return hand_value(category_of(evaluate(cards)) + 1, 0, 0)


@kernel
def unlifted(tables: Record, cards: int, suit: int) -> int:
    unseen, mark = FULL_DECK ^ cards, next_category(cards)
    total = points_by_rank(tables, group_of(tables, cards), unseen, mark)
    return total if suit < 0 else points_with_flushes(tables, cards, unseen, mark, suit, total)


@kernel
def flop_potential(tables: Record, cards: int) -> float:
    """Return the share of turns and rivers that lift the category of five cards."""
    suit = suit_with(cards, 3)
    if suit < 0:
        group = group_of(tables, cards)
        if tables.unlifted[group] == 0:
            tables.unlifted[group] = 1 + unlifted(tables, cards, suit)
        total = tables.unlifted[group] - 1
    elif count_bits(ranks_in(cards, suit)) == 3:
        suited = cards & (ALL_RANKS << 16 * suit)
        group, pair = group_of(tables, suited), ranks_of_two(cards ^ suited)
        if tables.unlifted_suited[group, pair] == 0:
            tables.unlifted_suited[group, pair] = 1 + unlifted(tables, cards, suit)
        total = tables.unlifted_suited[group, pair] - 1
    else:
        total = unlifted(tables, cards, suit)
    most = 2 * additions(FULL_DECK ^ cards)
    return float((most - total) / most)


@kernel
def turn_potential(tables: Record, cards: int) -> float:
    """Return the share of rivers that lift the category of six cards."""
    unseen, mark = FULL_DECK ^ cards, next_category(cards)
    suit = suit_with(cards, 4)
    suited = unseen & (ALL_RANKS << 16 * suit) if suit >= 0 else 0
    group, sixth = group_of(tables, cards & (cards - 1)), lowest_bit(cards) & 15
    lifts = 0
    for rank in range(13):
        lifts += copies(unseen ^ suited, rank) * (tables.value[group, pair_of(sixth, rank)] > mark)
    while suited:
        lifts += evaluate(cards | (suited & -suited)) > mark
        suited &= suited - 1
    return float(lifts / count_bits(unseen))


@inlined
def with_rank(cards: int, rank: int) -> int:
    return cards | 1 << (16 * (copies(cards, rank) & 3) + rank)


@kernel
def fill_values(tables: Record, group: int, cards: int) -> None:
    # A fifth card of one rank adds nothing here. No deal has one, so that value is never used.
    for high in range(13):
        for low in range(high + 1):
            more = with_rank(with_rank(cards, low), high)
            tables.value[group, pair_of(low, high)] = evaluate_ranks(more)


@functools.cache
def postflop_tables() -> Record:
    """Return the tables that the functions above take, with `starting` left empty."""
    tables = new_record(TABLES)
    sizes = (itertools.combinations_with_replacement(range(13), size) for size in range(6))
    groups = {ranks: group for group, ranks in enumerate(itertools.chain(*sizes))}
    grown = tables["grown"]
    for ranks, group in groups.items():
        cards = 0
        for index, rank in enumerate(ranks):
            grown[groups[ranks[:index] + ranks[index + 1 :]], rank] = group
            cards |= 1 << (16 * (ranks[:index].count(rank) & 3) + rank)
        if len(ranks) >= 3:
            fill_values(tables, group, cards)
    return tables
