"""Selection by bankruptcy."""

import numpy as np

from .generation import Generation, Replacement


def ruin(generation: Generation, rng: np.random.Generator) -> Replacement:
    """An agent whose bankroll is 0 or less is replaced by the offspring of a random survivor.

    On a network that is a surviving neighbour, if there is one. `selection` plays no part.
    """
    solvent = generation.bankroll > 0
    ruined = np.flatnonzero(~solvent & solvent.any())
    parents = rng.choice(np.flatnonzero(solvent), len(ruined))
    if (graph := generation.neighbours) is not None:
        for place, agent in enumerate(ruined):
            near = graph.indices[graph.indptr[agent] : graph.indptr[agent + 1]]
            if solvent[near].any():
                parents[place] = rng.choice(near[solvent[near]])
    return Replacement(ruined, parents, fresh_bankroll=True)
