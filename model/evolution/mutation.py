"""How an offspring differs from its parent."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.player import Player, Traits


def offspring(
    parents: Sequence[Player], mutation: Callable[[str], float], rng: np.random.Generator
) -> list[Player]:
    """Return copies in which every trait has taken a normal step with sd `mutation(trait)`."""
    mutation = functools.cache(mutation)
    inherited = [
        (
            value,
            mutation(trait),
            (declared := parent.rule.possible_traits[trait]).low,
            declared.high,
        )
        for parent in parents
        for trait, value in parent.traits.items()
    ]
    values, sd, low, high = np.reshape(inherited, (-1, 4)).T
    if not sd.any():
        return list(parents)
    stepped = reflected(values + rng.normal(0, sd), low, high)
    mutated = iter(np.where(sd > 0, stepped, values).tolist())
    return [
        Player(p.name, p.rule, Traits(zip(p.traits, mutated, strict=False)), p.data, p.type)
        for p in parents
    ]


def reflected(values: NDArray[np.float64], low: Any, high: Any) -> NDArray[np.float64]:
    """Return values folded back into a range. Clipping would pile players up at its ends."""
    width = high - low
    return np.asarray(np.clip(low + np.abs((values - high) % (2 * width) - width), low, high))
