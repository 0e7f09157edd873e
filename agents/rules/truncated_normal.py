"""A unit normal around m, truncated to [0, 3], accurate however far below 0 m is."""

import math

from ..jit import inlined, kernel
from ..jit.normal import log_ndtr, ndtri, ndtri_exp

# Below this m the tail is worked in logarithms, before plain probabilities can underflow.
FAR_TAIL = -20.0
# Below this m the tail is exponential to 1e-9, while its logarithm has run out of digits.
EXPONENTIAL_TAIL = -3e4
BEYOND_THREE = 0.5 * math.erfc(3 / math.sqrt(2))


@inlined
def upper_tail(z: float) -> float:
    return 0.5 * math.erfc(z * math.sqrt(0.5))


@kernel
def chance_above(t: float, m: float) -> float:
    """Return the chance that the truncated normal around m exceeds t."""
    if t >= 3:
        return 0.0
    if m < EXPONENTIAL_TAIL:
        return math.exp(t * m)
    if m < FAR_TAIL:  # The mass beyond 3 is under e^-60 of the rest.
        return math.exp(log_ndtr(m - t, 0) - log_ndtr(m, 0))
    beyond = upper_tail(3 - m)
    return (upper_tail(t - m) - beyond) / (upper_tail(-m) - beyond)


@kernel
def quantile(draw: float, m: float) -> float:
    """Return the t below which the truncated normal around m falls with chance `draw`."""
    if m >= 3:  # The usual case, where the ceiling is the mean.
        t = 3 + ndtri(BEYOND_THREE + draw * (0.5 - BEYOND_THREE), 0)
    elif m >= FAR_TAIL:
        t = m - ndtri((1 - draw) * upper_tail(-m) + draw * upper_tail(3 - m), 0)
    elif m >= EXPONENTIAL_TAIL:
        t = m - ndtri_exp(log_ndtr(m, 0) + math.log1p(-draw), 0)
    else:
        t = math.log1p(-draw) / m
    return float(min(max(t, 0.0), 3.0))
