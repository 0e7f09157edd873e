"""Matches played as sessions: hands in order, with moods, memories and perhaps stacks carried.

A pairing's sessions are numbered from 0 through the whole run. Under duplicate play a session has
two halves, on the same deals with the seats swapped, and each half has its own memories. Side 0 is
the player and side 1 its opponent.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, copy_record, inlined, kernel, local_record
from ..games.betting import GAME, PLAYING, apply, start
from .deals import see, shuffle
from .decisions import FAULT, NO_FAULT, decide, new_actions, new_view
from .matches import new_deal, new_state
from .minds import leave_seat, start_afresh, take_seat
from .rng import decision_draws
from .shared import SHARED
from .totals import PARTS, add, change_sides, new_totals, outcome

#: One to play. `length` is less than a whole session's if the round ends first.
SESSION = np.dtype([("number", "i8"), ("length", "i8"), ("unit", "i8")], align=True)
#: How a side stands: its mood's m, and the chips that it has won.
SIDE = np.dtype([("m", "f8"), ("won", "i8")], align=True)

_new_game = local_record(GAME)


@inlined
def deal_session_hand(
    game: Record, deal: Record, current: Record, pairing: int, number: int, place: int
) -> None:
    """Deal the hand at some place in a pairing's session."""
    keys, deals = (
        (current.cards_key, current.decisions_key),
        SHARED if current.shares_deals else pairing,
    )
    shuffle(game, deal, keys, deals, number * current.session + place)


@inlined
def button_of(number: int, half: int, place: int) -> int:
    """Return the side in seat 0. It alternates with the hand, the session and the half."""
    return (number + half + place) & 1


@inlined
def bring_stacks(table: Record, game: Record, won: int, button: int) -> bool:
    """Set the stacks at `table` after side 0 has `won` so much. Return whether both have chips."""
    table.stack[button], table.stack[1 - button] = game.stack[0] + won, game.stack[0] - won
    return bool(abs(won) < game.stack[0])


@kernel
def play_sessions(
    game: Record,
    players: NDArray[Any],
    minds: NDArray[Any],
    tables: Record,
    current: Record,
    pairs: NDArray[np.int64],
    first_pairing: int,
    sessions: NDArray[Any],
    sides: NDArray[Any],
    memories: NDArray[np.int64],
    seated: NDArray[Any],
    totals: NDArray[Any],
    by_session: NDArray[Any],
    failure: Record,
) -> int:
    """Add to `totals[session, k]` and `by_session[session, k]` the results of `pairs[k, 0]`.

    `sides[half, side]`, `memories[half, side, word]` and `seated[side]` are room to work in. They
    are left as the last session left them.
    """
    table, state, deal, seen = _new_game(), new_state(), new_deal(), new_view()
    actions, result = new_actions(), new_totals()
    copy_record(table, game)
    halves = 2 if current.duplicate else 1
    for k in range(len(pairs)):
        for s in range(len(sessions)):
            number, sums = sessions[s].number, by_session[s, k]
            for half in range(halves):
                for side in range(2):
                    sides[half, side].m = start_afresh(minds[pairs[k, side]], memories[half, side])
                    sides[half, side].won = 0

            for place in range(sessions[s].length):
                deal_session_hand(game, deal, current, first_pairing + k, number, place)
                part, going = place * min(PARTS, current.session) // current.session, False
                for half in range(halves):
                    button = button_of(number, half, place)
                    won = sides[half, 0].won
                    if current.carry_stacks and not bring_stacks(table, game, won, button):
                        continue
                    going = True
                    for side in range(2):
                        who, m = pairs[k, side], sides[half, side].m
                        take_seat(seated[side], players[who], minds[who], m, memories[half, side])

                    start(table, state)
                    while state.status == PLAYING:
                        see(table, tables, deal, state, seen)
                        side = state.seat ^ button
                        draws = decision_draws(deal.key, state.street, state.index)
                        action = decide(table, seated[side], seen, draws, actions)
                        if action == FAULT:
                            copy_record(failure.seen, seen)
                            copy_record(failure.player, seated[side])
                            return int(pairs[k, side])
                        apply(table, state, action)

                    for side in range(2):
                        own, mind = sides[half, side], minds[pairs[k, side]]
                        own.m = leave_seat(
                            table,
                            tables,
                            deal,
                            state,
                            side ^ button,
                            seated[side],
                            mind,
                            own.m,
                            failure,
                        )
                        if math.isnan(own.m):
                            return int(pairs[k, side])
                    outcome(table, deal, state, result)
                    if button:
                        change_sides(result)
                    add(totals[s, k], result)
                    sides[half, 0].won += round(result.winnings * game.big_blind)
                    sums.hands[part] += 1
                    sums.winnings[part] += result.winnings
                if not going:
                    break

            for half in range(halves):
                sums.sessions += 1
                sums.sessions_ahead += 0.5 * (1 + np.sign(sides[half, 0].won))
    return NO_FAULT
