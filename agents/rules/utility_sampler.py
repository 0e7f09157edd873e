"""The action that `utility` takes for a draw, found quickly. Tests hold it to that rule.

The chances are worked out roughly, along with a bound on their error. Where the draw is further
than that from every boundary between two actions, the action is exact. Otherwise it is `UNSURE`.
"""

import numpy as np

from ..jit import Record, inlined, kernel, local_record
from ..view import CALL, FOLD, UNSURE
from .quick_math import ERROR, quick_exp, quick_log
from .utility import NEUTRAL, raise_sizes

OPTIONS = 5  # a fold, a call and three raises
_new_options = local_record(np.dtype([("action", "i8", OPTIONS), ("sum", "f8", OPTIONS)]))


@inlined
def rough_worth(
    x: int, view: Record, log_h: float, bias: float, beta: float
) -> tuple[float, float]:
    """Return `worth`, and a bound on its error in units of `ERROR`."""
    per_pot = 1 / (view.pot + view.to_call)
    power, loss = view.pressure + x * per_pot, (view.to_call + x) * per_pot
    spread = 1 + 2 * x * per_pot  # win + loss
    q = quick_exp(power * log_h)
    odds, gain = q * bias, quick_exp(beta * spread)
    whole, weighted = odds + (1 - q), odds * gain + (1 - q)
    # q is out by up to 1 + power. Where 1 - q cancels, that counts for much in these two sums.
    doubt = 4 * (2 + power) / max(min(whole, weighted, 1.0), 1e-100)
    if abs(beta) < NEUTRAL:
        return odds / whole * spread - loss, doubt * spread
    per_beta = 1 / beta
    return quick_log(weighted / whole) * per_beta - loss, (doubt + 1) * abs(per_beta)


@kernel
def sample(view: Record, traits: Record, draw: float) -> int:
    if not view.strength > 0:
        return UNSURE
    log_h, bias = quick_log(view.strength), quick_exp(4 * traits.confidence)
    options, doubt = _new_options(), 0.0
    options.action[0], options.sum[0] = FOLD, view.to_call > 0  # A fold is worth 0.
    count, previous = 1, FOLD
    for x in (CALL, *raise_sizes(view)):
        if x != previous:
            worth, error = rough_worth(x, view, log_h, bias, traits.risk_appetite)
            options.action[count] = previous = x
            options.sum[count] = options.sum[count - 1] + quick_exp(traits.precision * worth)
            doubt += 1 + traits.precision * error
            count += 1
    mark, margin = draw * options.sum[count - 1], 4 * ERROR * doubt * options.sum[count - 1]
    fewest = most = 0
    for index in range(count - 1):
        fewest += options.sum[index] < mark - margin
        most += options.sum[index] <= mark + margin
    return int(options.action[fewest]) if fewest == most else UNSURE
