"""e^x and ln x from small tables, several times faster than the library's, and within `ERROR`."""

import math

import numpy as np

from ..jit import inlined
from ..jit.bits import bits_of_float, float_of_bits

#: Relative for e^x, and absolute for ln x.
ERROR = 1e-8
STEPS = 256  # between powers of 2
FRACTION_BITS, EXPONENT_BIAS = 52, 1023  # of a float

_POWERS = 2 ** (np.arange(STEPS) / STEPS)
_MIDDLES = 1 + (np.arange(STEPS) + 0.5) / STEPS
_LOGS, _INVERSES = np.log(_MIDDLES), 1 / _MIDDLES
_LN_2 = math.log(2)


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
