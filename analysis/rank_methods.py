"""The ways to put a panel's rows in order, each with the range of places that the data allow."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from ..agents.errors import InputError
from ..model.defaults import BOUND_BLOCKS
from ..model.engine.rng import Stream, generator
from ..model.measures import CONFIDENCE_LEVEL, ENDS, FINAL_SHARE, Array, Z, influence, with_interval
from ..model.solvers.values import TIE
from ..runs.results import Results
from .inference.panel import Panel
from .inference.rank_intervals import apart, intervals_from_draws, rank_intervals, ranks
from .metagame.alpha_rank import alpha_ranks
from .metagame.invasion import Selection
from .metagame.nash_average import nash_averages
from .metagame.pairwise import payoff_matrices

BOUND = "exploitability_bound"


class Order(NamedTuple):
    place: Array
    ends: tuple[Array, Array] | None  # the best and worst plausible places
    columns: dict[str, Any]  # any that the order brings with it


def by_measure(panel: Panel, measure: str, opponents: str, errors: Array) -> Order:
    """`errors` are the measure's standard errors, which are missing where it has no interval."""
    values, influences = influence(panel.against(opponents), measure)
    place = ranks(values, TIE if panel.design.exact or measure == FINAL_SHARE else 0)
    if panel.exact:
        return Order(place, (place, place), {})
    units = len(panel.units) if measure == FINAL_SHARE else panel.units_against(opponents)
    units = np.where(np.isnan(errors), 0, units)
    return Order(place, rank_intervals(values, influences, units, _rng(panel)), {})


def by_exploitability(panel: Panel) -> Order:
    values = panel.players["exploitability"].to_numpy()
    if panel.design.session and np.isnan(values).any():
        raise InputError(
            "Exploitability needs a small game, and players who have no mood or memory, since "
            "their play must not depend on earlier hands. Rank by profit against a benchmark."
        )
    if np.isnan(values).all():
        raise InputError(
            f"Exploitability needs a small game, and {panel.design.game} is not one. "
            "Run with exploitability = true, and rank by exploitability_bound."
        )
    place = ranks(-values, TIE)
    return Order(place, (place, place), {})


def by_bound(panel: Panel) -> Order:
    players = panel.players
    if BOUND not in players or players[BOUND].isna().all():
        raise InputError("These results have no bounds. Run with exploitability = true.")
    values, known = -players[BOUND].to_numpy().round(9), players[BOUND].notna().to_numpy()
    low, high = np.full((2, len(values)), np.nan)
    above, below = apart(values[known], players[f"{BOUND}_se"].to_numpy()[known], BOUND_BLOCKS)
    low[known], high[known] = 1 + above, known.sum() - below
    return Order(ranks(values), (low, high), {})


def by_nash_average(results: Results, panel: Panel) -> Order:
    table, resampled, units = payoff_matrices(results, panel, "The Nash average", _rng(panel))
    values, weights = nash_averages(table)
    place, error = ranks(values, TIE), np.full(len(values), 0 if panel.exact else np.nan)
    ends = (place, place) if panel.exact else None
    if len(draws := np.array([nash_averages(draw)[0] for draw in resampled])):
        error = np.sqrt(((draws - values) ** 2).mean(axis=0) * units / (units - 1))
        ends = intervals_from_draws(values, draws, TIE)
    columns = with_interval("nash_average", values, error * 1.0, units) | {"nash_weight": weights}
    columns["nash_average_high"] = np.minimum(columns["nash_average_high"], 0)
    return Order(place, ends, columns)


def by_alpha_rank(results: Results, panel: Panel, selection: Selection) -> Order:
    """Shares differ by many powers of ten, so places are told apart by their logarithms."""
    table, resampled, units = payoff_matrices(results, panel, "Alpha-rank", _rng(panel))
    shares = alpha_ranks(table, selection)
    place, unknown = ranks(np.log(shares), TIE), np.nan * shares
    ends = (place, place) if panel.exact else None
    error, low, high = (0 * shares, shares, shares) if panel.exact else (unknown,) * 3
    # A bootstrap of few units is too narrow, by as much as the normal is narrower than t.
    tail, freedom = (1 + CONFIDENCE_LEVEL) / 2, max(units - 1, 1)
    wider = stdtrit(freedom, tail) / Z * np.sqrt(units / freedom)
    tables = (table + wider * (draw - table) for draw in resampled)
    if len(draws := np.array([alpha_ranks(draw, selection) for draw in tables])):
        low, high = np.quantile(draws, [1 - tail, tail], axis=0)
        error, low, high = draws.std(axis=0), np.minimum(low, shares), np.maximum(high, shares)
        ends = intervals_from_draws(np.log(shares), np.log(draws), TIE)
    names = (f"alpha_rank{end}" for end in ENDS)
    return Order(place, ends, dict(zip(names, (shares, error, low, high), strict=True)))


def _rng(panel: Panel) -> np.random.Generator:
    return generator(panel.design.seed, Stream.BOOTSTRAP)
