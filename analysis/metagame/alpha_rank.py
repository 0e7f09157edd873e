"""Alpha-rank (Omidshafiei and others, 2019).

With rare mutations a population is nearly always of one kind, and moves to another with that
one's chance of taking over. A player's alpha-rank is the long-run share of time spent on it.
"""

import numpy as np

from ...model.measures import Array
from .invasion import Selection

#: Smaller chances and shares count as this, which keeps every state within reach.
LEAST = 1e-100


def alpha_ranks(payoffs: Array, selection: Selection) -> Array:
    """Return the stationary shares, where `payoffs[i, j]` is what i wins from j.

    This is the elimination of Grassmann, Taksar and Heyman. It never subtracts, so even the
    smallest shares keep their digits, and can be ranked.
    """
    moves = np.maximum(selection.fixation(payoffs.T), LEAST)  # [resident, mutant]
    for last in range(len(moves) - 1, 0, -1):
        moves[:last, last] /= moves[last, :last].sum()
        moves[:last, :last] += np.outer(moves[:last, last], moves[last, :last])
    shares = np.ones(len(moves))
    for state in range(1, len(moves)):
        shares[state] = shares[:state] @ moves[:state, state]
        shares[: state + 1] /= shares[: state + 1].sum()
    return np.maximum(shares, LEAST)
