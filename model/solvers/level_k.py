"""Level-k thinking (Stahl and Wilson, 1994; Nagel, 1995).

Level 0 picks evenly among the legal actions, and level k is the response to level k - 1.
"""

import functools
import math

import numpy as np
from numpy.typing import NDArray

from ...agents.prospects import Numbers
from ...agents.view import kind_of
from ..games.game import Game
from .response import TASTES, even_policy, outlook_of, respond
from .tree import tree_of


def level_k(game: Game, tastes: tuple[float, ...], precision: float, depth: float) -> Numbers:
    """Return the log policy by cell. A fractional depth mixes two levels' realisation plans."""
    outlook, record = outlook_of(game), np.array([tastes], TASTES)[0]
    lower = upper = even_policy(game)
    for _ in range(math.ceil(depth)):
        lower, upper = upper, np.empty_like(upper)
        respond(outlook, record, precision, lower, upper)
    if not (share := depth % 1):
        return upper
    # A plan gives each action the chance of the player's own earlier actions, times its own.
    plans = [np.append(policy, 0)[_paths(game)].sum(axis=1) for policy in (lower, upper)]
    mixed = np.logaddexp(math.log1p(-share) + plans[0], math.log(share) + plans[1]).reshape(-1, 3)
    return np.asarray(mixed - np.logaddexp.reduce(mixed, axis=1, keepdims=True)).ravel()


@functools.lru_cache(maxsize=8)
def _paths(game: Game) -> NDArray[np.intp]:
    """Return for each cell itself and the seat's earlier cells, padded with -1."""
    earlier: dict[tuple[int, int], list[int]] = {(0, 0): [], (1, 0): []}  # by seat and sequence
    paths = []
    for index, state in enumerate(tree_of(game).states):
        paths += [[3 * index + kind, *earlier[state.seat, state.parent]] for kind in range(3)]
        for action, made in state.sequences.items():
            earlier[state.seat, made] = paths[3 * index + kind_of(action)]
    longest = max(map(len, paths))
    return np.array([path + [-1] * (longest - len(path)) for path in paths])
