"""The built-in decision rules. A new one is a file here and a line below."""

from collections.abc import Mapping
from typing import Any

from ..mood import MOOD_TRAITS
from ..prospects import BIASES
from ..rule import Rule
from ..traits import Trait
from . import (
    bayesian,
    equilibrium,
    fixed,
    learner,
    theories,
    truncnorm,
    truncnorm_sampler,
    utility,
    utility_sampler,
)


def _theory(name: str, extra: Mapping[str, Trait], *fitted: str) -> Rule:
    """Return a rule whose policy is worked out from its traits, too slowly for a mood to move."""
    options: dict[str, Any] = {"with_data": True, "has_moods": False, "fitted": fitted}
    return Rule(theories.follow, extra, name=name, biases=BIASES, **options)


RULES = {
    "truncnorm": Rule(
        truncnorm.truncnorm,
        sampler=truncnorm_sampler.sample,
        canonical=truncnorm.canonical,
        many_sizes=True,
    ),
    "utility": Rule(
        utility.utility, utility.EXTRA_TRAITS, biases=BIASES, sampler=utility_sampler.sample
    ),
    "learner": Rule(learner.learner, learner.EXTRA_TRAITS, memory=learner.MEMORY, with_data=True),
    "equilibrium": Rule(equilibrium.equilibrium, equilibrium.EXTRA_TRAITS, with_data=True),
    "qre": _theory("qre", theories.OF_QRE, "precision"),
    "level-k": _theory("level-k", theories.OF_LEVEL_K, "precision", "depth"),
}
THEORIES = RULES["qre"], RULES["level-k"]
#: The traits that get a column, or mutate, only where an experiment names them.
OPTIONAL_TRAITS = BIASES | MOOD_TRAITS


def _follower(name: str) -> Rule:
    """Return a rule that follows the policy which its player carries, with no bias."""
    extra = equilibrium.EXTRA_TRAITS
    return Rule(equilibrium.equilibrium, extra, name=name, has_traits=False, with_data=True)


TABLE, NASH, SOLVER = map(_follower, ("table", "nash", "solver"))
BAYESIAN = Rule(
    bayesian.bayesian,
    equilibrium.EXTRA_TRAITS,
    has_traits=False,
    with_data=True,
    memory=bayesian.MEMORY,
)
_IGNORING_CARDS = fixed.caller, fixed.raiser, fixed.folder, fixed.random, fixed.tit_for_tat

#: The rule of each named player but `ideal`, whose rule is the experiment's.
NAMED_RULES = {
    rule.name: rule
    for rule in (
        NASH,
        *(Rule(f, name=f.__name__.replace("_", "-"), has_traits=False) for f in _IGNORING_CARDS),
        RULES["learner"],
        SOLVER,
        BAYESIAN,
    )
}
