"""A lower bound on a hold'em player's exploitability: what its exploiter wins in real play."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, kernel
from ...agents.player import Player, no_exact_value
from ..defaults import BOUND_BLOCKS
from ..engine.choice import NO_FAULT
from ..engine.deals import best_seat, shuffle, tables_for
from ..engine.hand import NOBODY, new_hand, play_hand
from ..engine.lineup import Lineup
from ..engine.rng import Stream, generator
from ..games.betting import MAX_STREETS, payoff, start
from ..games.game import Game
from ..measures import Array, estimate
from .exploiter import MENU, exploiter_of

BLOCKS, DEALS_A_BLOCK = BOUND_BLOCKS, 3000
HANDS = 2 * BLOCKS * DEALS_A_BLOCK


def exploited(game: Game, player: Player, seed: int, menu: Array = MENU) -> Array:
    """Return `[street, block]`: what the exploiter wins in hands that end on each street."""
    if player.remembers:
        raise no_exact_value(player, "Use `match` to measure it, for instance against solver")
    lineup, won = (
        Lineup(game, [exploiter_of(game, player, menu), player]),
        np.zeros((MAX_STREETS, BLOCKS)),
    )
    keys = tuple(generator(seed, Stream.EXPLOITER).integers(2**63, size=2).tolist())
    lineup.call(_play, tables_for(game), keys, won)
    return won


def bounds(game: Game, players: Sequence[Player], seed: int, workers: int) -> dict[str, Array]:
    """Return the columns `exploitability_bound` and so on, with a row for each player."""
    distinct = {player.behaviour: player for player in players}
    with ThreadPoolExecutor(workers) as pool:
        found = pool.map(
            lambda player: exploited(game, player, seed).sum(axis=0), distinct.values()
        )
        won = dict(zip(distinct, found, strict=True))
    return per_hand(np.array([won[player.behaviour] for player in players]), "exploitability_bound")


def per_hand(won: Array, name: str) -> dict[str, Array]:
    """Return the columns `name`, `name_se` and so on, for winnings by `[row, block]`."""
    return estimate(
        {"winnings": won, "hands": np.full(won.shape, HANDS / BLOCKS)}, "profit", False, name
    )


@kernel
def _play(
    game: Record,
    players: NDArray[Any],
    tables: Record,
    keys: tuple[int, int],
    won: Array,
    fault: Record,
) -> int:
    hand = new_hand()
    state, hand.capacity, hand.logged = hand.state, 0, 0
    for number in range(BLOCKS * DEALS_A_BLOCK):
        shuffle(game, hand.deal, keys, 0, number)
        for swapped in range(2):
            start(game, state)
            seated = players[swapped], players[1 - swapped]
            seat = play_hand(game, tables, hand, seated, NOBODY, fault)
            if seat != NO_FAULT:
                return seat ^ swapped
            chips = payoff(state, best_seat(game, hand.deal, state)) * (1 - 2 * swapped)
            won[state.street, number % BLOCKS] += chips / game.big_blind
    return NO_FAULT
