"""The action that `utility` takes for a draw, found quickly. Tests hold it to that rule.

The chances are worked out roughly, along with a bound on their error. Where the draw is further
than that from every boundary between two actions, the action is exact. Otherwise it is `UNSURE`,
as it always is for a player with one of the optional biases.
"""

import math

import numpy as np

from ..jit import Record, inlined, kernel, local_record
from ..jit.intrinsics import bits_of_float, float_of_bits
from ..prospects import NEUTRAL
from ..view import CALL, FOLD, UNSURE
from .utility import raise_sizes

#: Relative for e^x, and absolute for ln x.
ERROR = 1e-8
STEPS = 256  # between powers of 2
FRACTION_BITS, EXPONENT_BIAS = 52, 1023  # of a float

_POWERS = 2 ** (np.arange(STEPS) / STEPS)
_MIDDLES = 1 + (np.arange(STEPS) + 0.5) / STEPS
_LOGS, _INVERSES = np.log(_MIDDLES), 1 / _MIDDLES
_LN_2 = math.log(2)
OPTIONS = 5  # a fold, a call and three raises
_new_options = local_record(np.dtype([("action", "i8", OPTIONS), ("sum", "f8", OPTIONS)]))


@inlined
def quick_exp(x: float) -> float:
    """Beyond ±700, it returns the value there."""
    x = min(max(x, -700.0), 700.0)
    # The bias keeps this positive, so that it rounds to the nearest step.
    step = int(x * (STEPS / _LN_2) + (EXPONENT_BIAS * STEPS + 0.5))
    rest = x - (step - EXPONENT_BIAS * STEPS) * (_LN_2 / STEPS)
    power = float_of_bits(step >> 8 << FRACTION_BITS) * _POWERS[step & (STEPS - 1)]
    return float(power * (1 + rest * (1 + 0.5 * rest)))


@inlined
def quick_log(x: float) -> float:
    """For x from 1e-300."""
    bits = bits_of_float(x)
    fraction, step = bits & (2**FRACTION_BITS - 1), bits >> (FRACTION_BITS - 8) & (STEPS - 1)
    rest = float_of_bits(fraction | EXPONENT_BIAS << FRACTION_BITS) * _INVERSES[step] - 1
    whole = ((bits >> FRACTION_BITS) - EXPONENT_BIAS) * _LN_2
    return float(whole + _LOGS[step] + rest * (1 - 0.5 * rest))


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
    plain = traits.cursedness == 0 and traits.loss_aversion == traits.probability_weighting == 1
    if not (plain and view.strength > 0):
        return UNSURE
    log_h, bias = quick_log(view.strength), quick_exp(4 * traits.confidence)
    options, doubt = _new_options(), 0.0
    options.action[0], options.sum[0] = FOLD, view.to_call > 0  # A fold is worth 0.
    count, previous = 1, FOLD
    half, pot, double = raise_sizes(view)
    for x in (CALL, half, pot, double):  # Python 3.14 would unpack a * into a list.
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
