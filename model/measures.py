"""From sums by independent unit to measures with their standard errors and intervals."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from ..agents.errors import InputError
from .notes import Kind, Note

CONFIDENCE_LEVEL = 0.95
MIN_UNITS = 5
MIN_DEALS = 500
MIN_DECIDED = 10  # units that are no tie
SELDOM_DECIDED = Note(
    f"Where sessions cancel exactly in all but under {MIN_DECIDED} units, profit and sessions won "
    "have no interval, and differences from them are too confident. Use more hands.",
    Kind.CAUTION,
)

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
    "sessions_won": Ratio("sessions_ahead", "sessions", low=0, high=1),
    "session_hands": Ratio("hands", "sessions", low=0),
}
MEASURES = ["profit", "profit_sd", "hands_won", "showdowns", "tendency"]
#: These exist only where hands are played in sessions.
SESSION_MEASURES = ["sessions_won", "session_hands"]


def influence(sums: Sums, measure: str) -> tuple[Array, Array]:
    """Return each row's estimate, and `[row, unit]`: the influence value of each unit on it.

    A row's influence values sum to 0. To first order an estimate's error is a sum of independent
    ones, which gives its standard error, and that of any difference on the same units.
    """
    if measure == "profit_sd":
        mean, mean_influences = influence(sums, "profit")
        square, square_influences = _ratio(sums["squares"], sums["hands"])
        sd = np.sqrt(np.maximum(square - mean**2, 0))
        influences = square_influences - 2 * mean[:, None] * mean_influences
        return sd, influences / (2 * np.where(sd > 0, sd, np.inf))[:, None]
    if RATIOS[measure].denominator not in sums:
        raise InputError(
            f"{measure} needs sessions, which are played where stacks are carried or a player "
            "remembers. Set carry_stacks = true, or choose another measure."
        )
    return _ratio(sums[RATIOS[measure].numerator], sums[RATIOS[measure].denominator])


def _ratio(numerators: Array, denominators: Array) -> tuple[Array, Array]:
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
    margin = error * stdtrit(np.maximum(np.asarray(units) - 1, 1), (1 + CONFIDENCE_LEVEL) / 2)
    low, high = estimate - margin, estimate + margin
    return {name: estimate + 0.0, f"{name}_se": error, f"{name}_low": low, f"{name}_high": high}


def units_of(sums: Sums) -> NDArray[np.int64]:
    """Return the number of units in which each row played."""
    return np.asarray((sums["hands"] > 0).sum(axis=1))


def seldom_decided(sums: Sums) -> NDArray[np.bool_]:
    """Return the rows whose sessions so seldom break a tie that an interval would be too narrow.

    With carried stacks, the halves of a duplicate mostly cancel exactly. Between copies of one
    player they always do, down to the hands won, and that 0 is exact.
    """
    if "sessions" not in sums:
        return np.zeros(len(sums["hands"]), bool)
    decided = np.count_nonzero(sums["winnings"], axis=1)
    copies = (decided == 0) & (2 * sums["wins"] == sums["hands"]).all(axis=1)
    return np.asarray((decided < np.minimum(MIN_DECIDED, units_of(sums))) & ~copies)


def estimate(sums: Sums, measure: str, exact: bool, name: str | None = None) -> dict[str, Array]:
    """Return a measure's four columns, under `name` if that is given."""
    value, influences = influence(sums, measure)
    name, units = name or measure, units_of(sums)
    error = 0 * np.abs(value) if exact else standard_error(influences, units)
    if measure in ("profit", "sessions_won"):
        error = np.where(seldom_decided(sums), np.nan, error)
    columns = with_interval(name, value, error, units)
    low, high = RATIOS[measure][2:] if measure in RATIOS else (0, np.inf)
    for end in (f"{name}_low", f"{name}_high"):
        columns[end] = np.clip(columns[end], low, high)
    return columns


def in_sessions(length: str, carried: bool) -> str:
    """Return the words that follow a number of hands which were played in sessions."""
    return (
        f"in sessions of up to {length} with stacks carried"
        if carried
        else f"in sessions of {length}"
    )


def cautions(independent_unit: str, units: int, deals: float | None, session: int = 0) -> list[str]:
    """Return what a reader must know about estimates from so many units and deals a pairing."""
    if independent_unit == "exact":
        return []
    if units < MIN_UNITS:
        more = "hands" if independent_unit == "block" else f"{independent_unit}s"
        if session and independent_unit == "block":
            more += f", or a shorter session: a block holds whole sessions, of {session:,} hands"
        text = (
            f"No intervals: they need {MIN_UNITS} independent units, here {independent_unit}s, "
            f"and there {'is' if units == 1 else 'are'} {units}. Use more {more}."
        )
        return [Note(text, Kind.NO_INTERVALS)]
    if deals is not None and deals < MIN_DEALS:
        text = (
            f"Only {deals:,.0f} deals a pairing. Winnings have heavy tails, so below {MIN_DEALS} "
            "the intervals may be too narrow."
        )
        return [Note(text, Kind.CAUTION)]
    return []
