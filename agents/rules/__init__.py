"""The built-in decision rules. A new one is a file here and a line below."""

import numpy as np

from ..memory import Memory
from ..rule import Rule
from . import (
    equilibrium,
    fixed,
    learner,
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


def _follower(name: str) -> Rule:
    """Return a rule that follows the policy which its player carries, with no bias."""
    extra = equilibrium.EXTRA_TRAITS
    return Rule(equilibrium.equilibrium, extra, name=name, has_traits=False, with_data=True)


TABLE, NASH, SOLVER = map(_follower, ("table", "nash", "solver"))
_IGNORING_CARDS = fixed.caller, fixed.raiser, fixed.folder, fixed.random, fixed.tit_for_tat

#: The rule of each named player but `ideal`, whose rule is the experiment's.
NAMED_RULES = {
    rule.name: rule
    for rule in (
        NASH,
        *(Rule(f, name=f.__name__.replace("_", "-"), has_traits=False) for f in _IGNORING_CARDS),
        RULES["learner"],
        SOLVER,
    )
}
