"""Logit choice, for rules that give each action a worth."""

import math

from ..jit import Record, inlined
from ..traits import Trait

PRECISION = Trait(default=10.0, low=0.0, high=100.0)


@inlined
def choose_by_logit(actions: Record, precision: float) -> None:
    """Turn the worth offered with each action into a chance proportional to e^(precision · it)."""
    best, total = -math.inf, 0.0
    for index in range(actions.count):
        best = max(best, actions.probability[index])
    for index in range(actions.count):
        weight = math.exp(precision * (actions.probability[index] - best))
        actions.probability[index] = weight
        total += weight
    for index in range(actions.count):
        actions.probability[index] *= 1 / total
