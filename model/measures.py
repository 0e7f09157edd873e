"""From sums by independent unit to measures with their standard errors and intervals."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri, stdtrit

from ..agents.errors import InputError

CONFIDENCE_LEVEL = 0.95
#: The half-width of a normal interval, in standard errors.
Z = float(ndtri((1 + CONFIDENCE_LEVEL) / 2))
#: What follows an estimate's name in its four columns.
ENDS = ("", "_se", "_low", "_high")
MIN_UNITS = 5
MIN_DIFFERING = 10  # units that are not all alike
ROUNDING = 1e-9

Array = NDArray[np.float64]
#: For each name in `TOTALS`, an array `[row, unit]`.
Sums = Mapping[str, Array]


class Ratio(NamedTuple):
    numerator: str
    denominator: str = "hands"
    low: float = -np.inf
    high: float = np.inf


RATIOS = {
    "profit": Ratio("winnings"),
    "hands_won": Ratio("wins", low=0, high=1),
    "showdowns": Ratio("showdown_hands", low=0, high=1),
    "tendency": Ratio("lean", "actions", low=-1, high=1),
    "session_profit": Ratio("winnings", "sessions"),
    "profit_last_tenth": Ratio("late_winnings", "late_hands"),  # of each session
    "sessions_won": Ratio("sessions_ahead", "sessions", low=0, high=1),
    "session_hands": Ratio("hands", "sessions", low=0),
    "final_share": Ratio("living", "censuses", low=0, high=1),
}
MEASURES = ["profit", "profit_sd", "hands_won", "showdowns", "tendency"]
#: These exist only where hands are played in sessions.
SESSION_MEASURES = ["session_profit", "sessions_won", "session_hands", "profit_last_tenth"]
#: Those that tables print where stacks are carried, and the one where a player learns.
*OF_CARRIED_STACKS, LAST_TENTH = SESSION_MEASURES
PROFITS = ("profit", "session_profit", LAST_TENTH)
FINAL_SHARE = "final_share"  # of the agents, who descend from a line or a type
#: Under duplicate play, these are exactly even between copies of one player.
_CANCELLING = dict.fromkeys(PROFITS, 0.0) | {"hands_won": 0.5, "sessions_won": 0.5}
_OF_WHOLE_SESSIONS = ("session_profit", "sessions_won")


def payoff_measure(carry_stacks: bool) -> str:
    """Return the measure of who wins most.

    With carried stacks, sessions differ in length. Profit per hand would then count a stack lost in
    ten hands fifty times as much as one lost in five hundred.
    """
    return "session_profit" if carry_stacks else "profit"


def influence(sums: Sums, measure: str) -> tuple[Array, Array]:
    """Return each row's estimate, and `[row, unit]`: the influence value of each unit on it.

    A row's influence values sum to 0. To first order an estimate's error is a sum of independent
    ones, which gives its standard error, and that of any difference on the same units.
    """
    if measure == "profit_sd":
        mean, mean_influences = influence(sums, "profit")
        square, square_influences = ratio(sums["squares"], sums["hands"])
        sd = np.sqrt(np.maximum(square - mean**2, 0))
        influences = square_influences - 2 * mean[:, None] * mean_influences
        return sd, influences / (2 * np.where(sd > 0, sd, np.inf))[:, None]
    if measure == FINAL_SHARE and "living" not in sums:
        raise InputError(
            f"{measure} is of a population that changes, and is not against a benchmark. "
            "Add [evolution], leave `against` out, or choose another measure."
        )
    if RATIOS[measure].denominator not in sums:
        raise InputError(
            f"{measure} needs sessions, which are played where stacks are carried or a player "
            "remembers. Set carry_stacks = true, or choose another measure."
        )
    return ratio(sums[RATIOS[measure].numerator], sums[RATIOS[measure].denominator])


def ratio(numerators: Array, denominators: Array) -> tuple[Array, Array]:
    total = denominators.sum(axis=1)
    total = np.where(total > 0, total, np.nan)
    estimate = numerators.sum(axis=1) / total
    return estimate, (numerators - estimate[:, None] * denominators) / total[:, None]


def standard_error(influences: Array, units: Any) -> Array:
    """Return the standard error from each row's influence values, or NaN with few units."""
    enough = np.where(np.asarray(units) >= MIN_UNITS, units, np.nan)
    return np.asarray(np.sqrt((influences**2).sum(axis=-1) * enough / (enough - 1)))


def with_interval(name: str, estimate: Any, error: Any, units: Any) -> dict[str, Array]:
    """Return the columns `name`, `name_se`, `name_low` and `name_high`, by Student's t."""
    # The quantile is slow, and most rows have the same units.
    freedom, place = np.unique(np.maximum(np.asarray(units) - 1, 1), return_inverse=True)
    margin = error * stdtrit(freedom, (1 + CONFIDENCE_LEVEL) / 2)[place.reshape(np.shape(units))]
    low, high = estimate - margin, estimate + margin
    return {name: estimate + 0.0, f"{name}_se": error, f"{name}_low": low, f"{name}_high": high}


def bounded_mean(name: str, values: Array, bound: float) -> dict[str, Array]:
    """Return the four columns of the mean of a few independent values, none beyond ±`bound`.

    Rare large values make up most of the variance, and may not have been met, so one is added.
    """
    count = len(values)
    influences = np.append(values - values.mean(), bound) / count
    return with_interval(name, values.mean(), standard_error(influences, count), count)


def with_ends(name: str, value: Any, low: Any, high: Any) -> dict[str, Any]:
    """Return an estimate's four columns. Its standard error is told from its interval."""
    values = value, (high - low) / (2 * Z), low, high
    return {name + end: value for end, value in zip(ENDS, values, strict=True)}


def share_interval(
    name: str, estimate: Array, influences: Array, units: Any, blur: Any = 0.0
) -> dict[str, Array]:
    """Return the four columns of means of values from 0 to 1, one for each unit.

    Shares pile up at 0 and 1, where Student's interval is far too narrow. This is Wilson's, for
    values with `spread` times the variance of a coin. The more of them are alike, or within `blur`
    of an end, the nearer that is taken to be to 1.
    """
    error, count = standard_error(influences, units), influences.shape[1]
    values = estimate[:, None] + influences * count
    edge = np.reshape(blur, (-1, 1)) + ROUNDING
    inside = np.minimum((values > edge).sum(axis=1), (values < 1 - edge).sum(axis=1))
    differing = _differing(influences, np.ones(count))
    telling = np.where(2 * differing < count, np.minimum(inside, differing), inside)
    doubt, coin = (1 - telling / count) / (telling + 1), np.maximum(estimate * (1 - estimate), 0)
    spread = doubt + (1 - doubt) * np.minimum(error**2 * count / np.maximum(coin, ROUNDING), 1)
    t = stdtrit(max(count - 1, 1), (1 + CONFIDENCE_LEVEL) / 2)
    c = (t + (Z - t) * spread) ** 2 * spread / count  # A coin's variance needs no estimating.
    middle, margin = (estimate + c / 2) / (1 + c), np.sqrt(c * coin + c * c / 4) / (1 + c)
    low, high = (end.round(12).clip(0, 1) + 0.0 for end in (middle - margin, middle + margin))
    return {name: estimate + 0.0, f"{name}_se": error, f"{name}_low": low, f"{name}_high": high}


def units_of(sums: Sums, uneven: bool = False) -> NDArray[np.int64]:
    """Return the number of units in which each row played.

    A line that takes over one replicate has most of its hands there. If units are that `uneven`,
    this is Kish's number of equal ones that would tell as much.
    """
    hands = sums["hands"]
    if not uneven:
        return np.asarray((hands > 0).sum(axis=1))
    kish = hands.sum(axis=1) ** 2 / np.maximum((hands**2).sum(axis=1), 1)
    return np.asarray(np.rint(kish), np.int64)


def _differing(influences: Array, sizes: Array) -> NDArray[np.int64]:
    """Count each row's units that differ from the median one, which is the tie if most are tied."""
    sizes = np.broadcast_to(sizes, influences.shape)
    rates = influences * sizes.sum(axis=1, keepdims=True) / np.where(sizes > 0, sizes, np.nan)
    middle = (sizes > 0).sum(axis=1, keepdims=True) // 2
    median = np.take_along_axis(np.sort(rates, axis=1), middle, axis=1) if rates.size else rates
    return np.asarray((np.abs(rates - median) > ROUNDING).sum(axis=1))


def seldom_differ(influences: Array, sizes: Array, cancelled: Any) -> NDArray[np.bool_]:
    """Return the rows whose units so seldom differ that an interval would be too narrow.

    `sizes` are the hands in each unit. Where no unit differs, the value is taken for a constant,
    unless it is `cancelled`: what any run would show that met no deal with a difference.
    """
    differing, units = _differing(influences, sizes), (sizes > 0).sum(axis=-1)
    few = differing < np.minimum(MIN_DIFFERING, units / 4)
    return np.asarray(np.where(differing > 0, few, cancelled))


def estimate(
    sums: Sums,
    measure: str,
    exact: bool,
    name: str | None = None,
    *,
    copies: Any = False,
    uneven: bool = False,
) -> dict[str, Array]:
    """Return a measure's four columns, under `name` if that is given.

    `copies` are the rows that are known to play just as their opponents do.
    """
    value, influences = influence(sums, measure)
    name, units = name or measure, units_of(sums, uneven)
    if measure == LAST_TENTH:  # Sessions that are cut short have none.
        units = units_of({"hands": sums["late_hands"]}, uneven)
    if measure == FINAL_SHARE:
        return share_interval(name, value, influences, influences.shape[1])
    error = 0 * np.abs(value)
    if not exact:
        # Sessions that all ended alike do not show that the next one would.
        alike = (value == _CANCELLING.get(measure, np.nan)) | (measure in _OF_WHOLE_SESSIONS)
        cancelled = alike & ~np.asarray(copies)
        sizes = sums[RATIOS[measure].denominator if measure in RATIOS else "hands"]
        seldom = seldom_differ(influences, sizes, cancelled)
        error = np.where(seldom, np.nan, standard_error(influences, units))
    columns = with_interval(name, value, error, units)
    if (
        measure == "sessions_won"
        and (lopsided := np.isnan(error) & (abs(value - 0.5) > 0.25)).any()
    ):
        # These are not ties, but sessions that nearly all go one way.
        wilson = share_interval(name, value, influences, units)
        columns = {key: np.where(lopsided, wilson[key], columns[key]) for key in columns}
    low, high = RATIOS[measure][2:] if measure in RATIOS else (0, np.inf)
    for end in (f"{name}_low", f"{name}_high"):
        columns[end] = np.clip(columns[end], low, high)
    return columns
