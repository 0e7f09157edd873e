"""The rules that turn a measurement into a verdict. They are the same for every source."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from ...model.measures import CONFIDENCE_LEVEL, Array
from ...model.solvers.values import TIE
from ..inference.estimates import Estimates

SUPPORTED, NOT_SUPPORTED, UNDECIDED = "supported", "not supported", "undecided"
EQUALS, ABOVE = "equals", "above"
#: How near a simulated value must be shown to lie to the claimed one, in antes or as a chance.
TOLERANCE = 0.02
EQUALITY_NOTE = (
    "A value without an interval is exact. A simulated one supports an equality if its whole "
    f"interval is within {TOLERANCE} of the claim."
)

Row = dict[str, Any]


class Findings(NamedTuple):
    """A source's rows of the table, the numbers behind each of its figures, and its caveats."""

    rows: list[Row]
    plotted: dict[str, pd.DataFrame]
    notes: list[str]


class Measured(NamedTuple):
    value: float
    se: float
    low: float
    high: float
    unit: str
    units: int


def verdict(measured: Measured, relation: str, claimed: float) -> str:
    """Return whether the whole interval agrees with a claim, none of it does, or only a part.

    Sampling cannot prove two numbers equal, and an interval that merely covers the claim would
    reward a small sample. So "equals" is a test of equivalence, within `TOLERANCE`.
    """
    low, high, exact = measured.low - claimed, measured.high - claimed, measured.unit == "exact"
    if relation == ABOVE:
        margin = TIE if exact else 0
        holds, fails = low > margin, high <= margin
    else:
        margin = TIE if exact else TOLERANCE
        holds, fails = -margin <= low and high <= margin, high < -margin or low > margin
    return SUPPORTED if holds else NOT_SUPPORTED if fails else UNDECIDED


def judged(
    claim: str, setting: str, measure: str, relation: str, claimed: float, measured: Measured
) -> Row:
    """Return a row of the table."""
    return {
        "claim": claim,
        "setting": setting,
        "kind": "exact" if measured.unit == "exact" else "simulated",
        "measure": measure,
        "relation": relation,
        "claimed": float(claimed),
        "measured": measured.value,
        "measured_se": measured.se,
        "measured_low": measured.low,
        "measured_high": measured.high,
        "verdict": verdict(measured, relation, claimed),
        "independent_unit": measured.unit,
        "n_units": measured.units,
    }


def known(value: float) -> Measured:
    """Return an exact value."""
    return Measured(value, 0.0, value, value, "exact", 1)


def least(estimates: Estimates) -> Measured:
    """Return the smallest of some estimates. Of a single one, that is its plain interval."""
    errors, margins = _joint(estimates)
    values, at = estimates.values, estimates.values.argmin()
    numbers = values[at], errors[at], (values - margins).min(), (values + margins).min()
    return _measured(numbers, estimates)


def largest_gap(estimates: Estimates, claimed: Array) -> Measured:
    """Return the largest distance between some estimates and the values claimed for them."""
    errors, margins = _joint(estimates)
    gaps = np.abs(estimates.values - claimed)
    at = gaps.argmax()
    numbers = gaps[at], errors[at], max((gaps - margins).max(), 0), (gaps + margins).max()
    return _measured(numbers, estimates)


def _joint(estimates: Estimates) -> tuple[Array, Array]:
    """Return standard errors, and margins that hold for all the estimates at once (Bonferroni).

    Picking the most extreme of several would make a plain interval too narrow.
    """
    errors = estimates.columns("value")["value_se"]
    level = 1 - (1 - CONFIDENCE_LEVEL) / (2 * len(errors))
    return errors, errors * stdtrit(max(estimates.influences.shape[1] - 1, 1), level)


def _measured(numbers: tuple[Any, Any, Any, Any], estimates: Estimates) -> Measured:
    value, se, low, high = (float(number) + 0.0 for number in numbers)
    return Measured(value, se, low, high, estimates.unit, estimates.influences.shape[1])
