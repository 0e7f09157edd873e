"""What a learning agent is shown of a hand, as one row of numbers.

Amounts are ln(1 + big blinds or antes), so that a blind and a deep stack share a scale.
"""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, inlined, new_record
from ...agents.view import CALL, FOLD
from ..games.betting import MAX_STREETS, PLAYING
from ..games.game import Game

#: Actions of one street that are shown. Beyond them, the last slot holds the latest.
MAX_SLOTS = 8
KINDS = 3  # fold, check or call, bet or raise
#: By street and slot: 1 for a fold, 1 for a check or call, or the amount of a raise.
SLOTS = np.dtype(("f4", (MAX_STREETS, MAX_SLOTS * KINDS)))

_FLAGS = ("hole", "board", "seat", "street", "over", "strength", "potential")
_AMOUNTS = ("put", "opponent_put", "to_call", "pressure", "betting")
#: Where each part starts in the row, the places that a set of cards takes, and a street's slots.
LAYOUT = np.dtype([(name, "i8") for name in (*_FLAGS, *_AMOUNTS, "cards", "slots")], align=True)


class Layout:
    """A game's row: the slice of each of its `parts`, its bounds, and the `record` for kernels."""

    def __init__(self, game: Game) -> None:
        # Suits decide nothing in the small games, so there a row is an information state.
        cards = game.ranks if game.is_small else game.ranks * game.suits
        slots = min(max(game.max_raises) + 2, MAX_SLOTS)  # a check, every raise, and the answer
        sizes = dict.fromkeys((*_FLAGS, *_AMOUNTS), 1) | {
            "hole": cards,
            "board": cards * (game.streets - 1),
            "street": game.streets,
            "betting": game.streets * slots * KINDS,
        }
        edges = itertools.pairwise(itertools.accumulate(sizes.values(), initial=0))
        self.parts = {name: slice(*edge) for name, edge in zip(sizes, edges, strict=True)}
        self.record = new_record(LAYOUT)
        self.record["cards"], self.record["slots"] = cards, slots
        for name, part in self.parts.items():
            self.record[name] = part.start
        self.high = np.ones(sum(sizes.values()), np.float32)
        largest = math.log1p(game.most_at_stake / game.big_blind)
        self.high[self.record["put"] :] = max(largest, 1)  # The betting holds flags too.


@inlined
def _amount(game: Record, chips: int) -> float:
    return math.log1p(chips / game.big_blind)


@inlined
def remember(game: Record, layout: Record, decision: Record, betting: NDArray[np.float32]) -> None:
    """Enter a decision of the hand's log in `betting`."""
    street, slot = decision.seen.street, KINDS * min(decision.index, layout.slots - 1)
    betting[street, slot] = decision.action == FOLD
    betting[street, slot + 1] = decision.action == CALL
    betting[street, slot + 2] = _amount(game, max(decision.action, CALL))


@inlined
def observe(
    game: Record,
    layout: Record,
    deal: Record,
    state: Record,
    seen: Record,
    betting: NDArray[np.float32],
    row: NDArray[np.float32],
) -> None:
    """Fill in a zeroed row with what `seen.seat` knows."""
    seat, alike = seen.seat, game.suits if game.hole_cards == 1 else 1
    if not (game.second_unseen and seat == 1):
        for index in range(seat * game.hole_cards, (seat + 1) * game.hole_cards):
            row[layout.hole + deal.cards[index] // alike] = 1
    for street in range(1, state.street + 1):
        for index in range(game.board_cards[street - 1], game.board_cards[street]):
            card = deal.cards[2 * game.hole_cards + index] // alike
            row[layout.board + (street - 1) * layout.cards + card] = 1

    row[layout.seat] = seat
    row[layout.street + state.street] = 1
    row[layout.over] = state.status != PLAYING
    row[layout.strength] = seen.strength
    row[layout.potential] = 0.0 if math.isnan(seen.potential) else seen.potential
    row[layout.put] = _amount(game, state.put[seat])
    row[layout.opponent_put] = _amount(game, state.put[1 - seat])
    row[layout.to_call] = _amount(game, seen.to_call)
    row[layout.pressure] = math.log(seen.pressure)

    width = layout.slots * KINDS
    for street in range(state.street + 1):
        for place in range(width):
            row[layout.betting + street * width + place] = betting[street, place]
