"""What a lottery is worth under cumulative prospect theory (Tversky and Kahneman, 1992).

Utility is u(x) = (e^(ax) - 1) / a for a gain and `loss_aversion` · u(x) for a loss. Decision
weights are cumulative, from the best gain down and from the worst loss up, with Prelec's (1998)
w(p) = exp(-(-ln p)^`probability_weighting`).
"""

import math

import numpy as np
from numpy.typing import NDArray

from .jit import Record, inlined
from .traits import Trait

#: Optional traits of the rules that weigh lotteries. At these defaults they change nothing.
BIASES = {
    "cursedness": Trait(0.0, 0.0, 1.0),
    "loss_aversion": Trait(1.0, 0.1, 10.0),
    "probability_weighting": Trait(1.0, 0.3, 3.0),
}
#: Below this |a|, the limit at 0 is closer than the formula can be computed.
NEUTRAL = 1e-8

Numbers = NDArray[np.float64]


@inlined
def sure_amount(amounts: Numbers, chances: Numbers, a: float, traits: Record) -> float:
    """Return the amount whose utility equals the lottery's. `amounts` are ascending."""
    gains, of_gains = _side(amounts, chances, -1, a, traits.probability_weighting)
    losses, of_losses = _side(amounts, chances, 1, a, traits.probability_weighting)
    if gains + traits.loss_aversion * losses >= 0:
        own, other, grown = gains, losses * traits.loss_aversion, of_gains
    else:
        own, other, grown = losses, gains / traits.loss_aversion, of_losses
    if abs(a) < NEUTRAL:
        return float(own + other)
    y = a * (own + other)  # Near -1 it has lost the digits that `grown` keeps.
    return float(math.log1p(y) if y > -0.5 else math.log(grown + a * other)) / a


@inlined
def _side(
    amounts: Numbers, chances: Numbers, step: int, a: float, gamma: float
) -> tuple[float, float]:
    """Return U, the weighted u of the losses (`step` = 1) or of the gains (-1), and 1 + aU."""
    count = len(amounts)
    at, utility, grown = 0 if step > 0 else count - 1, 0.0, 0.0
    reached, before = 0.0, math.inf  # the chance p of all outcomes so far, and -ln w(p)
    while 0 <= at < count and amounts[at] * step < 0:
        weight, x = chances[at], amounts[at]
        at += step
        if weight == 0:
            continue
        if gamma != 1:
            reached += weight
            now = math.log1p(_rest(chances, at, step) / reached) ** gamma
            weight = -math.exp(-now) * math.expm1(now - before) if now < before else 0.0
            before = now
        if abs(a) < NEUTRAL:
            utility += weight * x
        else:
            growth = math.expm1(a * x)
            utility += weight * growth / a
            grown += weight * (1 + growth if growth > -0.5 else math.exp(a * x))
    return utility, grown + (_rest(chances, at, step) if gamma == 1 else -math.expm1(-before))


@inlined
def _rest(chances: Numbers, at: int, step: int) -> float:
    """Return 1 - p as a sum, since Prelec's weight is steep enough there to show any rounding."""
    rest = 0.0
    while 0 <= at < len(chances):
        rest, at = rest + chances[at], at + step
    return rest
