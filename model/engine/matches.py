"""Matches in which each pairing has deals of its own, played hand by hand.

A pairing's hands are numbered from 0 through the whole run. Hands 2c and 2c + 1 form couple c:
the player has seat 0 in the first and seat 1 in the second. Under duplicate play a couple shares
one deal.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, inlined, kernel
from ..games.betting import start
from .choice import NO_FAULT
from .deals import shuffle
from .hand import NOBODY, new_hand, play_hand
from .totals import add, change_sides, new_totals, outcome

#: What stays the same through a round.
ROUND = np.dtype(
    [
        ("cards_key", "i8"),
        ("decisions_key", "i8"),
        ("first_hand", "i8"),
        ("end_hand", "i8"),  # one past the last
        ("duplicate", "?"),
        ("shares_deals", "?"),
        ("carry_stacks", "?"),
        ("session", "i8"),  # hands in a whole session, or 0 where there are none
    ],
    align=True,
)
#: Evenly spaced couples that count towards one independent unit.
STRETCH = np.dtype([("first", "i8"), ("step", "i8"), ("count", "i8"), ("unit", "i8")], align=True)


@inlined
def deal_hand(game: Record, deal: Record, current: Record, pairing: int, hand: int) -> None:
    """Deal the cards of a pairing's hand."""
    keys = (current.cards_key, current.decisions_key)
    shuffle(game, deal, keys, pairing, hand >> 1 if current.duplicate else hand)


@kernel
def play_matches(
    game: Record,
    players: NDArray[Any],
    tables: Record,
    current: Record,
    pairs: NDArray[np.int64],
    first_pairing: int,
    stretches: NDArray[Any],
    totals: NDArray[Any],
    fault: Record,
) -> int:
    """Add to `totals[stretch, k]` the results of `pairs[k, 0]` against `pairs[k, 1]`."""
    hand, result = new_hand(), new_totals()
    hand.capacity = hand.logged = 0
    for k in range(len(pairs)):
        for s in range(len(stretches)):
            stretch = stretches[s]
            for n in range(2 * stretch.count):
                swapped = n & 1
                number = 2 * (stretch.first + (n >> 1) * stretch.step) + swapped
                if not current.first_hand <= number < current.end_hand:
                    continue
                if not (swapped and current.duplicate):
                    deal_hand(game, hand.deal, current, first_pairing + k, number)
                start(game, hand.state)
                seated = players[pairs[k, swapped]], players[pairs[k, 1 - swapped]]
                seat = play_hand(game, tables, hand, seated, NOBODY, fault)
                if seat != NO_FAULT:
                    return int(pairs[k, seat ^ swapped])
                outcome(game, hand.deal, hand.state, result)
                if swapped:
                    change_sides(result)
                add(totals[s, k], result)
    return NO_FAULT
