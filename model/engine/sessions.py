"""Matches played as sessions: hands in order, with moods, memories and perhaps stacks carried.

A pairing's sessions are numbered from 0 through the whole run. Under duplicate play a session has
two halves, on the same deals with the seats swapped, and each half has its own memories. Side 0 is
the player and side 1 its opponent.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, copy_record, inlined, kernel
from ...agents.record import PLAYER
from ..games.betting import GAME, payoff, start
from .choice import NO_FAULT
from .deals import best_seat, shuffle
from .hand import HAND_IN_PLAY, NOBODY, play_hand
from .session_state import leave_seat, start_afresh, take_seat
from .shared import SHARED
from .totals import PARTS, add, change_sides, new_totals, outcome

#: One to play. `length` is less than a whole session's if the round ends first.
SESSION = np.dtype([("number", "i8"), ("length", "i8"), ("unit", "i8")], align=True)
#: Where a pairing's session is played.
TABLE = np.dtype(
    [
        ("game", GAME),  # with the stacks of this hand
        ("hand", HAND_IN_PLAY),
        ("seated", PLAYER, 2),  # by side, with the traits of this hand
        ("m", "f8", (2, 2)),  # of the moods, by half and side
        ("won", "i8", 2),  # side 0's chips, by half
    ],
    align=True,
)
#: In place of `NO_FAULT`: a stack was empty, so the hand was not played.
BROKE = -2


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
def play_in_session(
    game: Record,
    players: NDArray[Any],
    session_setups: NDArray[Any],
    tables: Record,
    current: Record,
    pair: NDArray[np.int64],
    table: Record,
    memories: NDArray[np.int64],
    turn: tuple[int, int],
    failure: Record,
) -> int:
    """Play the hand that is dealt, in the half and with the button that `turn` gives.

    Return `NO_FAULT`, `BROKE`, or the player who failed.
    """
    half, button = turn
    hand, won = table.hand, table.won[half]
    if current.carry_stacks:
        table.game.stack[button] = game.stack[0] + won
        table.game.stack[1 - button] = game.stack[0] - won
        if abs(won) >= game.stack[0]:
            return BROKE
    for side in range(2):
        who, m = pair[side], table.m[half, side]
        take_seat(table.seated[side], players[who], session_setups[who], m, memories[half, side])

    start(table.game, hand.state)
    hand.logged, seated = 0, (table.seated[button], table.seated[1 - button])
    seat = play_hand(table.game, tables, hand, seated, NOBODY, failure.seen)
    if seat != NO_FAULT:
        copy_record(failure.player, table.seated[seat ^ button])
        return int(pair[seat ^ button])

    for side in range(2):
        own, session_setup, m = table.seated[side], session_setups[pair[side]], table.m[half, side]
        table.m[half, side] = m = leave_seat(
            game, tables, hand, side ^ button, own, session_setup, m, failure
        )
        if math.isnan(m):
            return int(pair[side])
    table.won[half] += payoff(hand.state, best_seat(game, hand.deal, hand.state)) * (1 - 2 * button)
    return NO_FAULT


@kernel
def play_sessions(
    game: Record,
    players: NDArray[Any],
    session_setups: NDArray[Any],
    tables: Record,
    current: Record,
    pairs: NDArray[np.int64],
    first_pairing: int,
    sessions: NDArray[Any],
    table: Record,
    memories: NDArray[np.int64],
    totals: NDArray[Any],
    by_session: NDArray[Any],
    failure: Record,
) -> int:
    """Add to `totals[session, k]` and `by_session[session, k]` the results of `pairs[k, 0]`.

    `table` and `memories[half, side, word]` are left as the last session left them.
    """
    hand, result, halves = table.hand, new_totals(), 2 if current.duplicate else 1
    for k in range(len(pairs)):
        for s in range(len(sessions)):
            number, sums = sessions[s].number, by_session[s, k]
            for half in range(halves):
                table.won[half] = 0
                for side in range(2):
                    table.m[half, side] = start_afresh(
                        session_setups[pairs[k, side]], memories[half, side]
                    )

            for place in range(sessions[s].length):
                deal_session_hand(game, hand.deal, current, first_pairing + k, number, place)
                part, going = place * min(PARTS, current.session) // current.session, False
                for half in range(halves):
                    button = button_of(number, half, place)
                    turn = half, button
                    culprit = play_in_session(
                        game,
                        players,
                        session_setups,
                        tables,
                        current,
                        pairs[k],
                        table,
                        memories,
                        turn,
                        failure,
                    )
                    if culprit == BROKE:
                        continue
                    if culprit != NO_FAULT:
                        return culprit
                    going = True
                    outcome(game, hand.deal, hand.state, result)
                    if button:
                        change_sides(result)
                    add(totals[s, k], result)
                    sums.hands[part] += 1
                    sums.winnings[part] += result.winnings
                if not going:
                    break

            for half in range(halves):
                sums.sessions += 1
                sums.sessions_ahead += 0.5 * (1 + np.sign(table.won[half]))
    return NO_FAULT
