"""The Moran birth-death process."""

import numpy as np
from scipy.special import softmax

from .generation import Generation, Replacement


def moran(generation: Generation, rng: np.random.Generator) -> Replacement:
    """One birth a round, to a parent drawn in proportion to e^(selection * profit per hand).

    The offspring replaces one of the parent's contacts. The exponential keeps fitness positive
    in a zero-sum game.
    """
    parent = rng.choice(generation.size, 1, p=softmax(generation.selection * generation.profit))
    replaced = generation.contacts(parent, rng)
    return Replacement(
        replaced[replaced != parent], parent[replaced != parent], fresh_bankroll=True
    )
