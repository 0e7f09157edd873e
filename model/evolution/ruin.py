"""Selection by bankruptcy."""

import numpy as np

from .society import Society, Succession


def ruin(society: Society, rng: np.random.Generator) -> Succession:
    """An agent whose bankroll is 0 or less is replaced by the offspring of a random survivor.

    On a network that is a surviving neighbour, if there is one. `selection` plays no part.
    """
    solvent = society.bankroll > 0
    ruined = np.flatnonzero(~solvent)
    parents = rng.choice(np.flatnonzero(solvent), len(ruined))
    if (graph := society.neighbours) is not None:
        for place, agent in enumerate(ruined):
            near = graph.indices[graph.indptr[agent] : graph.indptr[agent + 1]]
            if solvent[near].any():
                parents[place] = rng.choice(near[solvent[near]])
    return Succession(ruined, parents, fresh_bankroll=True)
