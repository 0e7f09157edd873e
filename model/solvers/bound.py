"""A lower bound on a hold'em player's exploitability: what its exploiter wins in real play."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Record, copy_record, kernel
from ...agents.player import Player, no_exact_value
from ..defaults import BOUND_BLOCKS
from ..engine.deals import best_seat, see, shuffle, tables_for
from ..engine.decisions import FAULT, NO_FAULT, decide, new_actions, new_view
from ..engine.lineup import Lineup
from ..engine.matches import new_deal, new_state
from ..engine.rng import Stream, decision_draws, generator
from ..games.betting import MAX_STREETS, PLAYING, apply, payoff, start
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
    state, deal, seen, actions = new_state(), new_deal(), new_view(), new_actions()
    for number in range(BLOCKS * DEALS_A_BLOCK):
        shuffle(game, deal, keys, 0, number)
        for swapped in range(2):
            start(game, state)
            while state.status == PLAYING:
                see(game, tables, deal, state, seen)
                draws = decision_draws(deal.key, state.street, state.index)
                action = decide(game, players[state.seat ^ swapped], seen, draws, actions)
                if action == FAULT:
                    copy_record(fault, seen)
                    return int(state.seat ^ swapped)
                apply(game, state, action)
            chips = payoff(state, best_seat(game, deal, state)) * (1 - 2 * swapped)
            won[state.street, number % BLOCKS] += chips / game.big_blind
    return NO_FAULT
