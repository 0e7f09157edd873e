"""How an offspring differs from its parent."""

from collections.abc import Sequence

import numpy as np

from ...agents.player import Player, Traits


def offspring(parents: Sequence[Player], mutation: float, rng: np.random.Generator) -> list[Player]:
    """Return copies in which every trait has taken a normal step with sd `mutation`.

    A step past the end of a range is reflected. Clipping would pile players up at the ends.
    """
    if not mutation:
        return list(parents)
    inherited = [
        (value, parent.rule.possible_traits[trait].low, parent.rule.possible_traits[trait].high)
        for parent in parents
        for trait, value in parent.traits.items()
    ]
    values, low, high = np.reshape(inherited, (-1, 3)).T
    width = high - low
    folded = np.abs((values + rng.normal(0, mutation, len(values)) - high) % (2 * width) - width)
    mutated = iter(np.clip(low + folded, low, high).tolist())
    return [
        Player(
            parent.name, parent.rule, Traits(zip(parent.traits, mutated, strict=False)), parent.data
        )
        for parent in parents
    ]
