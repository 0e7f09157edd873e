"""How a mood and a memory go from hand to hand. Only `recall` decides what a memory is told."""

import math

import numpy as np
from numpy.typing import NDArray

from ...agents.bluff import believed
from ...agents.jit import Record, copy_record, inlined, kernel, local_record
from ...agents.jit.addresses import call_for_nothing
from ...agents.memory import HAND_WITH_DECISIONS
from ...agents.mood import MOOD, after_hand, sway
from ...agents.record import PLAYER
from ...agents.view import MAX_BETTING, VIEW
from ..games.betting import FOLDED, SHOWDOWN, apply, payoff, start
from .deals import appraise, best_seat, see
from .decisions import new_view, words_at
from .matches import new_state
from .rng import decision_draws

#: What a player brings to a session, beside its `PLAYER`.
MIND = np.dtype(
    [
        ("mood", MOOD),
        ("moody", "?"),
        ("initial", "i8"),  # where its memory at the start is
        ("words", "i8"),  # the length of that
        ("update", "i8"),  # address, or 0
    ],
    align=True,
)
#: All that it takes to run a failed rule or update again.
FAILURE = np.dtype(
    [("player", PLAYER), ("seen", VIEW), ("updating", "?"), ("hand", HAND_WITH_DECISIONS)],
    align=True,
)

_new_hand = local_record(HAND_WITH_DECISIONS)


@inlined
def start_afresh(mind: Record, memory: NDArray[np.int64]) -> float:
    """Put a memory as it is at the start of a session, and return the mood's m."""
    initial = words_at(mind.initial, mind.words)
    for word in range(mind.words):
        memory[word] = initial[word].bits
    return 0.0


@inlined
def take_seat(
    seated: Record, player: Record, mind: Record, m: float, memory: NDArray[np.int64]
) -> None:
    """Fill in a player as it plays the next hand."""
    copy_record(seated, player)
    if mind.moody:
        sway(seated, m, mind.mood)
    if mind.update:
        seated.memory = memory.ctypes.data


@inlined
def leave_seat(
    game: Record,
    tables: Record,
    deal: Record,
    state: Record,
    seat: int,
    seated: Record,
    mind: Record,
    m: float,
    failure: Record,
) -> float:
    """Tell a seat's memory of a finished hand. Return the mood's m, or NaN if the update fails."""
    chips = payoff(state, best_seat(game, deal, state)) * (1 - 2 * seat)
    if mind.update and not _update(game, tables, deal, state, seat, chips, seated, mind, failure):
        return math.nan
    return after_hand(m, chips / game.big_blind, mind.mood)


@kernel
def _update(
    game: Record,
    tables: Record,
    deal: Record,
    state: Record,
    seat: int,
    chips: int,
    seated: Record,
    mind: Record,
    failure: Record,
) -> bool:
    hand = _new_hand()
    hand.chips_won, hand.winnings = chips, chips / game.big_blind
    recall(game, tables, deal, state, seat, seated, hand)
    failed, _ = call_for_nothing(mind.update, (hand, seated, words_at(seated.memory, 1)[0]))
    if failed:
        failure.updating = True
        copy_record(failure.hand, hand)
        copy_record(failure.player, seated)
    return not failed


@inlined
def recall(
    game: Record, tables: Record, deal: Record, end: Record, seat: int, own: Record, hand: Record
) -> None:
    """Fill in what a seat saw of a finished hand."""
    other, shown = 1 - seat, end.status == SHOWDOWN
    hand.seat, hand.street, hand.showdown = seat, end.street, int(shown)
    hand.opponent_strength = math.nan
    if shown:
        appraise(game, tables, deal, game.streets - 1, other)
        hand.opponent_strength = deal.strength[game.streets - 1, other]
    bets, folds = end.bets[other], int(end.status == FOLDED and end.seat == other)
    checks = bets - folds - end.lean[other]
    hand.opponent_bets, hand.opponent_folds, hand.opponent_checks = bets, folds, checks
    hand.opponent_calls = end.actions[other] - bets - folds - checks

    state, seen, betting, count = new_state(), new_view(), end.betting, 0
    start(game, state)
    for index in range(min(betting["count"], MAX_BETTING)):
        action = np.int64(betting["action"][index])
        if state.seat == seat:
            see(game, tables, deal, state, seen)
            draw, _ = decision_draws(deal.key, state.street, state.index)
            hand.believed[count], hand.action[count] = believed(seen, own, draw), action
            hand.at_street[count], hand.information[count] = seen.street, seen.information
            hand.pot[count], hand.to_call[count] = seen.pot, seen.to_call
            hand.put[count] = state.put[seat]
            count += 1
        apply(game, state, action)  # type: ignore[arg-type]
    hand.decisions = count
