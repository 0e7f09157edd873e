"""Stake a share r of the pot, drawn from a truncated normal around the believed strength.

The rule of Chakraborty, Sarkar and Saha (2025), doi 10.21203/rs.3.rs-6015303/v1.

With μ = strength + confidence and a ceiling c, r is normal with mean μ and standard deviation
c / 3, truncated to [0, c]. Measured in standard deviations from 0, it has the single parameter
m = 3μ / c, at most 3: t = 3r / c is a unit normal around m, truncated to [0, 3].
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import special

from ..jit import Record, inlined, kernel
from ..jit.normal import log_ndtr, ndtri, ndtri_exp
from ..rule import Rule, Traits
from ..view import CALL, FOLD, offer

NO_CEILING = 1e-12
# Below this m the tail is worked in logarithms, before plain probabilities can underflow.
FAR_TAIL = -20.0
# Below this m the tail is exponential to 1e-9, while its logarithm has run out of digits.
EXPONENTIAL_TAIL = -3e4
BEYOND_THREE = 0.5 * math.erfc(3 / math.sqrt(2))


LOWEST_M, ROWS_PER_M, COLUMNS = -2, 16, 256
GRID_STEP = 3 / 60_000


def _quantile_grid() -> NDArray[np.uint16]:
    """Return the quantile by `[m, draw]`, in whole steps of `GRID_STEP`.

    It rises with both, so two corners bound it throughout a cell. Where the bounds lead to the
    same action, that is the action, exactly. Only the other few draws need the quantile itself.
    """
    m = np.minimum(LOWEST_M + np.arange((3 - LOWEST_M) * ROWS_PER_M + 2) / ROWS_PER_M, 3)[:, None]
    draw = np.linspace(0, 1, COLUMNS + 1)
    t = m - special.ndtri((1 - draw) * special.ndtr(m) + draw * special.ndtr(m - 3))
    return np.asarray(np.rint(np.clip(t, 0, 3) / GRID_STEP), np.uint16)


GRID = _quantile_grid()


@inlined
def mean_and_ceiling(view: Record, traits: Record) -> tuple[float, float]:
    mean = view.strength + traits.confidence
    base = view.strength if math.isnan(view.potential) else view.potential
    return mean, max(mean, base + traits.risk_appetite)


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


@inlined
def action_for(stake: float, view: Record) -> int:
    """Return what a player does who is willing to put in `stake` = r * pot chips."""
    chips = int(stake + 0.5) - view.to_call
    chips -= chips & 1 if view.unit == 2 else chips % view.unit  # Spares play a slow division.
    # Products in place of branches, which a processor cannot predict here. CALL is 0.
    raised = min(chips, view.max_raise) * (chips >= view.min_raise)
    return int(raised + FOLD * (stake < view.to_call))


@kernel
def truncnorm(view: Record, traits: Record, actions: Record) -> None:
    mean, ceiling = mean_and_ceiling(view, traits)
    if ceiling <= NO_CEILING:
        offer(actions, action_for(0.0, view), 1.0)
        return
    m = 3 * (mean / ceiling)
    per_chip = 3 / (ceiling * view.pot)
    # Walk up the stakes at which the action changes, giving each action the mass between two.
    action, remaining = CALL, 1.0
    if view.to_call > 0:
        remaining = chance_above(view.to_call * per_chip, m)
        offer(actions, FOLD, 1 - remaining)
    chips = -(-view.min_raise // view.unit) * view.unit
    while action < view.max_raise and remaining > 0:
        stake = view.to_call + chips - 0.5
        above = min(chance_above(stake * per_chip, m), remaining)
        offer(actions, action, remaining - above)
        action, remaining = action_for(stake, view), above
        chips += view.unit
    offer(actions, action, remaining)


@kernel
def sample(view: Record, traits: Record, draw: float) -> int:
    mean, ceiling = mean_and_ceiling(view, traits)
    if ceiling <= NO_CEILING:
        return action_for(0.0, view)
    m, chips_per_t = 3 * (mean / ceiling), ceiling * view.pot * (1 / 3)
    if m >= LOWEST_M:
        row, column = int((m - LOWEST_M) * ROWS_PER_M) & 0xFF, int(draw * COLUMNS) & (COLUMNS - 1)
        # A step to each side allows for the grid's rounding.
        low, high = max(GRID[row, column] - 1, 0), GRID[row + 1, column + 1] + 1
        action = action_for(low * (GRID_STEP * chips_per_t), view)
        if action == action_for(high * (GRID_STEP * chips_per_t), view):
            return action
    return action_for(chips_per_t * quantile(draw, m), view)


def canonical(traits: Traits) -> Traits:
    """Below confidence - 1, risk appetite cannot lift the ceiling at any potential."""
    return {**traits, "risk_appetite": max(traits["risk_appetite"], traits["confidence"] - 1)}


RULE = Rule(truncnorm, sampler=sample, canonical=canonical)
