"""Biased belief, exponential utility and logit choice.

A second theory of the same traits, to test whether a finding belongs to them or to one formula.
"""

import math

from ..jit import Record, inlined, kernel
from ..view import CALL, FOLD, offer
from .logit import PRECISION, choose_by_logit

EXTRA_TRAITS = {"precision": PRECISION}
#: Below this |β|, the limit at 0 is closer than the formula can be computed.
NEUTRAL = 1e-8


@inlined
def worth(x: int, view: Record, log_h: float, bias: float, beta: float) -> float:
    """Return the certainty equivalent, in pots, of calling and raising by x."""
    pot = view.pot + view.to_call
    q = math.exp((view.pressure + x / pot) * log_h)  # h^(pressure + x / P)
    p = q * bias / (q * bias + 1 - q)
    win, loss = (view.pot + x) / pot, (view.to_call + x) / pot
    if abs(beta) < NEUTRAL:
        return float(p * win - (1 - p) * loss)
    # ln(p e^(β win) + (1 - p) e^(-β loss)) / β, with e^(-β loss) taken outside.
    return float(math.log(p * math.exp(beta * (win + loss)) + (1 - p)) / beta - loss)


@inlined
def raise_sizes(view: Record) -> tuple[int, int, int]:
    """Return half the pot, the pot and twice the pot, each as near as the game allows."""
    pot, least, most = view.pot + view.to_call, view.min_raise, view.max_raise
    return (
        min(max(pot // 2, least), most),
        min(max(pot, least), most),
        min(max(2 * pot, least), most),
    )


@kernel
def utility(view: Record, traits: Record, actions: Record) -> None:
    log_h, bias = math.log(view.strength), math.exp(4 * traits.confidence)
    if view.to_call > 0:
        offer(actions, FOLD, 0.0)
    offer(actions, CALL, worth(CALL, view, log_h, bias, traits.risk_appetite))
    previous = CALL
    for x in raise_sizes(view):
        if x != previous:
            offer(actions, x, worth(x, view, log_h, bias, traits.risk_appetite))
            previous = x
    choose_by_logit(actions, traits.precision)
