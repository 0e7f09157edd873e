"""The value of the best five-card hand among five to seven cards.

A value is category << 26 | leading ranks << 13 | kickers, the last two as sets of ranks.
A better hand has a larger value, and equal hands have equal values.
"""

from ...agents.jit import inlined, kernel
from ...agents.jit.intrinsics import count_bits
from .deck import ranks_in, suit_with, top

HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(9)
CATEGORY_SHIFT = 26


@inlined
def category_of(value: int) -> int:
    return value >> CATEGORY_SHIFT


@inlined
def hand_value(category: int, leading: int, kickers: int) -> int:
    return category << CATEGORY_SHIFT | leading << 13 | kickers


@inlined
def highest(ranks: int, count: int) -> int:
    """Return the highest `count` of a set of ranks."""
    for _ in range(count_bits(ranks) - count):
        ranks &= ranks - 1
    return ranks


@inlined
def straights(ranks: int) -> int:
    """Return a bit for each run of five ranks, the ace counting as high and as low."""
    ranks = ranks << 1 | ranks >> 12
    return ranks & ranks >> 1 & ranks >> 2 & ranks >> 3 & ranks >> 4


@kernel
def evaluate_ranks(cards: int) -> int:
    """Return the value that a set of cards would have if flushes did not count."""
    c, d, h, s = ranks_in(cards, 0), ranks_in(cards, 1), ranks_in(cards, 2), ranks_in(cards, 3)
    once = c | d | h | s
    twice = (c & d) | (h & s) | ((c | d) & (h | s))
    thrice = (c & d & (h | s)) | (h & s & (c | d))
    quads = c & d & h & s
    if quads:
        return hand_value(QUADS, quads, highest(once ^ quads, 1))
    if thrice and twice != top(thrice):
        return hand_value(FULL_HOUSE, top(thrice), top(twice ^ top(thrice)))
    if straights(once):
        return hand_value(STRAIGHT, top(straights(once)), 0)
    if thrice:
        return hand_value(TRIPS, thrice, highest(once ^ thrice, 2))
    pairs = highest(twice, 2)
    category = count_bits(pairs)  # high card, a pair or two pair
    return hand_value(category, pairs, highest(once ^ pairs, 5 - 2 * category))


@inlined
def flush_value(ranks: int) -> int:
    """Return the value of five or more cards of one suit."""
    if straights(ranks):
        return hand_value(STRAIGHT_FLUSH, top(straights(ranks)), 0)
    return hand_value(FLUSH, highest(ranks, 5), 0)


@kernel
def evaluate(cards: int) -> int:
    """Return the value of a set of five to seven cards."""
    suit = suit_with(cards, 5)
    # Seven cards that hold a flush cannot also hold a full house or quads.
    return evaluate_ranks(cards) if suit < 0 else flush_value(ranks_in(cards, suit))
