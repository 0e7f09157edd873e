"""How an offspring differs from its parent."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.player import Player
from ...agents.player_array import PlayerArray


def offspring(
    parents: PlayerArray, mutation: Callable[[str], float], rng: np.random.Generator
) -> PlayerArray:
    """Return copies in which every trait has taken a normal step with sd `mutation(trait)`."""
    children, most = parents.rows.copy(), max(len(k.traits) for k in parents.catalogue.kinds)

    def limits(kind: Player) -> NDArray[np.float64]:
        found = np.full((most, 3), np.nan)
        for place, trait in enumerate(kind.traits):
            declared = kind.rule.possible_traits[trait]
            found[place] = mutation(trait), declared.low, declared.high
        return found

    each = parents.by_kind(limits)
    held, traits = ~np.isnan(each[..., 0]), children["traits"][:, :most]
    (sd, low, high), values = each[held].T, traits[held]
    traits[held] = np.where(sd > 0, reflected(values + rng.normal(0, sd), low, high), values)
    return PlayerArray(parents.catalogue, children)


def reflected(values: NDArray[np.float64], low: Any, high: Any) -> NDArray[np.float64]:
    """Return values folded back into a range. Clipping would pile players up at its ends."""
    width = high - low
    return np.asarray(np.clip(low + np.abs((values - high) % (2 * width) - width), low, high))
