"""Hands that stop whenever an outside player is to act, at many tables at once.

An outsider makes a choice, which is a place in a short menu: fold, check or call, and then a raise
for each of `sizes`. A size is a share of the pot, from 0 (the least raise) to infinity (the most).
Table t deals the cards, and gives the opponent the draws, of pairing t in a match.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, copy_record, inlined, kernel, local_record
from ...agents.record import PLAYER
from ...agents.view import CALL, FOLD
from ..games.betting import PLAYING, legal, new_state, payoff, start
from .choice import NO_FAULT, new_view
from .deals import best_seat, see, shuffle
from .hand import HAND_IN_PLAY, act, play_hand
from .observations import LAYOUT, SLOTS, observe, remember
from .rng import derive
from .session_state import leave_seat, start_afresh, take_seat

CALL_CHOICE, FIRST_RAISE = 1, 2
#: In place of a choice: deal the next hand, or only show this one again.
NEXT_HAND, LOOK = -1, -2
EITHER_SEAT = -1
# Where a deal's key gives these draws. Those behind decisions are at 0 and above.
_SEAT_DRAW, _OPPONENT_DRAW = -2, -3
#: The most decisions in one step: the outsider's, and the opponent's on two streets.
STEP = 3

#: What all tables share.
SETUP = np.dtype(
    [
        ("cards_key", "i8"),
        ("decisions_key", "i8"),
        ("seat", "i8"),  # the outsider's, or EITHER_SEAT
        ("opposed", "?"),  # a player has the other seat, not a second outsider
        ("session", "i8"),  # hands with the same one, which is 1 unless some remember
        ("layout", LAYOUT),
    ],
    align=True,
)
SITTING = np.dtype(
    [
        ("dealt", "i8"),  # hands so far
        ("seat", "i8"),  # the outsider's
        ("opponent", "i8"),  # index among the players
        ("information", "i8"),  # in small games, of the outsider's decision; else -1
        ("reward", "f8"),  # of the last choice, in the game's unit
        ("ended", "?"),  # the hand's reward has been given
        ("illegal", "?"),  # the last choice was masked
        ("m", "f8"),  # of the opponent's mood
        ("hand", HAND_IN_PLAY),
        ("betting", SLOTS),
    ],
    align=True,
)

_new_player = local_record(PLAYER)


@kernel
def advance(
    game: Record,
    players: NDArray[Any],
    session_setups: NDArray[Any],
    tables: Record,
    setup: Record,
    sizes: NDArray[np.float64],
    sittings: NDArray[Any],
    memories: NDArray[np.int64],
    logs: NDArray[Any],
    choices: NDArray[np.int64],
    rows: NDArray[np.float32],
    masks: NDArray[np.int8],
    failure: Record,
) -> int:
    """Play `choices[t]` and the opponent's answers, and fill in zeroed `rows[t]` and `masks[t]`.

    Only a choice ends a hand. One that is over before the outsider's turn waits for a choice too,
    so that no reward is lost. `logs[t]` keeps a hand's first decisions, and has room for a `STEP`.
    """
    seen, seated = new_view(), _new_player()
    for t in range(len(sittings)):
        sitting, choice, hand = sittings[t], choices[t], sittings[t].hand
        if choice == NEXT_HAND:
            _deal(game, session_setups, setup, t, sitting, memories[t])
        hand.log, hand.capacity = logs[t].ctypes.data, logs.shape[1]
        hand.logged = known = min(hand.logged, hand.capacity - STEP)
        if choice >= 0 and hand.state.status == PLAYING:
            see(game, tables, hand.deal, hand.state, seen)
            sitting.illegal = not _allowed(game, seen, sizes, choice)
            act(game, hand, seen, seen.strength, legal(game, seen, _action(seen, sizes, choice)))

        who, seat = sitting.opponent, sitting.seat
        if setup.opposed:
            take_seat(seated, players[who], session_setups[who], sitting.m, memories[t])
            if play_hand(game, tables, hand, (seated, seated), seat, failure.seen) != NO_FAULT:
                copy_record(failure.player, seated)
                return int(who)
        for k in range(known, hand.logged):
            remember(game, setup.layout, logs[t, k], sitting.betting)

        if choice >= 0 and hand.state.status != PLAYING and not sitting.ended:
            chips = payoff(hand.state, best_seat(game, hand.deal, hand.state))
            sitting.reward, sitting.ended = chips * (1 - 2 * seat) / game.big_blind, True
            if setup.opposed:
                session_setup, m = session_setups[who], sitting.m
                sitting.m = leave_seat(
                    game, tables, hand, 1 - seat, seated, session_setup, m, failure
                )
                if math.isnan(sitting.m):
                    return int(who)
        _show(game, tables, setup, sizes, sitting, rows[t], masks[t])
    return NO_FAULT


@inlined
def _deal(
    game: Record,
    session_setups: NDArray[Any],
    setup: Record,
    table: int,
    sitting: Record,
    memory: NDArray[np.int64],
) -> None:
    hand = sitting.hand
    shuffle(game, hand.deal, (setup.cards_key, setup.decisions_key), table, sitting.dealt)
    start(game, hand.state)
    if setup.opposed and sitting.dealt % setup.session == 0:  # One is drawn for each session.
        sitting.opponent = derive(hand.deal.key, _OPPONENT_DRAW) % len(session_setups)
        sitting.m = start_afresh(session_setups[sitting.opponent], memory)
    sitting.dealt, hand.logged = sitting.dealt + 1, 0
    drawn_seat = derive(hand.deal.key, _SEAT_DRAW) & 1
    sitting.seat = drawn_seat if setup.seat == EITHER_SEAT else setup.seat
    sitting.reward, sitting.ended, sitting.illegal = 0.0, False, False
    sitting.betting[:] = 0


@inlined
def _action(seen: Record, sizes: NDArray[np.float64], choice: int) -> int:
    """Return the action that a choice asks for. When raising is closed, a raise is a call."""
    if choice < FIRST_RAISE:
        return CALL if choice == CALL_CHOICE else FOLD
    # A hair is added so that 0.29 of 100 chips, which comes out just under 29, is 29.
    chips = sizes[choice - FIRST_RAISE] * (seen.pot + seen.to_call) + 1e-9
    return int(min(max(chips, seen.min_raise), seen.max_raise))


@inlined
def _allowed(game: Record, seen: Record, sizes: NDArray[np.float64], choice: int) -> bool:
    """Return whether a choice is legal, and the only allowed one that makes its action."""
    action = _action(seen, sizes, choice)
    if choice >= FIRST_RAISE:
        repeats = action == _action(seen, sizes, choice - 1)
        if choice > FIRST_RAISE and action == seen.max_raise:  # That belongs to the last choice.
            repeats = choice < FIRST_RAISE + len(sizes) - 1 or action == seen.min_raise
        if repeats:
            return False
    return legal(game, seen, action) == action


@inlined
def _show(
    game: Record,
    tables: Record,
    setup: Record,
    sizes: NDArray[np.float64],
    sitting: Record,
    row: NDArray[np.float32],
    mask: NDArray[np.int8],
) -> None:
    state, seen, deal = new_state(), new_view(), sitting.hand.deal
    copy_record(state, sitting.hand.state)
    to_act = state.status == PLAYING and state.seat == sitting.seat
    state.seat = sitting.seat  # `see` looks from the seat to act.
    see(game, tables, deal, state, seen)
    observe(game, setup.layout, deal, state, seen, sitting.betting, row)
    sitting.information = seen.information if to_act else -1
    if to_act:
        for choice in range(len(mask)):
            mask[choice] = _allowed(game, seen, sizes, choice)
    elif state.status != PLAYING:
        mask[CALL_CHOICE] = 1  # Sampling from an empty mask would fail.
