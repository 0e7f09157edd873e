"""Cards as numbers and as people write them, and sets of cards as bits."""

import re
from collections.abc import Iterable

from ...agents.errors import InputError, shown
from ...agents.jit import inlined
from ...agents.jit.intrinsics import count_bits, leading_zeros, trailing_zeros

RANKS = "23456789TJQKA"
SUITS = "cdhs"
ALL_RANKS = 0x1FFF
_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2)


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


def parse_cards(text: str, taken: Iterable[int] = ()) -> list[int]:
    """Return the cards in text such as `AsKd`, `as kd` or `10♥ 9♥`, none of them `taken`."""
    plain = re.sub(r"[\s,\ufe0f]+", "", text).translate(_SYMBOLS).replace("10", "T")
    cards: list[int] = []
    for start in range(0, len(plain), 2):
        word = plain[start : start + 2]
        rank, suit = word[0].upper(), word[1:].lower()
        if rank not in set(RANKS) or suit not in set(SUITS):
            raise InputError(
                f"{word!r} in {shown(text)} is not a card. Write a rank ({RANKS}) "
                f"and then a suit ({SUITS}), as in AsKd."
            )
        card = 4 * RANKS.index(rank) + SUITS.index(suit)
        if card in cards or card in taken:
            raise InputError(f"The card {rank}{suit} appears twice.")
        cards.append(card)
    return cards


def format_cards(cards: Iterable[int]) -> str:
    """Return cards as text such as `AsKd`."""
    return "".join(RANKS[card // 4] + SUITS[card % 4] for card in cards)
