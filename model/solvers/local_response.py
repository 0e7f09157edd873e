"""Local best response, after Lisý and Bowling (2017), arXiv:1612.07547.

At each decision it takes the action that would win most against the player's range, if the player
could only fold or call, and the hand were then checked down.
"""

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, copy_record, inlined, kernel
from ...agents.view import CALL, FOLD
from ..engine.choice import NO_FAULT, new_view
from ..engine.deals import see
from ..engine.hand import act, decisions_at, play_hand
from ..games.betting import PLAYING, SHOWDOWN, apply, legal, new_state, payoff, start, view
from .ranges import equity, fill_likelihoods, move_to, observe, open_range

#: The raises that it tries, in pots. The game turns the first and last into its least and most.
SIZES = np.array([0.0, *np.geomspace(0.1, 10, 18), 1e6])


@kernel
def take_over(
    game: Record,
    tables: Record,
    hand: Record,
    seated: tuple[Record, Record],
    place: int,
    held: Record,
    weight: float,
    won: NDArray[np.float64],
) -> None:
    """Go back to the decision at `place` in a hand's log, and play on as the seat that made it.

    Add `weight` times the chips that it wins to `won[street]`, for the hand's last street. Two
    kinds of luck are taken out, each of which has a mean of 0 on every street: which holding of its
    range the player really has, and whether the player folds to a raise.
    """
    state, log, seen = hand.state, decisions_at(hand.log, hand.capacity), new_view()
    seat = log[place].seen.seat
    player = seated[0] if seat else seated[1]
    start(game, state)
    open_range(held, hand.deal, seat, log[place].seen.street)
    for earlier in range(place):
        if state.seat != seat:
            observe(game, tables, player, held, log[earlier])
        apply(game, state, log[earlier].action)

    while state.status == PLAYING and not held.failed:
        move_to(game, tables, held, state.street)
        see(game, tables, hand.deal, state, seen)
        action, value, if_folds, if_stays = best_action(game, player, held, state, seen)
        act(game, hand, seen, seen.strength, action)
        hand.logged = 0
        if play_hand(game, tables, hand, seated, seat, held.fault) != NO_FAULT:
            held.failed = True
        elif action > CALL:
            luck = (if_folds if log[0].action == FOLD else if_stays) - value
            won[seen.street] -= weight * luck
        for answer in range(hand.logged):
            observe(game, tables, player, held, log[answer])

    wins = equity(held) if state.status == SHOWDOWN else 0.0 if state.seat == seat else 1.0
    won[state.street] += weight * _stake(state) * (2 * wins - 1)


@kernel
def best_action(
    game: Record, player: Record, held: Record, state: Record, seen: Record
) -> tuple[int, float, float, float]:
    """Return an action and its value in chips, and a raise's values if it is folded to or not."""
    kinds, raised, faced = held.kinds, new_state(), new_view()
    best, most = CALL, _stake_after(game, state, CALL) * (2 * equity(held) - 1)
    if seen.to_call > 0 and -_stake_after(game, state, FOLD) > most:
        best, most = FOLD, -_stake_after(game, state, FOLD)
    previous, if_folds, if_stays = CALL, 0.0, 0.0
    for size in SIZES:
        action = legal(game, seen, max(int(size * (seen.pot + seen.to_call) + 0.5), 1))
        if action == previous:
            continue
        previous = action
        copy_record(raised, state)
        apply(game, raised, action)
        view(game, raised, faced)
        fill_likelihoods(game, player, held, faced, FOLD)
        stays = lead = 0.0
        for kind in range(kinds.number):
            staying = kinds.weight[kind] * (1 - kinds.chance[kind])
            stays, lead = stays + staying, lead + staying * (2 * kinds.equity[kind] - 1)
        pot, called = _stake_after(game, raised, FOLD), _stake_after(game, raised, CALL) * lead
        value = (1 - stays) * pot + called
        if value > most:
            best, most = action, value
            if_folds, if_stays = pot, called / stays if stays else 0.0
    return best, most, if_folds, if_stays


@inlined
def _stake(state: Record) -> float:
    """Return what the loser would lose if the hand ended here."""
    return float(abs(payoff(state, 0)))


@kernel
def _stake_after(game: Record, state: Record, action: int) -> float:
    after = new_state()
    copy_record(after, state)
    apply(game, after, action)
    return _stake(after)
