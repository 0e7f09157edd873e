"""Biased belief, exponential utility and logit choice.

A second theory of the same traits, to test whether a finding belongs to them or to one formula.
"""

import math

from ..jit import Record, inlined, kernel
from ..rule import Rule
from ..traits import Trait
from ..view import CALL, FOLD, offer


@inlined
def value_of(chips: int, view: Record, traits: Record, log_strength: float, bias: float) -> float:
    """Return the certainty equivalent, in pots, of calling and raising by `chips`."""
    pot = view.pot + view.to_call
    q = math.exp((view.pressure + chips / pot) * log_strength)
    p = q * bias / (q * bias + 1 - q)
    win, loss = (view.pot + chips) / pot, (view.to_call + chips) / pot
    appetite = traits.risk_appetite
    if abs(appetite) < 1e-8:  # Here the limit is closer than the formula can be computed.
        return float(p * win - (1 - p) * loss)
    # ln(p e^(β win) + (1 - p) e^(-β loss)) / β, with e^(-β loss) taken outside.
    return float(math.log(p * math.exp(appetite * (win + loss)) + (1 - p)) / appetite - loss)


@kernel
def utility(view: Record, traits: Record, actions: Record) -> None:
    log_strength = math.log(view.strength)
    bias = math.exp(4 * traits.confidence)
    # Each offer holds its value until all are known.
    if view.to_call > 0:
        offer(actions, FOLD, 0.0)
    offer(actions, CALL, value_of(CALL, view, traits, log_strength, bias))
    pot, previous = view.pot + view.to_call, CALL
    for size in (pot // 2, pot, 2 * pot):
        chips = min(max(size, view.min_raise), view.max_raise)
        if chips != previous:
            offer(actions, chips, value_of(chips, view, traits, log_strength, bias))
            previous = chips

    best, total = -math.inf, 0.0
    for index in range(actions.count):
        best = max(best, actions.probability[index])
    for index in range(actions.count):
        weight = math.exp(traits.precision * (actions.probability[index] - best))
        actions.probability[index] = weight
        total += weight
    for index in range(actions.count):
        actions.probability[index] *= 1 / total


RULE = Rule(utility, {"precision": Trait(default=10.0, low=0.0, high=100.0)})
