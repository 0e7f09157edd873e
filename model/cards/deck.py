"""Cards as numbers, and sets of cards as bits.

A card is 4 * rank + suit, with ranks from 0 (a two) to 12 (an ace). A set of cards is one
integer with 16 bits for each suit, in which a rank's bit says that the card is there.
"""

from collections.abc import Iterable

from ...agents.jit import inlined
from ...agents.jit.bits import count_bits, leading_zeros, trailing_zeros

RANKS = "23456789TJQKA"
SUITS = "cdhs"
ALL_RANKS = 0x1FFF


def card_set(cards: Iterable[int]) -> int:
    """Return the set of the given cards."""
    return sum(bit_of(int(card)) for card in cards)


@inlined
def bit_of(card: int) -> int:
    return 1 << (16 * (card & 3) + (card >> 2))


@inlined
def ranks_in(cards: int, suit: int) -> int:
    return (cards >> (16 * suit)) & ALL_RANKS


@inlined
def lowest_bit(bits: int) -> int:
    """Return the position of the lowest bit that is set."""
    return int(trailing_zeros(bits))


@inlined
def top(bits: int) -> int:
    """Return only the highest bit that is set."""
    return int(1 << (63 - leading_zeros(bits)))


@inlined
def suit_with(cards: int, least: int) -> int:
    """Return a suit that has at least so many of the cards, or -1."""
    found = -1
    for suit in range(4):
        if count_bits(ranks_in(cards, suit)) >= least:
            found = suit
    return found
