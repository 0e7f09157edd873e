"""One pooled player for each treatment, and the differences between them.

Variances are by balanced half-samples of the independent units (McCarthy, 1969). Each half is
fitted again, so they allow for kinks, bounds and rival hills, and for a rule that is wrong.
"""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import hadamard

from ...model.measures import MIN_UNITS, Array, Z, with_interval
from .fitted import Fitted, People, Spread
from .likelihood import Sample
from .search import CLIMBED, TIE, climb, plainest, scattered
from .separately import fit_separately
from .theory import Theory

#: With more units than this, some share a place in the design, and are left out together.
MOST_PLACES, STRIDE = 63, 11
#: In log likelihood: a point that fits the whole so much worse is no start for a half.
HOPELESS = 40


def fit_treatments(
    theory: Theory, people: People, advance: Callable[[float], None], units: int
) -> Fitted:
    """`people` holds the treatments. `units` counts the independent units of all of them."""
    size = max(1 << min(units, MOST_PLACES).bit_length(), 16)
    # Neighbouring columns of this matrix are alike, so a treatment's units take every eleventh.
    design = hadamard(size)[:, 1 + STRIDE * np.arange(size - 1) % (size - 1)] > 0
    spreads = {}

    def intervals(sample: Sample, own: pd.DataFrame) -> Array:
        space = sample.likelihood
        point, spread = _half_samples(sample, own["unit"].to_numpy(), design)
        error = np.sqrt(spread.variance + space.blur(point) ** 2 / Z**2)
        ends = with_interval("", point, np.sqrt(spread.variance), 1 + spread.freedom)
        found = np.array([point, ends["_low"][0], ends["_high"][1]])
        if "precision" in spread.parameters:  # Its errors are even on the scale of log(1 + λ).
            at = spread.parameters.index("precision")
            centre = np.log1p(point[at])
            halves = np.log1p((point[at] + spread.deviations[:, at]).clip(0))
            variance = ((halves - centre) ** 2).mean() + spread.unseen[:, at] / (1 + point[at]) ** 2
            logs = with_interval("", centre, np.sqrt(variance), 1 + spread.freedom)
            found[1:, at] = np.expm1([logs["_low"][0], logs["_high"][1]])
        # Halves that stop where the search does would understate the error of a contrast.
        cut_short = np.isin(spread.parameters, [*theory.cut_short]) & (found[2] >= space.high)
        error[:, cut_short] = math.nan
        spreads[space.name] = spread._replace(unseen=spread.unseen + error**2 - spread.variance)
        return found.clip(space.low, space.high)

    fitted = fit_separately(theory, people, advance, intervals)
    fitted.spreads = spreads
    return fitted


def _half_samples(sample: Sample, units: Array, design: Any) -> tuple[Array, Spread]:
    """Return the estimate, and how the halves' estimates differ from it."""
    space, names = sample.likelihood, [*sample.likelihood.theory.parameters]
    for start in sorted(scattered(space), key=sample, reverse=True)[:CLIMBED]:
        climb(sample, start, tolerance=TIE)
    point, top = plainest(sample), sample.best[0]
    if len({*units}) < MIN_UNITS:
        unknown = np.full((len(design), len(point)), math.nan)
        return point, Spread(names, unknown, unknown[:2], 1, {*units})
    places = units % design.shape[1]
    starts = np.array([tried for value, tried in sample.tried if value > top - HOPELESS])
    logs = (np.log(space.chances(start)[space.cells]) for start in starts)
    by_place = np.array([np.bincount(places, each, design.shape[1]) for each in logs])
    halves = np.array([point] * len(design))
    weights = np.bincount(places, minlength=design.shape[1]) / len(places)
    shares = design @ weights  # A half is seldom exactly half, and a smaller one strays further.
    for index in np.flatnonzero((shares > 0) & ~design[:, weights > 0].all(axis=1)):
        start = starts[np.argmax(by_place @ design[index])]
        halves[index] = climb(Sample(space, design[index, places]), start, tolerance=TIE)[1]
    count = 1 / (weights**2).sum()  # Units of unequal size count as fewer (Kish, 1965).
    deviations = (halves - point) * 2 * shares[:, None] * math.sqrt(count / max(count - 1, 1))
    # On a flat ridge no half moves, so each side is at least as wide as the likelihood allows.
    near = np.array([tried for value, tried in sample.tried if value > top - Z**2 / 2])
    least = np.array([point - near.min(axis=0), near.max(axis=0) - point]).clip(0) / Z
    unseen = np.maximum(least**2 - (deviations**2).mean(axis=0), 0)
    return point, Spread(names, deviations, unseen, max(count - 1, 1), {*units})


def contrasts(fits: Sequence[Fitted]) -> pd.DataFrame:
    """Return, for each rule, trait and two treatments, the later one's value less the other's."""
    rows: list[dict[str, Any]] = []
    for rule in dict.fromkeys(fitted.theory.name for fitted in fits):
        own = [fitted for fitted in fits if fitted.theory.name == rule]
        found = {n: (f.estimates[n], spread) for f in own for n, spread in f.spreads.items()}
        for trait in own[0].theory.traits:
            rows += ({"rule": rule, "trait": trait} | row for row in _of_trait(found, trait))
    return pd.DataFrame(rows)


def _of_trait(
    found: dict[str, tuple[dict[str, float], Spread]], trait: str
) -> Iterator[dict[str, Any]]:
    fitted = [name for name in in_order(found) if trait in found[name][1].parameters]
    for versus, group in itertools.combinations(fitted, 2):
        (first, a), (second, b) = found[group], found[versus]
        i, j = a.parameters.index(trait), b.parameters.index(trait)
        paired = ((a.deviations[:, i] - b.deviations[:, j]) ** 2).mean()
        if a.units.isdisjoint(b.units):  # Units that only share a place are independent.
            paired = (a.deviations[:, i] ** 2 + b.deviations[:, j] ** 2).mean()
        # Welch and Satterthwaite's degrees of freedom, but no more than the units allow.
        own, other, units = a.variance[:, i].mean(), b.variance[:, j].mean(), len(a.units | b.units)
        welch = (own + other) ** 2 / (own**2 / a.freedom + other**2 / b.freedom + 1e-300)
        freedom = np.nan_to_num(min(welch, units - 1, MOST_PLACES - 1))
        errors = np.sqrt(paired + a.unseen[:, i] + b.unseen[::-1, j])
        low, columns, high = (
            with_interval("difference", first[trait] - second[trait], error, 1 + freedom)
            for error in (errors[0], errors.mean(), errors[1])
        )
        columns |= {
            "difference_low": low["difference_low"],
            "difference_high": high["difference_high"],
        }
        yield {"group": group, "versus": versus, **{c: float(v) for c, v in columns.items()}} | {
            "n_units": units
        }


def in_order(names: Any) -> list[str]:
    """Return treatments' names sorted, and as numbers if they all are."""
    numbers = pd.to_numeric(pd.Series([*names], dtype=object), errors="coerce")
    return sorted(names, key=str if numbers.isna().any() else float)
