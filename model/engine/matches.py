"""Matches in which each pairing has deals of its own, played hand by hand.

A pairing's hands are numbered from 0 through the whole run. Hands 2c and 2c + 1 form couple c:
the player has seat 0 in the first and seat 1 in the second. Under duplicate play a couple shares
one deal.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, copy_record, inlined, kernel, local_record
from ..games.betting import PLAYING, STATE, apply, start
from .deals import DEAL, see, shuffle
from .decisions import FAULT, NO_FAULT, decide, new_actions, new_view
from .rng import decision_draws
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

new_state = local_record(STATE)
new_deal = local_record(DEAL)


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
    state, deal, seen = new_state(), new_deal(), new_view()
    actions, result = new_actions(), new_totals()
    for k in range(len(pairs)):
        for s in range(len(stretches)):
            stretch = stretches[s]
            for n in range(2 * stretch.count):
                swapped = n & 1
                hand = 2 * (stretch.first + (n >> 1) * stretch.step) + swapped
                if not current.first_hand <= hand < current.end_hand:
                    continue
                if not (swapped and current.duplicate):
                    deal_hand(game, deal, current, first_pairing + k, hand)
                start(game, state)
                while state.status == PLAYING:
                    see(game, tables, deal, state, seen)
                    who = pairs[k, state.seat ^ swapped]
                    draws = decision_draws(deal.key, state.street, state.index)
                    action = decide(game, players[who], seen, draws, actions)
                    if action == FAULT:
                        copy_record(fault, seen)
                        return int(who)
                    apply(game, state, action)
                outcome(game, deal, state, result)
                if swapped:
                    change_sides(result)
                add(totals[s, k], result)
    return NO_FAULT
