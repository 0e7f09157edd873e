"""The Moran birth-death process."""

import numpy as np
from scipy.special import softmax

from .society import Society, Succession


def moran(society: Society, rng: np.random.Generator) -> Succession:
    """One birth a round, to a parent drawn in proportion to e^(selection * profit per hand).

    The offspring replaces one of the parent's contacts. The exponential keeps fitness positive
    in a zero-sum game.
    """
    parent = rng.choice(society.size, 1, p=softmax(society.selection * society.profit))
    replaced = society.contacts(parent, rng)
    return Succession(replaced[replaced != parent], parent[replaced != parent], fresh_bankroll=True)
