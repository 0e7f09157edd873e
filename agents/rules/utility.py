"""Biased belief, exponential utility and logit choice.

A second theory of the same traits, to test whether a finding belongs to them or to one formula.
"""

import math

from ..jit import Record, inlined, kernel
from ..view import CALL, FOLD, offer
from .logit import PRECISION, choose_by_logit

EXTRA_TRAITS = {"precision": PRECISION}


@inlined
def worth(x: int, view: Record, log_h: float, bias: float, beta: float) -> float:
    """Return the certainty equivalent, in pots, of calling and raising by x."""
    pot = view.pot + view.to_call
    q = math.exp((view.pressure + x / pot) * log_h)  # h^(pressure + x / P)
    p = q * bias / (q * bias + 1 - q)
    win, loss = (view.pot + x) / pot, (view.to_call + x) / pot
    if abs(beta) < 1e-8:  # Here the limit is closer than the formula can be computed.
        return float(p * win - (1 - p) * loss)
    # ln(p e^(β win) + (1 - p) e^(-β loss)) / β, with e^(-β loss) taken outside.
    return float(math.log(p * math.exp(beta * (win + loss)) + (1 - p)) / beta - loss)


@kernel
def utility(view: Record, traits: Record, actions: Record) -> None:
    log_h, bias = math.log(view.strength), math.exp(4 * traits.confidence)
    if view.to_call > 0:
        offer(actions, FOLD, 0.0)
    offer(actions, CALL, worth(CALL, view, log_h, bias, traits.risk_appetite))
    pot, previous = view.pot + view.to_call, CALL
    for size in (pot // 2, pot, 2 * pot):
        x = min(max(size, view.min_raise), view.max_raise)
        if x != previous:
            offer(actions, x, worth(x, view, log_h, bias, traits.risk_appetite))
            previous = x
    choose_by_logit(actions, traits.precision)
