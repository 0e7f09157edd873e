"""Ranks, and intervals that hold for all of them at once.

A player's interval runs from 1 + the number of players significantly better, to n - the number
significantly worse. Significance is by the largest t statistic over all paired differences, in a
bootstrap of the independent units. It is the wild bootstrap, which gives each unit's residuals a
random sign: drawing units with replacement breaks down for two near-identical players, whose
whole difference may lie in one unit.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ...agents.jit import kernel
from ...model.measures import CONFIDENCE_LEVEL, MIN_UNITS, Array, standard_error

RESAMPLES = 999
#: Fewer units have too few resamples to show the far tail, so Bonferroni's bound is used.
BOOTSTRAP_UNITS = 20
#: Above this many players, simultaneous intervals for each take the place of all pairs.
MAX_PAIRED = 500
# A variance this small beside those it was computed from is rounding: the two series are equal.
ROUNDING = 1e-12


def ranks(values: Array, tie: float = 0.0) -> Array:
    """Return 1 + the number of values that are larger by more than `tie`; NaN for NaN."""
    known = np.sort(values[~np.isnan(values)])
    larger = len(known) - np.searchsorted(known, values + tie, side="right")
    return np.where(np.isnan(values), np.nan, 1 + larger)


def rank_intervals(
    values: Array, influences: Array, units: NDArray[np.int64], rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return each row's best and worst plausible rank, or NaN where it has too few units.

    Rows with too few units might be anywhere, so they count as neither better nor worse.
    """
    low, high = np.full((2, len(values)), np.nan)
    usable = (units >= MIN_UNITS) & ~np.isnan(values)
    if usable.any():
        beaten_by, beats = _significant(values[usable], influences[usable], units[usable], rng)
        low[usable], high[usable] = 1 + beaten_by, np.count_nonzero(~np.isnan(values)) - beats
    return low, high


def _significant(
    values: Array, influences: Array, units: NDArray[np.int64], rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return how many rows are significantly above each row, and how many below."""
    if len(values) > MAX_PAIRED:
        return apart(values, standard_error(influences, units), units)

    products = np.einsum("iu,ju->ij", influences, influences)
    own = np.diag(products)[:, None] + np.diag(products)
    variance = np.where(own - 2 * products > ROUNDING * own, own - 2 * products, 0)
    weights = np.divide(1, variance, out=np.zeros_like(variance), where=variance > 0)

    count, fewest = influences.shape[1], units.min()
    gap = values[:, None] - values
    above = gap > ROUNDING * np.abs(values)
    critical = _bonferroni(1, fewest) ** 2 * count / (count - 1)  # of a single test
    if fewest < BOOTSTRAP_UNITS:
        pairs = max(int(np.count_nonzero(variance)) // 2, 1)
        critical = _bonferroni(pairs, fewest) ** 2 * fewest / (fewest - 1)
    elif (above & (gap**2 > critical * variance)).any():  # Else no bootstrap would part any.
        shifts = np.einsum("ru,iu->ri", rng.choice([-1.0, 1.0], (RESAMPLES, count)), influences)
        ratios = np.zeros(RESAMPLES)
        _largest_ratios(shifts, weights, ratios)
        ratio = np.quantile(ratios, CONFIDENCE_LEVEL, method="higher")
        # A resample's own variance is the first one less the square of its mean.
        critical = max(ratio / max(1 - ratio / count, ROUNDING), critical)

    better = above & (gap**2 > critical * variance)
    return better.sum(axis=0), better.sum(axis=1)


def apart(values: Array, errors: Array, units: Any) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Count the rows whose simultaneous intervals lie wholly above each one, and wholly below."""
    margin = errors * _bonferroni(len(values), units)
    lows, highs = values - margin, values + margin
    above = len(values) - np.searchsorted(np.sort(lows), highs, side="right")
    return above, np.searchsorted(np.sort(highs), lows, side="left")


def _bonferroni(tests: int, units: Any) -> Any:
    """Return the t beyond which any of so many two-sided tests falls at most 5% of the time."""
    return stdtrit(units - 1, 1 - (1 - CONFIDENCE_LEVEL) / (2 * tests))


@kernel
def _largest_ratios(shifts: Array, weights: Array, ratios: Array) -> None:
    """Fill in each resample's largest squared shift of a difference, over its variance."""
    for resample in range(len(shifts)):
        shift, largest = shifts[resample], 0.0
        for i in range(len(shift)):
            for j in range(i):
                largest = max(largest, (shift[i] - shift[j]) ** 2 * weights[i, j])
        ratios[resample] = largest


def intervals_from_draws(values: Array, draws: Array, tie: float) -> tuple[Array, Array]:
    """Return rank intervals for a measure that has only bootstrap `draws[resample, row]`."""
    errors = draws - values
    spread = np.array([np.sqrt(((errors - own[:, None]) ** 2).mean(axis=0)) for own in errors.T])
    # A difference that moves in only a few draws would give those a t statistic beyond all others.
    moving = spread[spread > tie]
    spread = np.where(
        spread > tie, np.maximum(spread, np.median(moving) if moving.size else 0), np.nan
    )
    largest = [np.nan_to_num(np.abs(e[:, None] - e) / spread).max() for e in errors]
    margin = np.quantile(largest, CONFIDENCE_LEVEL, method="higher") * np.nan_to_num(spread)
    better = values[:, None] - values > margin + tie
    return 1.0 + better.sum(axis=0), len(values) - 1.0 * better.sum(axis=1)
