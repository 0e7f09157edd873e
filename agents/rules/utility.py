"""Biased belief, the worth of a lottery with two outcomes, and logit choice.

A second theory of the same traits, to test whether a finding belongs to them or to one formula.
"""

import math

import numpy as np

from ..jit import Record, inlined, kernel, local_record
from ..prospects import sure_amount
from ..view import CALL, FOLD, offer
from .logit import PRECISION, choose_by_logit

EXTRA_TRAITS = {"precision": PRECISION}

_new_lottery = local_record(np.dtype([("amounts", "f8", 2), ("chances", "f8", 2)]))


@inlined
def worth(x: int, view: Record, traits: Record, log_h: float, bias: float) -> float:
    """Return the certainty equivalent, in pots, of calling and raising by x. A fold is 0."""
    pot, lottery = view.pot + view.to_call, _new_lottery()
    log_q = (1 + (1 - traits.cursedness) * (view.pressure - 1 + x / pot)) * log_h
    winning, losing = math.exp(log_q) * bias, -math.expm1(log_q)
    lottery.amounts[0], lottery.chances[0] = -(view.to_call + x) / pot, losing / (winning + losing)
    lottery.amounts[1], lottery.chances[1] = (view.pot + x) / pot, winning / (winning + losing)
    return sure_amount(lottery.amounts, lottery.chances, traits.risk_appetite, traits)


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
    offer(actions, CALL, worth(CALL, view, traits, log_h, bias))
    previous = CALL
    for x in raise_sizes(view):
        if x != previous:
            offer(actions, x, worth(x, view, traits, log_h, bias))
            previous = x
    choose_by_logit(actions, traits.precision)
