"""Imitation by the Fermi rule."""

import numpy as np
from scipy.special import expit

from .generation import Generation, Replacement


def imitation(generation: Generation, rng: np.random.Generator) -> Replacement:
    """All at once, each agent copies one contact with chance 1 / (1 + e^(-selection * gap)).

    The gap is the contact's profit per hand in this round less its own. It keeps its bankroll.
    """
    agents = np.arange(generation.size)
    models = generation.contacts(agents, rng)
    chance = expit(generation.selection * (generation.profit[models] - generation.profit))
    copies = (rng.random(generation.size) < chance) & (models != agents)
    return Replacement(agents[copies], models[copies], fresh_bankroll=False)
