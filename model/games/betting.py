"""The rules of betting, for every game, as four steps: start, view, apply and payoff.

Seat 0 is the button or first player. All amounts are whole chips.
"""

import numpy as np

from ...agents.jit import Record, copy_record, inlined, local_record
from ...agents.view import BETTING, CALL, FOLD, MAX_BETTING

MAX_STREETS = 4
UNLIMITED = 2**40

GAME = np.dtype(
    [
        ("streets", "i8"),
        ("big_blind", "i8"),  # chips, and the least bet of a free size; in a small game, the ante
        ("blind", "i8", 2),  # by seat; antes are equal blinds
        ("stack", "i8", 2),  # by seat, at the start of a hand
        ("opener", "i8", MAX_STREETS),  # the seat that acts first
        ("fixed_raise", "i8", MAX_STREETS),  # 0 where players choose the size
        ("max_raises", "i8", MAX_STREETS),
        ("cap", "i8", MAX_STREETS),  # the most a player may put in on the street
        ("rising_minimum", "?"),  # a raise must match the street's largest so far
        ("bet_or_quit", "?"),  # the first player cannot check
        ("high_must_bet", "?"),
        ("second_unseen", "?"),  # the second player does not look at its card
        ("ranks", "i8"),
        ("suits", "i8"),
        ("hole_cards", "i8"),
        ("board_cards", "i8", MAX_STREETS),  # face up on each street, earlier ones included
    ],
    align=True,
)

PLAYING, FOLDED, SHOWDOWN = range(3)
SPLIT = -1  # in place of a winning seat

STATE = np.dtype(
    [
        ("status", "i8"),
        ("street", "i8"),
        ("seat", "i8"),  # to act; after a fold, the seat that folded
        ("index", "i8"),  # actions so far on this street
        ("raises", "i8"),  # on this street
        ("largest_raise", "i8"),  # on this street
        ("carried", "i8"),  # what each seat put in on earlier streets
        ("history", "i8"),  # the last calls and raises as digits in base 4, to number states by
        ("put", "i8", 2),  # by seat, in the whole hand
        ("stack", "i8", 2),
        ("open_raise", "f8"),  # the unanswered raise, in pots
        ("pressure", "f8", 2),  # as felt by each seat
        ("lean", "i8", 2),  # bets and raises, less checks and folds
        ("actions", "i8", 2),
        ("bets", "i8", 2),  # raises included
        ("betting", BETTING),
    ],
    align=True,
)
new_state = local_record(STATE)


@inlined
def start(game: Record, state: Record) -> None:
    """Post the blinds of a new hand."""
    state.status, state.street, state.carried, state.history = PLAYING, 0, 0, 0
    for seat in range(2):
        state.stack[seat] = game.stack[seat]
        state.put[seat] = min(game.blind[seat], game.stack[seat])
        state.pressure[seat] = 1.0
        state.lean[seat] = state.actions[seat] = state.bets[seat] = 0
    _clear(state.betting)
    _open_street(game, state)
    if _called_all_in(state):
        state.status = SHOWDOWN


@inlined
def turn_of(state: Record) -> tuple[int, int]:
    """Return the seat to act and the street. The masks spare every index a test of its sign."""
    return state.seat & 1, state.street & (MAX_STREETS - 1)


@inlined
def view(game: Record, state: Record, seen: Record) -> None:
    """Fill in what the seat to act sees of the betting."""
    seat, street = turn_of(state)
    mine, theirs = state.put[seat], state.put[1 - seat]
    seen.street, seen.seat, seen.unit = street, seat, game.big_blind
    seen.pressure = state.pressure[seat]
    copy_record(seen.betting, state.betting)
    seen.pot = mine + theirs
    seen.to_call = max(min(theirs, state.stack[seat]) - mine, 0)

    room = min(state.stack[seat], state.carried + game.cap[street]) - max(mine, theirs)
    if theirs == state.stack[1 - seat] or state.raises >= game.max_raises[street]:
        room = 0
    room = max(room, 0)
    if game.fixed_raise[street]:
        seen.min_raise = seen.max_raise = min(game.fixed_raise[street], room)
    else:
        least = max(game.big_blind, state.largest_raise if game.rising_minimum else 0)
        seen.min_raise, seen.max_raise = min(least, room), room


@inlined
def legal(game: Record, seen: Record, action: int) -> int:
    """Return the action itself if the game allows it, or else the nearest that it does."""
    if action > CALL:
        action = min(max(action, seen.min_raise), seen.max_raise)
    elif seen.to_call == 0:
        action = CALL
    if game.bet_or_quit and seen.seat == 0:
        if game.high_must_bet and seen.strength == 1:
            action = seen.min_raise
        elif action == CALL:
            action = FOLD
    return action


@inlined
def apply(game: Record, state: Record, action: int) -> None:
    """Play a legal action for the seat to act."""
    seat, street = turn_of(state)
    other = 1 - seat
    state.actions[seat] += 1
    if action == FOLD:
        state.lean[seat] -= 1
        state.status = FOLDED
        return

    level = max(state.put[0], state.put[1])
    state.history = (state.history & (2**48 - 1)) * 4 + (1 if action == CALL else 2)
    _note(state.betting, street, action)
    state.seat = other
    state.index += 1
    if action > CALL:
        state.lean[seat] += 1
        state.bets[seat] += 1
        state.put[seat] = level + action
        state.raises += 1
        state.largest_raise = max(state.largest_raise, action)
        state.open_raise = action / (2 * level)
        state.pressure[other] += state.open_raise
        return

    state.lean[seat] -= state.put[seat] == level  # a check
    state.put[seat] = min(level, state.stack[seat])
    state.pressure[other] += state.open_raise
    if _called_all_in(state):
        state.status = SHOWDOWN
    elif state.index > 1:  # Both have acted, and the bets are level.
        if state.street + 1 == game.streets:
            state.status = SHOWDOWN
        else:
            state.street += 1
            state.carried = level
            _open_street(game, state)


@inlined
def payoff(state: Record, best: int) -> int:
    """Return seat 0's winnings from a finished hand. `best` is the seat with the better cards."""
    winner = 1 - state.seat if state.status == FOLDED else best
    if winner == SPLIT:
        return 0
    # Chips that were not called go back.
    return int(min(state.put[0], state.put[1]) * (1 - 2 * winner))


@inlined
def _clear(betting: Record) -> None:
    betting["count"] = 0
    for place in range(MAX_BETTING):
        betting["action"][place] = betting["street"][place] = 0


@inlined
def _note(betting: Record, street: int, action: int) -> None:
    place = np.uint64(betting["count"])
    if place < MAX_BETTING:
        betting["action"][place], betting["street"][place] = action, street
    betting["count"] += 1


@inlined
def _open_street(game: Record, state: Record) -> None:
    state.seat = game.opener[state.street]
    state.index = state.raises = state.largest_raise = 0
    state.open_raise = 0.0


@inlined
def _called_all_in(state: Record) -> bool:
    return bool(min(state.put[0], state.put[1]) == min(state.stack[0], state.stack[1]))


def action_name(seen: Record, action: int) -> str:
    """Return the word for an action: fold, check, call, bet or raise."""
    if action == FOLD:
        return "fold"
    if action == CALL:
        return "call" if seen["to_call"] else "check"
    return "raise" if seen["to_call"] else "bet"
