"""Expected results of players in a small game, and the most that can be won from them."""

import hashlib
import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import kernel
from ...agents.player import Player
from ...agents.view import kind_of
from ..engine.lineup import Lineup
from ..engine.totals import add, change_sides, new_totals
from ..games.game import Game
from .tree import Tree, tree_of

#: Exact values closer than this are equal.
TIE = 1e-9
_POLICIES_AT_ONCE = 2_000


def policies_of(lineup: Lineup) -> NDArray[np.float64]:
    """Return each player's policy, from the same definitions that the engine plays."""
    return lineup.chances(tree_of(lineup.game).views)


@kernel
def expect_matches(
    endings: NDArray[Any],
    plans: NDArray[np.float64],
    pairs: NDArray[np.int64],
    hands: float,
    totals: NDArray[Any],
) -> None:
    """Add to `totals[k]` what `pairs[k, 0]` expects from `hands`, half in each seat."""
    seated = new_totals()
    for k in range(len(pairs)):
        for swapped in range(2):
            first, second = plans[pairs[k, swapped], 0], plans[pairs[k, 1 - swapped], 1]
            seated.hands = seated.winnings = seated.squares = seated.wins = 0
            seated.showdown_hands = seated.lean = seated.actions = 0
            seated.opponent_lean = seated.opponent_actions = 0
            for ending in endings:
                add(seated, ending.totals, first[ending.sequence[0]] * second[ending.sequence[1]])
            seated.hands = 1  # It is already, but for rounding.
            if swapped:
                change_sides(seated)
            add(totals[k], seated, hands / 2)


def response_values(tree: Tree, plans: NDArray[np.float64], seat: int) -> NDArray[np.float64]:
    """Return `[player, sequence]`: what `seat` wins from each player by its best play onward."""
    payoffs = -tree.payoffs.T if seat else tree.payoffs
    values = np.asarray(payoffs @ plans[:, 1 - seat, : tree.sizes[1 - seat]].T).T
    for state in reversed(tree.states):
        if state.seat == seat:
            values[:, state.parent] += values[:, list(state.sequences.values())].max(axis=1)
    return values


def exploitability(tree: Tree, policies: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return what a best response wins from each policy per hand, averaged over both pairs."""
    plans = tree.plans(policies)
    mean = (response_values(tree, plans, 0)[:, 0] + response_values(tree, plans, 1)[:, 0]) / 2
    return np.where(mean < TIE, 0.0, mean)


def best_response(tree: Tree, policy: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return a pure policy that wins the most from `policy`. Ties go to the least bold action."""
    plans = tree.plans(policy[None])
    values = [response_values(tree, plans, seat)[0] for seat in range(2)]
    response = np.zeros_like(policy)
    for index, state in enumerate(tree.states):
        worth = {action: values[state.seat][made] for action, made in state.sequences.items()}
        best = min(a for a in worth if worth[a] >= max(worth.values()) - TIE / len(tree.states))
        response[index, kind_of(best)] = 1
    return response


def behaviours(game: Game, players: Sequence[Player]) -> tuple[list[Hashable], list[float]]:
    """Return what is equal for players that play identically, and each one's exploitability."""
    if not game.is_small:
        return [player.behaviour for player in players], [math.nan] * len(players)
    tree = tree_of(game)
    alike: list[Hashable] = []
    exploitable: list[float] = []
    for start in range(0, len(players), _POLICIES_AT_ONCE):
        policies = policies_of(Lineup(game, players[start : start + _POLICIES_AT_ONCE]))
        alike += [hashlib.sha256(plan).digest() for plan in tree.plans(policies).round(12)]
        exploitable += exploitability(tree, policies).tolist()
    for index, player in enumerate(players):
        if player.remembers:  # Its policy was only that of a session's first hand.
            alike[index], exploitable[index] = player.behaviour, math.nan
    return alike, exploitable
