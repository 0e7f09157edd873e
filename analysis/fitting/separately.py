"""Each person's traits by maximum likelihood, from that person's decisions alone."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.measures import MIN_UNITS, Array, with_ends
from .caveats import MIN_DEALS, MIN_DECISIONS
from .fitted import Fitted, People, criteria
from .held_out import folds_of, held_out_losses
from .likelihood import Likelihood, Sample
from .profile import estimate_with_intervals, widening_for
from .search import confounded, effective, maximise, plainest, starting_points
from .theory import Theory


def independent_units(decisions: pd.DataFrame) -> tuple[str, NDArray[np.int64]]:
    """Return the independent unit, and each decision's. It is the deal only for one person."""
    if decisions["name"].nunique() == 1:
        return "deal", pd.factorize(decisions["deal"])[0]
    units, distinct = pd.factorize(decisions["unit"])
    return "participant" if len(distinct) == decisions["name"].nunique() else "cluster", units


def is_enough(decisions: pd.DataFrame) -> bool:
    """Whether one person can be fitted from these alone."""
    return len(decisions) >= MIN_DECISIONS and decisions["deal"].nunique() >= MIN_DEALS


def _by_profile(sample: Sample, own: pd.DataFrame) -> Array:
    (unit, units), widening = independent_units(own), sample.likelihood.theory.widening
    if unit != "deal":
        if units.max() + 1 < MIN_UNITS:
            return np.outer([1, np.nan, np.nan], plainest(sample))
        widening *= widening_for(units.max() + 1)
    return estimate_with_intervals(sample, units, widening)


def fit_separately(
    theory: Theory,
    people: People,
    advance: Callable[[float], None],
    intervals: Callable[[Sample, pd.DataFrame], Array] = _by_profile,
) -> Fitted:
    """`advance` is told how many more decisions have been dealt with.

    `intervals` gives `[(estimate, low, high), parameter]`, from a sample that has been maximised.
    """
    fitted = Fitted(theory)
    for name, places in people.items():
        own = theory.rows.iloc[places]
        kept = effective(theory, name, own)
        sample = Sample(likelihood := Likelihood(kept, name, own))
        maximise(sample, starting_points(kept, name, own))
        fitted.confounded[name] = confounded(likelihood)
        advance(0.4 * len(own))
        point = (found := intervals(sample, own))[0]
        advance(0.5 * len(own))
        row = fitted.estimates[name] = criteria(sample(point), len(point), len(own))
        for trait, values in zip(kept.parameters, likelihood.reported(found).T, strict=True):
            if trait in theory.cut_short and values[2] == theory.traits[trait].high:
                values[2] = theory.cut_short[trait]
            row |= with_ends(trait, *values)
        fitted.losses[places] = held_out_losses(likelihood, point, folds_of(own))
        fitted.chances[places] = likelihood.chances(point).reshape(-1, 3)[likelihood.cells // 3]
        advance(0.1 * len(own))
    return fitted
