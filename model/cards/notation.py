"""Cards as people write them."""

import re
from collections.abc import Iterable

from ...agents.errors import InputError, shown
from .deck import RANKS, SUITS

_SYMBOLS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2)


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
