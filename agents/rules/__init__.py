"""The built-in decision rules. A new one is a file here and a line below."""

import numpy as np

from ..memory import Memory
from ..rule import Rule
from . import (
    equilibrium,
    fixed,
    learner,
    table,
    truncnorm,
    truncnorm_sampler,
    utility,
    utility_sampler,
)
from .value_table import VALUES

RULES = {
    "truncnorm": Rule(
        truncnorm.truncnorm,
        sampler=truncnorm_sampler.sample,
        canonical=truncnorm.canonical,
        many_sizes=True,
    ),
    "utility": Rule(utility.utility, utility.EXTRA_TRAITS, sampler=utility_sampler.sample),
    "learner": Rule(
        learner.learner,
        learner.EXTRA_TRAITS,
        memory=Memory(np.zeros(1, VALUES), learner.learn),
    ),
    "equilibrium": Rule(equilibrium.equilibrium, equilibrium.EXTRA_TRAITS, with_data=True),
}

#: The rules of the named players that ignore their cards.
FIXED = {
    play.__name__: Rule(play, has_traits=False)
    for play in (fixed.caller, fixed.raiser, fixed.folder, fixed.random)
} | {"tit-for-tat": Rule(fixed.tit_for_tat, name="tit-for-tat", has_traits=False)}
TABLE = Rule(table.table, has_traits=False, with_data=True)
NASH = Rule(table.table, name="nash", has_traits=False, with_data=True)
#: Follows the hold'em strategy that the player carries, with no bias.
SOLVER = Rule(
    equilibrium.equilibrium,
    equilibrium.EXTRA_TRAITS,
    name="solver",
    has_traits=False,
    with_data=True,
)
