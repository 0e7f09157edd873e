"""Who does best, and how sure that is."""

from typing import Any

import numpy as np
import pandas as pd

from ..agents.errors import InputError
from ..agents.traits import TRAITS
from ..model.defaults import BOUND_BLOCKS
from ..model.engine.rng import Stream, generator
from ..model.measures import (
    MEASURES,
    SESSION_MEASURES,
    Array,
    estimate,
    influence,
    units_of,
    with_interval,
)
from ..model.notes import LOWER_BOUND
from ..model.play.ledger import PAIRWISE_BLOCKS
from ..model.solvers.values import TIE
from ..runs.results import Results, ResultsLike, load
from ..runs.schemas import BOUND_COLUMNS, FIELD
from .inference.facts import cell_facts
from .inference.panel import Panel, describe_field, finish, panels, split_measure
from .inference.rank_intervals import apart, intervals_from_draws, rank_intervals, ranks
from .metagame.nash_average import nash_averages

BOUND = "exploitability_bound"
_OTHER_MEASURES = ("nash_average", "exploitability", BOUND)


def rank(results: ResultsLike, by: str = "profit", against: str = FIELD) -> pd.DataFrame:
    """Return the players of each cell from best to worst, with intervals for scores and ranks.

    `by` is a measure, `nash_average`, `exploitability` or `exploitability_bound` (the last two
    least first). `against` is the field or a benchmark, and applies to every measure without
    `_vs_` in its name. The 95% intervals of the ranks hold for all players at once.
    `table.attrs["notes"]` has the caveats.
    """
    results = load(results)
    measure, group = split_measure(by, against, _OTHER_MEASURES)
    group = group or FIELD
    if measure in _OTHER_MEASURES and group != FIELD:
        raise InputError(f"{measure} is not measured against {group}. Leave `against` out.")
    parts, notes = [], [describe_field(results)]
    for panel in panels(results):
        parts.append(_ranking(results, panel, measure, group))
        notes += panel.notes()
    table = pd.concat(parts, ignore_index=True)
    if table["plays_like"].notna().any():
        notes.append("Some players play identically: `plays_like` names the first of each kind.")
    if table.loc[table["confidence"].notna(), "rule"].nunique() > 1:
        notes.append("The same trait value means different things under different rules.")
    if BOUND in table and table[f"{BOUND}_se"].any():
        notes.append(LOWER_BOUND)
    if measure == "nash_average":
        notes.append(
            "The Nash average is the profit against the equilibrium mix of this field "
            "(`nash_weight`), so it is at most 0. Its intervals, from resampling "
            f"{PAIRWISE_BLOCKS} blocks of deals a replicate, are approximate."
        )
    table.attrs["show"] = _shown(table, results, measure, group)
    whom = "the field" if group == FIELD else group
    opponents = "" if measure in _OTHER_MEASURES else f" against {whom}"
    title = f"Players ranked by {measure.replace('_', ' ').replace('nash', 'Nash')}{opponents}"
    return finish(table, results, title, notes)


def _ranking(results: Results, panel: Panel, measure: str, group: str) -> pd.DataFrame:
    sums, players = panel.against(group), panel.players
    columns: dict[str, Any] = {}
    for name in [*MEASURES, *SESSION_MEASURES] if panel.facts.session else MEASURES:
        columns |= estimate(sums, name, panel.exact)
    for other, theirs in panel.groups.items():
        if other != FIELD or group != FIELD:
            columns |= estimate(theirs, "profit", panel.exact, f"profit_vs_{other}")
    if players["exploitability"].notna().any():
        columns["exploitability"] = players["exploitability"].to_numpy()

    if BOUND in players and players[BOUND].notna().any():
        columns |= {name: players[name].to_numpy() for name in BOUND_COLUMNS}

    rng = generator(panel.facts.seed, Stream.BOOTSTRAP)
    low: Array | None = None
    high: Array | None = None
    if measure == "exploitability":
        if panel.facts.session and players["exploitability"].isna().any():
            raise InputError(
                "Exploitability needs a small game, and players who have no mood or memory, since "
                "their play must not depend on earlier hands. Rank by profit against a benchmark."
            )
        if measure not in columns:
            raise InputError(
                f"Exploitability needs a small game, and {panel.facts.game} is not one. "
                "Run with exploitability = true, and rank by exploitability_bound."
            )
        place = ranks(-columns[measure], TIE)
        low = high = place
    elif measure == BOUND:
        if BOUND not in columns:
            raise InputError("These results have no bounds. Run with exploitability = true.")
        values, known = -columns[BOUND].round(9), ~np.isnan(columns[BOUND])
        place, (low, high) = ranks(values), np.full((2, len(values)), np.nan)
        above, below = apart(values[known], columns[f"{BOUND}_se"][known], BOUND_BLOCKS)
        low[known], high[known] = 1 + above, known.sum() - below
    elif measure == "nash_average":
        values, weights, draws, blocks = nash_averages(results, panel, rng)
        error = 0 * values if panel.exact else np.full(len(values), np.nan)
        place = ranks(values, TIE)
        if draws is not None:
            error = np.sqrt(((draws - values) ** 2).mean(axis=0) * blocks / (blocks - 1))
            low, high = intervals_from_draws(values, draws, TIE)
        columns |= with_interval(measure, values, error, blocks) | {"nash_weight": weights}
        columns["nash_average_high"] = np.minimum(columns["nash_average_high"], 0)
    else:
        values, influences = influence(sums, measure)
        place = ranks(values, TIE if panel.facts.exact else 0)
        if not panel.exact:
            units = np.where(np.isnan(columns[f"{measure}_se"]), 0, units_of(sums))
            low, high = rank_intervals(values, influences, units, rng)
    if low is None or high is None:
        low = high = place if panel.exact else np.nan * place

    places = {"rank": place, "rank_low": low, "rank_high": high}
    described = ["name", "rule", *results.manifest["traits"]]
    table = pd.DataFrame(
        panel.labels
        | {name: pd.array(ranked, "Int64") for name, ranked in places.items()}
        | {name: players[name] for name in described}
        | ({"traits_of": "first round"} if panel.facts.changed_by_user else {})
        | columns
        | {"plays_like": players["plays_like"], "id": players["id"], "against": group}
        | {"n_hands": sums["hands"].sum(axis=1).round().astype(np.int64)}
        | panel.context(units_of(sums))
    )
    return table.sort_values("rank", kind="stable")


def _shown(table: pd.DataFrame, results: Results, measure: str, group: str) -> list[str]:
    """Return the few columns that a reader wants first."""
    labels = list(table.columns[: table.columns.get_loc("rank")])
    varied = [key for key in ("rule", *results.manifest["traits"]) if table[key].nunique() > 1]
    # A name made from the traits says nothing beside them.
    made_up = table["name"].str.fullmatch(r"c\S+ r\S+ b[\d./e-]+( .*)?").all()
    traits = [key for key in table if key in varied or (made_up and key in TRAITS)]
    others = [
        f"profit_vs_{other}"
        for other in (FIELD, "ideal", "solver", "nash", "learner")
        if other != group
    ]
    measures = dict.fromkeys([measure, "profit", *(o for o in others if o in table), "hands_won"])
    if BOUND in table:
        measures[BOUND] = None
    if any(facts.carry_stacks for facts in cell_facts(results)):
        measures |= dict.fromkeys(SESSION_MEASURES)
    flags = ["plays_like"] if table["plays_like"].notna().any() else []
    return [
        *labels,
        "rank",
        *(["name"] if flags or not made_up else []),
        *traits,
        *measures,
        *flags,
    ]
