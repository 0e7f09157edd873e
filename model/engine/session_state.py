"""How a mood and a memory go from hand to hand. Only `recall` decides what a memory is told."""

import math

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, copy_record, inlined, kernel, local_record
from ...agents.jit.addresses import call_for_nothing
from ...agents.memory import HAND
from ...agents.mood import MOOD, after_hand, sway
from ...agents.record import PLAYER
from ...agents.view import MAX_BETTING, VIEW
from ..games.betting import FOLDED, SHOWDOWN, payoff
from .choice import words_at
from .deals import appraise, best_seat
from .hand import decisions_at

#: What a player brings to a session, beside its `PLAYER`.
SESSION_SETUP = np.dtype(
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
    [("player", PLAYER), ("seen", VIEW), ("updating", "?"), ("hand", HAND)],
    align=True,
)

_new_recollection = local_record(HAND)


@inlined
def start_afresh(session_setup: Record, memory: NDArray[np.int64]) -> float:
    """Put a memory as it is at the start of a session, and return the mood's m."""
    initial = words_at(session_setup.initial, session_setup.words)
    for word in range(session_setup.words):
        memory[word] = initial[word].bits
    return 0.0


@inlined
def take_seat(
    seated: Record, player: Record, session_setup: Record, m: float, memory: NDArray[np.int64]
) -> None:
    """Fill in a player as it plays the next hand."""
    copy_record(seated, player)
    if session_setup.moody:
        sway(seated, m, session_setup.mood)
    if session_setup.update:
        seated.memory = memory.ctypes.data


@inlined
def leave_seat(
    game: Record,
    tables: Record,
    hand: Record,
    seat: int,
    seated: Record,
    session_setup: Record,
    m: float,
    failure: Record,
) -> float:
    """Tell a seat's memory of a finished hand. Return the mood's m, or NaN if the update fails."""
    chips = payoff(hand.state, best_seat(game, hand.deal, hand.state)) * (1 - 2 * seat)
    if session_setup.update and not _update(
        game, tables, hand, seat, chips, seated, session_setup, failure
    ):
        return math.nan
    return after_hand(m, chips / game.big_blind, session_setup.mood)


@kernel
def _update(
    game: Record,
    tables: Record,
    hand: Record,
    seat: int,
    chips: int,
    seated: Record,
    session_setup: Record,
    failure: Record,
) -> bool:
    told = _new_recollection()
    told.chips_won, told.winnings = chips, chips / game.big_blind
    recall(game, tables, hand, seat, told)
    failed, _ = call_for_nothing(
        session_setup.update, (told, seated, words_at(seated.memory, 1)[0])
    )
    if failed:
        failure.updating = True
        copy_record(failure.hand, told)
        copy_record(failure.player, seated)
    return not failed


@inlined
def recall(game: Record, tables: Record, hand: Record, seat: int, told: Record) -> None:
    """Fill in what a seat saw of a finished hand."""
    deal, end, other = hand.deal, hand.state, 1 - seat
    told.seat, told.street, told.showdown = seat, end.street, int(end.status == SHOWDOWN)
    told.opponent_strength = math.nan
    if told.showdown:
        appraise(game, tables, deal, game.streets - 1, other)
        told.opponent_strength = deal.strength[game.streets - 1, other]
    bets, folds = end.bets[other], int(end.status == FOLDED and end.seat == other)
    checks = bets - folds - end.lean[other]
    told.opponent_bets, told.opponent_folds, told.opponent_checks = bets, folds, checks
    told.opponent_calls = end.actions[other] - bets - folds - checks

    for index in range(2):
        told.ranks[index] = told.suits[index] = -1
        if index < game.hole_cards and not (game.second_unseen and seat == 1):
            card = np.int64(deal.cards[seat * game.hole_cards + index])
            told.ranks[index], told.suits[index] = divmod(card, game.suits)

    log = decisions_at(hand.log, hand.logged)
    told.decisions = min(len(log), MAX_BETTING)
    for k in range(told.decisions):
        seen = log[k].seen
        told.own[k] = own = seen.seat == seat
        told.action[k], told.put[k] = log[k].action, log[k].put
        told.at_street[k], told.pot[k], told.to_call[k] = seen.street, seen.pot, seen.to_call
        told.strength[k] = seen.strength if own else math.nan
        told.believed[k] = log[k].believed if own else math.nan
        told.information[k] = seen.information if own else -1
    for k in range(told.decisions, MAX_BETTING):  # Or they would hold what another seat was told.
        told.own[k] = 0
        told.action[k] = told.put[k] = told.at_street[k] = told.pot[k] = told.to_call[k] = 0
        told.strength[k], told.believed[k], told.information[k] = math.nan, math.nan, -1
