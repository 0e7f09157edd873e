"""Neutral drift: how far mutation alone is expected to move a population's mean trait."""

import math

import numpy as np
from scipy.special import ndtri

from ...agents.mood import MOOD_TRAITS
from ...agents.rules import RULES
from ...agents.traits import TRAITS
from ...model.columns import SHARE
from ...model.evolution.mutation import reflected
from ...runs.results import Results
from .facts import CellFacts

_LEVELS = (np.arange(100) + 0.5) / 100  # Each distribution is stood for by these quantiles.


def neutral_drift(results: Results, facts: CellFacts) -> dict[str, float]:
    """Return the change of each mean trait and share that is expected with no selection.

    A survivor then descends from a random founder, by a binomial number of births. Its steps add up
    to one normal step, which the ends of the range reflect. That alone moves the mean.
    """
    from scipy.stats import binom

    if facts.evolution is None or facts.hooks:
        return {}
    drift = {SHARE + name: 0.0 for name in results.manifest.get("types", ())}
    census = results.table("population", facts.cell).query("round == @facts.rounds")
    chance = census["births"].mean() / (facts.players * facts.rounds)
    births = binom.ppf(_LEVELS[2::5], facts.rounds, chance)
    founders = results.table("players", facts.cell).query("born == 0 and not benchmark")
    for trait in results.manifest["traits"]:
        steps = facts.evolution.mutation_of(trait) * np.outer(np.sqrt(births), ndtri(_LEVELS))
        total, owners = 0.0, founders.dropna(subset=trait)
        for rule, values in owners.groupby("rule")[trait] if steps.any() else ():
            known = RULES[rule].possible_traits if rule in RULES else TRAITS | MOOD_TRAITS
            if trait not in known:  # Its range is in a user's code.
                total = math.nan
                break
            starts = np.quantile(values, _LEVELS, method="inverted_cdf")
            ends = reflected(starts[:, None, None] + steps, known[trait].low, known[trait].high)
            total += (ends.mean() - starts.mean()) * len(values) / len(owners)
        drift[trait] = round(total, 9) + 0.0
    return drift
