"""Hands that stop whenever an outside player is to act, at many tables at once.

An outsider makes a choice, which is a place in a short menu: fold, check or call, and then a raise
for each of `sizes`. A size is a share of the pot, from 0 (the least raise) to infinity (the most).
Table t deals the cards, and gives the opponent the draws, of pairing t in a match.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, copy_record, inlined, kernel
from ...agents.view import CALL, FOLD
from ..games.betting import PLAYING, STATE, apply, legal, payoff, start
from .deals import DEAL, best_seat, see, shuffle
from .decisions import FAULT, NO_FAULT, decide, new_actions, new_view
from .matches import new_state
from .observations import LAYOUT, SLOTS, observe, remember
from .rng import decision_draws, derive

CALL_CHOICE, FIRST_RAISE = 1, 2
#: In place of a choice: deal the next hand, or only show this one again.
NEXT_HAND, LOOK = -1, -2
EITHER_SEAT = -1
# Where a deal's key gives these draws. Those behind decisions are at 0 and above.
_SEAT_DRAW, _OPPONENT_DRAW = -2, -3

#: What all tables share.
SETUP = np.dtype(
    [
        ("cards_key", "i8"),
        ("decisions_key", "i8"),
        ("seat", "i8"),  # the outsider's, or EITHER_SEAT
        ("opposed", "?"),  # a player has the other seat, not a second outsider
        ("opponents", "i8"),  # how many there are to draw from
        ("session", "i8"),  # hands with the same one, which is 1 unless some remember
        ("own_players", "?"),  # table t's opponent is `players[t]`, as `waiting_minds` seats it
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
        ("deal", DEAL),
        ("state", STATE),
        ("betting", SLOTS),
    ],
    align=True,
)


@kernel
def advance(
    game: Record,
    players: NDArray[Any],
    tables: Record,
    setup: Record,
    sizes: NDArray[np.float64],
    sittings: NDArray[Any],
    choices: NDArray[np.int64],
    rows: NDArray[np.float32],
    masks: NDArray[np.int8],
    fault: Record,
) -> int:
    """Play `choices[t]` and the opponent's answers, and fill in zeroed `rows[t]` and `masks[t]`.

    Only a choice ends a hand. One that is over before the outsider's turn waits for a choice too,
    so that no reward is lost.
    """
    seen, actions = new_view(), new_actions()
    for t in range(len(sittings)):
        sitting, choice = sittings[t], choices[t]
        deal, state = sitting.deal, sitting.state
        if choice == NEXT_HAND:
            _deal(game, setup, t, sitting)
        elif choice != LOOK and state.status == PLAYING:
            see(game, tables, deal, state, seen)
            sitting.illegal = not _allowed(game, seen, sizes, choice)
            _play(game, setup, sitting, legal(game, seen, _action(seen, sizes, choice)))

        while setup.opposed and state.status == PLAYING and state.seat != sitting.seat:
            see(game, tables, deal, state, seen)
            draws = decision_draws(deal.key, state.street, state.index)
            who = t if setup.own_players else sitting.opponent
            action = decide(game, players[who], seen, draws, actions)
            if action == FAULT:
                copy_record(fault, seen)
                return int(who)
            _play(game, setup, sitting, action)

        if choice >= 0 and state.status != PLAYING:
            chips = payoff(state, best_seat(game, deal, state))
            sitting.reward, sitting.ended = chips * (1 - 2 * sitting.seat) / game.big_blind, True
        _show(game, tables, setup, sizes, sitting, rows[t], masks[t])
    return NO_FAULT


@inlined
def opponent_at(setup: Record, table: int, hand: int) -> int:
    """Return who plays a table's hand. One is drawn for each session."""
    key = derive(derive(setup.decisions_key, table), hand - hand % setup.session)
    return int(derive(key, _OPPONENT_DRAW) % setup.opponents)


@inlined
def _deal(game: Record, setup: Record, table: int, sitting: Record) -> None:
    deal = sitting.deal
    shuffle(game, deal, (setup.cards_key, setup.decisions_key), table, sitting.dealt)
    start(game, sitting.state)
    sitting.opponent = opponent_at(setup, table, sitting.dealt)
    sitting.dealt += 1
    drawn_seat = derive(deal.key, _SEAT_DRAW) & 1
    sitting.seat = drawn_seat if setup.seat == EITHER_SEAT else setup.seat
    sitting.reward, sitting.ended, sitting.illegal = 0.0, False, False
    sitting.betting[:] = 0


@inlined
def _play(game: Record, setup: Record, sitting: Record, action: int) -> None:
    remember(game, setup.layout, sitting.state, action, sitting.betting)
    apply(game, sitting.state, action)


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
    state, seen = new_state(), new_view()
    copy_record(state, sitting.state)
    to_act = state.status == PLAYING and state.seat == sitting.seat
    state.seat = sitting.seat  # `see` looks from the seat to act.
    see(game, tables, sitting.deal, state, seen)
    observe(game, setup.layout, sitting.deal, state, seen, sitting.betting, row)
    sitting.information = seen.information if to_act else -1
    if to_act:
        for choice in range(len(mask)):
            mask[choice] = _allowed(game, seen, sizes, choice)
    elif state.status != PLAYING:
        mask[CALL_CHOICE] = 1  # Sampling from an empty mask would fail.
