"""Stake a share r of the pot, drawn from a truncated normal around the believed strength.

The rule of Chakraborty, Sarkar and Saha (2025), doi 10.21203/rs.3.rs-6015303/v1.
"""

import math
from collections.abc import Mapping

from ..jit import Record, inlined, kernel
from ..view import CALL, FOLD, offer
from .truncated_normal import chance_above

NO_CEILING = 1e-12


@inlined
def mean_and_ceiling(view: Record, traits: Record) -> tuple[float, float]:
    """Return μ = h + α and c = max(μ, b + β), where b is the potential if any, and else h."""
    mean = view.strength + traits.confidence
    base = view.strength if math.isnan(view.potential) else view.potential
    return mean, max(mean, base + traits.risk_appetite)


@inlined
def action_for(stake: float, view: Record) -> int:
    """Return what a player does who is willing to put in `stake` = r · pot chips."""
    if stake < view.to_call:
        return FOLD
    x = (math.floor(stake + 0.5) - view.to_call) // view.unit * view.unit
    return int(min(x, view.max_raise)) if x >= view.min_raise else CALL


@kernel
def truncnorm(view: Record, traits: Record, actions: Record) -> None:
    """r is normal with mean μ and standard deviation c / 3, truncated to [0, c]."""
    mean, ceiling = mean_and_ceiling(view, traits)
    if ceiling <= NO_CEILING:
        offer(actions, action_for(0.0, view), 1.0)
        return
    # In standard deviations, the mean is m and the ceiling 3.
    m, per_chip = 3 * (mean / ceiling), 3 / (ceiling * view.pot)
    # Walk up the stakes at which the action changes, giving each action the mass between two.
    action, remaining = CALL, 1.0
    if view.to_call > 0:
        remaining = chance_above(view.to_call * per_chip, m)
        offer(actions, FOLD, 1 - remaining)
    x = math.ceil(view.min_raise / view.unit) * view.unit
    while action < view.max_raise and remaining > 0:
        stake = view.to_call + x - 0.5
        above = min(chance_above(stake * per_chip, m), remaining)
        offer(actions, action, remaining - above)
        action, remaining = action_for(stake, view), above
        x += view.unit
    offer(actions, action, remaining)


def canonical(traits: Mapping[str, float]) -> Mapping[str, float]:
    """Below confidence - 1, risk appetite cannot lift the ceiling at any potential."""
    return {**traits, "risk_appetite": max(traits["risk_appetite"], traits["confidence"] - 1)}
