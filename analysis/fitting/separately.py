"""Each person's traits by maximum likelihood, from that person's decisions alone."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.measures import MIN_UNITS, with_ends
from .caveats import MIN_DEALS, MIN_DECISIONS
from .fitted import Fitted, People, criteria
from .held_out import folds_of, held_out_losses
from .likelihood import Likelihood, Sample
from .profile import estimate_with_intervals, widening_for
from .search import confounded, effective, maximise, starting_points
from .theory import Theory


def independent_units(decisions: pd.DataFrame) -> tuple[str, NDArray[np.int64]]:
    """Return the independent unit, and each decision's: its person, if there are enough."""
    if decisions["name"].nunique() >= MIN_UNITS:
        return "participant", pd.factorize(decisions["name"])[0]
    return "deal", pd.factorize(decisions["deal"])[0]


def is_enough(decisions: pd.DataFrame) -> bool:
    """Whether one person can be fitted from these alone."""
    return len(decisions) >= MIN_DECISIONS and decisions["deal"].nunique() >= MIN_DEALS


def fit_separately(theory: Theory, people: People, advance: Callable[[float], None]) -> Fitted:
    """`advance` is told how many more decisions have been dealt with."""
    fitted = Fitted(theory)
    for name, places in people.items():
        own = theory.rows.iloc[places]
        kept, (unit, units) = effective(theory, name, own), independent_units(own)
        sample = Sample(likelihood := Likelihood(kept, name, own))
        maximise(sample, starting_points(kept, name, own))
        fitted.confounded[name] = confounded(likelihood)
        advance(0.4 * len(own))
        widening = theory.widening * (1 if unit == "deal" else widening_for(units.max() + 1))
        point = (found := estimate_with_intervals(sample, units, widening))[0]
        advance(0.5 * len(own))
        row = fitted.estimates[name] = criteria(sample(point), len(point), len(own))
        for trait, values in zip(kept.parameters, likelihood.reported(found).T, strict=True):
            row |= with_ends(trait, *values)
        fitted.losses[places] = held_out_losses(likelihood, point, folds_of(own))
        fitted.chances[places] = likelihood.chances(point).reshape(-1, 3)[likelihood.cells // 3]
        advance(0.1 * len(own))
    return fitted
