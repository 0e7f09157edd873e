"""The best traits against a player or a field.

Three separate sets of deals search for the best point, find the region that cannot be told from
it, and score it. The best of many on one set of deals owes part of its score there to luck.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import differential_evolution

from ...agents.traits import parse_names
from ...model.defaults import MATCH_HANDS
from ...model.engine.rng import Stream, generator
from ...model.inputs.players import PlayerLike, approximations, rule_of_ideal
from ...model.measures import (
    ROUNDING,
    Array,
    Sums,
    estimate,
    influence,
    payoff_measure,
    seldom_differ,
    standard_error,
    units_of,
    with_ends,
    with_interval,
)
from ...model.notes import cautions, withheld
from ...model.play.batches import worker_count
from ...model.progress import report
from ...model.queries.match import profits_shown
from ...model.settings.benchmarks import FIELD
from ...model.settings.play import PlaySettings
from ...model.table import Table
from .trials import Opponents, Trials, read_opponents

SCORE, SEARCH, REGION = range(3)  # as replicates. The first has the deals that `match` plays.
CANDIDATES = 32  # in a generation
EXACT_GENERATIONS = 300
STEPS, SCANS = 8, 3  # from the region's edge outwards, in each direction of each trait
FLAT = 1e-4  # of a trait's range
_REGION = (
    "A trait's interval spans the region that could not be told from the best, by paired tests on "
    "deals of their own. Not every combination of the intervals is as good."
)
_PLATEAU = "A trait's interval spans the traits that were found to do exactly as well."


def optimise(
    over: str | Sequence[str],
    against: Opponents = FIELD,
    *,
    start: PlayerLike | None = None,
    workers: int | None = None,
    **keys: Any,
) -> pd.DataFrame:
    """Find the traits that win most against a player or a field.

    Parameters
    ----------
    over
        The traits to optimise, as a list or as in `"confidence,bluff"`.
    against
        A player, a list of them, a roster's file, or `"field"` for the default tournament's.
    start
        A player who gives the rule and the other traits.
    workers, **keys
        As in `match`. `hands` are against each opponent.

    Returns
    -------
    One row with the best value of each trait, whose `_low` and `_high` span the region that the
    data cannot tell from the best. Its `profit` is from deals that the search never saw. With
    carried stacks, `session_profit` decides.
    """
    scoring = PlaySettings(**{"hands": MATCH_HANDS} | keys)
    exact = scoring.exact
    first = scoring.reader.read_contestant({} if start is None else start)
    opponents, whom = read_opponents(against, scoring)
    names = parse_names(over)
    # Many opponents tell more from each deal. Sessions must keep their length.
    least = 20 * scoring.session_length
    shorter = max(
        scoring.hands // 2 // math.ceil(len(opponents) ** 0.4) * 2, min(least, scoring.hands)
    )
    searching = scoring.replace({"hands": shorter})
    generations = EXACT_GENERATIONS if exact else 8 + 4 * len(names)
    tried = CANDIDATES * (generations + 1) + (2 * STEPS * SCANS + CANDIDATES) * len(names)
    done, total = 0, len(opponents) * (tried * shorter + scoring.hands)

    def played(more: int) -> None:
        nonlocal done
        done += more
        report("Searching", done / total)

    trials = Trials(first, names, opponents, worker_count(workers), played)
    design = trials.design(scoring)
    best, rivals = _search(trials, searching, generations)
    low, high = _region(trials, searching, best, rivals)
    sums, player = trials.sums(best[None], scoring, SCORE), trials.player(best)

    row: dict[str, object] = {"rule": player.rule.name}
    ends = trials.traits(low), trials.traits(high)
    for name, value in player.traits.items():
        row[name] = value
        if name in names:
            row |= with_ends(name, value, ends[0][name], ends[1][name])
    shown = profits_shown(scoring, [player, *opponents])
    for measure in shown:
        row |= estimate(sums, measure, scoring.exact)
    table = pd.DataFrame(
        row
        | {"against": whom, "game": scoring.game, "n_hands": int(sums["hands"].sum().round())}
        | {"profit_unit": scoring.played_game.profit_unit, "independent_unit": design.unit}
        | {"n_units": units_of(sums), "seed": scoring.seed}
        | rule_of_ideal(opponents)
    )
    in_session = scoring.session_length if design.sessions else 0
    each = " against each opponent" if len(opponents) > 1 else ""
    title = f"The best traits against {whom} in {scoring.played_game.label}"
    sample = "exact values" if exact else f"scored on {scoring.hands:,} fresh hands{each}"
    notes = [
        _PLATEAU if exact else _REGION,
        *cautions(design.unit, int(units_of(sums)[0]), searching.deals, in_session),
        *approximations(scoring.played_game, [player, *opponents]),
    ]
    whole = Table(table, title, [*names, *shown], notes, sample, scoring.seed)
    return whole.noting(*withheld(whole)).frame()


def _search(trials: Trials, settings: PlaySettings, generations: int) -> tuple[Array, Array]:
    """Return the best point by differential evolution, and others that did about as well."""
    visited: list[tuple[Array, Sums]] = []
    measure = payoff_measure(settings.carry_stacks)

    def loss(columns: Array) -> Array:
        visited.append((points := columns.T.copy(), sums := trials.sums(points, settings, SEARCH)))
        return -influence(sums, measure)[0]

    differential_evolution(
        loss,
        [(0, 1)] * len(trials.over),
        maxiter=generations,
        popsize=CANDIDATES // len(trials.over),
        tol=0,
        atol=ROUNDING / 1000,
        init="sobol",
        polish=False,
        vectorized=True,
        updating="deferred",
        rng=generator(settings.seed, Stream.SEARCH),
    )
    points = np.concatenate([points for points, _ in visited])
    sums = {name: np.concatenate([found[name] for _, found in visited]) for name in visited[0][1]}
    best = int(influence(sums, measure)[0].argmax())
    rivals = points[_as_good(sums, best, settings)]
    # Those furthest out along each trait show where the region runs at a slant.
    outer = np.argsort(rivals, axis=0, kind="stable")
    chosen = np.unique([outer[: CANDIDATES // 2], outer[-CANDIDATES // 2 :]])
    return points[best], rivals[chosen]


def _as_good(sums: Sums, best: int, settings: PlaySettings) -> NDArray[np.bool_]:
    """Return the rows that are not significantly worse than one of them."""
    values, influences = influence(sums, payoff_measure(settings.carry_stacks))
    gaps, units = values - values[best], units_of(sums)
    if settings.exact:
        return np.asarray(gaps > -ROUNDING)
    paired = influences - influences[best]
    error = np.where(
        seldom_differ(paired, sums["hands"], True), np.nan, standard_error(paired, units)
    )
    return ~(with_interval("gap", gaps, error, units)["gap_high"] < 0)


def _region(
    trials: Trials, settings: PlaySettings, best: Array, rivals: Array
) -> tuple[Array, Array]:
    """Return the corners of a box around the points that are not significantly worse than `best`.

    The true optimum is at least as good as `best`, so this test passes it 39 times in 40 or more.
    Each side of the box is pushed out by scans, which close in on where the test begins to fail.
    """

    def passing(points: Array) -> NDArray[np.bool_]:
        return _as_good(trials.sums(np.vstack([best, points]), settings, REGION), 0, settings)[1:]

    inside = np.vstack([best, rivals[passing(rivals)]])
    sides = np.vstack([-np.eye(len(best)), np.eye(len(best))])
    edges = inside[(inside @ sides.T).argmax(axis=0)]
    reach = np.repeat([0, 1], len(best)) - (edges * sides).sum(axis=1)  # to the end of the range
    for scan in range(SCANS):
        shares = np.linspace(0, 1, STEPS + 1)[1:] if scan else 0.5 ** np.arange(STEPS)[::-1]
        steps = reach[:, None] * shares
        points = (edges[:, None] + steps[..., None] * sides[:, None]).clip(0, 1)
        passed = passing(points.reshape(-1, len(best))).reshape(steps.shape)
        taken = (steps * passed).max(axis=1)
        edges = (edges + taken[:, None] * sides).clip(0, 1)
        reach = np.where(steps > taken[:, None], steps, reach[:, None]).min(axis=1) - taken
    if settings.exact:  # So near a smooth peak, values are equal only by rounding.
        outer = np.where(np.abs(edges - best) < FLAT, best, edges)
    else:
        outer = (edges + reach[:, None] * sides).clip(0, 1)
    return outer.min(axis=0), outer.max(axis=0)
