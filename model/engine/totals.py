"""The sums from which every measure is estimated."""

import numpy as np

from ...agents.jit import Record, inlined, local_record
from ...agents.jit.intrinsics import add_record
from ..games.betting import SHOWDOWN, payoff
from .deals import best_seat

TOTALS = np.dtype(
    [
        ("hands", "f8"),
        ("winnings", "f8"),  # in the game's unit
        ("squares", "f8"),  # of each hand's winnings
        ("wins", "f8"),  # a split counts half
        ("showdown_hands", "f8"),
        ("lean", "f8"),  # bets and raises, less checks and folds
        ("actions", "f8"),
        ("opponent_lean", "f8"),
        ("opponent_actions", "f8"),
    ],
    align=True,
)
SUMS = list(TOTALS.names or ())
#: The sums that describe the player alone.
OWN_SUMS = [name for name in SUMS if not name.startswith("opponent")]

#: Hands and winnings are also kept for each tenth of a session.
PARTS = 10
BY_SESSION = np.dtype(
    [
        ("sessions", "f8"),  # each half of a duplicate is one
        ("sessions_ahead", "f8"),  # a tie counts half
        ("hands", "f8", PARTS),
        ("winnings", "f8", PARTS),
    ],
    align=True,
)
SESSION_SUMS = ["sessions", "sessions_ahead"]
#: What the sums of a session's last tenth are called.
LATE_SUMS = {"hands": "late_hands", "winnings": "late_winnings"}

new_totals = local_record(TOTALS)


@inlined
def outcome(game: Record, deal: Record, state: Record, hand: Record) -> None:
    """Fill in the totals of one finished hand, from seat 0's side."""
    chips = payoff(state, best_seat(game, deal, state))
    hand.hands = 1
    hand.winnings = chips / game.big_blind
    hand.squares = hand.winnings * hand.winnings
    hand.wins = 0.5 * (int(chips > 0) + int(chips >= 0))
    hand.showdown_hands = int(state.status == SHOWDOWN)
    hand.lean, hand.opponent_lean = state.lean[0], state.lean[1]
    hand.actions, hand.opponent_actions = state.actions[0], state.actions[1]


@inlined
def add(total: Record, part: Record, weight: float = 1.0) -> None:
    add_record(total, part, weight)


@inlined
def change_sides(totals: Record) -> None:
    """Turn a player's totals into its opponent's."""
    totals.winnings = -totals.winnings
    totals.wins = totals.hands - totals.wins
    totals.lean, totals.opponent_lean = totals.opponent_lean, totals.lean
    totals.actions, totals.opponent_actions = totals.opponent_actions, totals.actions
