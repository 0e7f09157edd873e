"""Ranks, and intervals that hold for all of them at once.

A player's interval runs from 1 + the number of players significantly better, to n - the number
significantly worse. Significance is by the largest t statistic over all paired differences, in a
bootstrap of the independent units (Mogstad, Romano, Shaikh and Wilhelm, 2024).
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ..agents.compiling import kernel
from ..model.measures import CONFIDENCE_LEVEL, MIN_UNITS, Array, standard_error

RESAMPLES = 999
#: Above this many players, simultaneous intervals for each take the place of all pairs.
MAX_PAIRED = 500
MAX_UNITS = 200  # More are merged for the bootstrap, which keeps them independent.
# A variance this small beside those it was computed from is rounding: the two series are equal.
ROUNDING = 1e-12


def ranks(values: Array, tie: float = 0.0) -> Array:
    """Return 1 + the number of values that are larger by more than `tie`; NaN for NaN."""
    known = np.sort(values[~np.isnan(values)])
    larger = len(known) - np.searchsorted(known, values + tie, side="right")
    return np.where(np.isnan(values), np.nan, 1 + larger)


def rank_intervals(
    values: Array, pulls: Array, units: NDArray[np.int64], rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return each row's best and worst plausible rank, or NaN where it has too few units.

    Rows with too few units might be anywhere, so they count as neither better nor worse.
    """
    low, high = np.full((2, len(values)), np.nan)
    usable = (units >= MIN_UNITS) & ~np.isnan(values)
    if usable.any():
        beaten_by, beats = _significant(values[usable], pulls[usable], units[usable], rng)
        low[usable], high[usable] = 1 + beaten_by, np.count_nonzero(~np.isnan(values)) - beats
    return low, high


def _significant(
    values: Array, pulls: Array, units: NDArray[np.int64], rng: np.random.Generator
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Return how many rows are significantly above each row, and how many below."""
    if len(values) > MAX_PAIRED:  # Bonferroni
        level = 1 - (1 - CONFIDENCE_LEVEL) / (2 * len(values))
        margin = standard_error(pulls, units) * stdtrit(units - 1, level)
        lows, highs = values - margin, values + margin
        above = len(values) - np.searchsorted(np.sort(lows), highs, side="right")
        return above, np.searchsorted(np.sort(highs), lows, side="left")

    count = min(pulls.shape[1], MAX_UNITS)
    if pulls.shape[1] > count:
        pulls = np.column_stack([pulls[:, start::count].sum(axis=1) for start in range(count)])
    largest = np.zeros(RESAMPLES)
    weights = rng.multinomial(count, np.full(count, 1 / count), RESAMPLES).astype(float)
    for index, weight in enumerate(weights):
        shift = pulls @ weight
        largest[index] = _largest_t_squared(shift, (pulls * weight) @ pulls.T, count)
    # The bootstrap can fall short with few units, and one comparison alone needs Student's t.
    single = stdtrit(units.min() - 1, (1 + CONFIDENCE_LEVEL) / 2) ** 2 * count / (count - 1)
    critical = max(np.quantile(largest, CONFIDENCE_LEVEL, method="higher"), single)

    products = pulls @ pulls.T
    own = np.diag(products)[:, None] + np.diag(products)
    variance = np.where(own - 2 * products > ROUNDING * own, own - 2 * products, 0)
    gap = values[:, None] - values
    better = (gap > ROUNDING * np.abs(values)) & (gap**2 > critical * variance)
    return better.sum(axis=0), better.sum(axis=1)


@kernel
def _largest_t_squared(shift: Array, products: Array, units: int) -> float:
    """Return the largest squared t of a resample, in which each estimate moved by `shift`."""
    largest = 0.0
    for i in range(len(shift)):
        for j in range(i):
            own = products[i, i] + products[j, j]
            squares, gap = own - 2 * products[i, j], (shift[i] - shift[j]) ** 2
            if squares > ROUNDING * own:
                largest = max(largest, gap / max(squares - gap / units, ROUNDING * squares))
    return largest


def intervals_from_draws(values: Array, draws: Array, tie: float) -> tuple[Array, Array]:
    """Return rank intervals for a measure that has only bootstrap `draws[resample, row]`."""
    errors = draws - values
    spread = np.array([np.sqrt(((errors - own[:, None]) ** 2).mean(axis=0)) for own in errors.T])
    spread = np.where(spread > tie, spread, np.nan)
    largest = [np.nan_to_num(np.abs(e[:, None] - e) / spread).max() for e in errors]
    margin = np.quantile(largest, CONFIDENCE_LEVEL, method="higher") * np.nan_to_num(spread)
    better = values[:, None] - values > margin + tie
    return 1.0 + better.sum(axis=0), len(values) - 1.0 * better.sum(axis=1)
