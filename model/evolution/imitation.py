"""Imitation by the Fermi rule."""

import numpy as np
from scipy.special import expit

from .society import Society, Succession


def imitation(society: Society, rng: np.random.Generator) -> Succession:
    """All at once, each agent copies one contact with chance 1 / (1 + e^(-selection * gap)).

    The gap is the contact's profit per hand in this round less its own. It keeps its bankroll.
    """
    agents = np.arange(society.size)
    models = society.contacts(agents, rng)
    chance = expit(society.selection * (society.profit[models] - society.profit))
    copies = (rng.random(society.size) < chance) & (models != agents)
    return Succession(agents[copies], models[copies], fresh_bankroll=False)
