"""Who does best, and how sure that is."""

from typing import Any

import numpy as np
import pandas as pd

from ..agents.errors import InputError, unknown
from ..agents.traits import TRAITS
from ..model.inputs.players import NAMED
from ..model.measures import MEASURES, SESSION_MEASURES, SHARE_LEFT
from ..model.notes import LOWER_BOUND
from ..model.play.ledger import PAIRWISE_BLOCKS
from ..runs.results import Results, ResultsLike, load
from ..runs.schemas import BOUND_COLUMNS, FIELD
from . import orders
from .inference.captions import describe_field, finish, notes_on
from .inference.facts import cell_facts
from .inference.panel import Panel, panels, split_measure
from .inference.types import type_panels
from .metagame.invasion import Selection
from .orders import BOUND
from .tables.layout import words

_OF_PLAYERS = ("nash_average", "alpha_rank", "exploitability", BOUND)
_RESAMPLED = f"Its intervals, from resampling {PAIRWISE_BLOCKS} blocks of deals, are approximate."


def rank(
    results: ResultsLike,
    by: str | None = None,
    against: str = FIELD,
    *,
    group: str | None = None,
    size: int | None = None,
    selection: float | None = None,
) -> pd.DataFrame:
    """Return the players of each cell from best to worst, with intervals for scores and ranks.

    `by` is a measure, by default `profit`, or `final_share` where the population evolves. It may
    also be `nash_average`, `alpha_rank` (among `size` players, with `selection`), `exploitability`
    or `exploitability_bound` (the last two least first). `against` is the field or a benchmark, and
    applies to every measure without `_vs_` in its name. `group="type"` ranks the types.

    The 95% intervals of the ranks hold for all rows at once. `attrs["notes"]` has the caveats.
    """
    results = load(results)
    measure, opponents = split_measure(by or "profit", against, _OF_PLAYERS)
    opponents = opponents or FIELD
    if measure in _OF_PLAYERS and opponents != FIELD:
        raise InputError(f"{measure} is not measured against {opponents}. Leave `against` out.")
    if group not in (None, "type"):
        raise unknown("group", group, ["type"])
    if group and measure in _OF_PLAYERS:
        raise InputError(f"{measure} is of single players. Leave `group` out.")
    given = {k: v for k, v in (("size", size), ("selection", selection)) if v is not None}
    if given and measure != "alpha_rank":
        raise InputError(f"{min(given)} is for ranking by alpha_rank. Leave it out.")
    population = Selection.checked(given)

    parts, notes, used = [], [describe_field(results)], dict[str, None]()
    for panel in (type_panels if group else panels)(results, shares=True):
        own = SHARE_LEFT if by is None and opponents == FIELD and panel.selects else measure
        parts.append(_ranking(results, panel, own, opponents, population))
        notes += notes_on(panel)
        used[own] = None
    table = pd.concat(parts, ignore_index=True)
    notes += _notes(table, measure, population)
    table.attrs["show"] = _shown(table, results, list(used), opponents)
    whom = f" against {'the field' if opponents == FIELD else opponents}"
    ways = (words(m) + ("" if m in (*_OF_PLAYERS, SHARE_LEFT) else whom) for m in used)
    title = f"{'Types' if group else 'Players'} ranked by {' or '.join(ways)}"
    return finish(table, results, title.replace(words(BOUND), "exploitability bound"), notes)


def _ranking(
    results: Results, panel: Panel, measure: str, group: str, population: Selection
) -> pd.DataFrame:
    sums, players = panel.against(group), panel.players
    columns: dict[str, Any] = {}
    for name in [*MEASURES, *SESSION_MEASURES] if panel.facts.session else MEASURES:
        columns |= panel.estimate(name, group)
    for other in panel.groups:
        if other != FIELD or group != FIELD:
            columns |= panel.estimate("profit", other, f"profit_vs_{other}")
    for names in (["exploitability"], BOUND_COLUMNS):
        if names[0] in players and players[names[0]].notna().any():
            columns |= {name: players[name].to_numpy() for name in names}
    if "living" in panel.groups[FIELD]:
        columns |= panel.estimate(SHARE_LEFT, FIELD)
        columns["extinct"] = columns[SHARE_LEFT] == 0

    if measure == "exploitability":
        order = orders.by_exploitability(panel)
    elif measure == BOUND:
        order = orders.by_bound(panel)
    elif measure == "nash_average":
        order = orders.by_nash_average(results, panel)
    elif measure == "alpha_rank":
        order = orders.by_alpha_rank(results, panel, population)
    else:
        order = orders.by_measure(panel, measure, group, columns)
    low, high = order.ends or (np.nan * order.place,) * 2
    places = {"rank": order.place, "rank_low": low, "rank_high": high}

    if panel.of_types:
        described, known = {"type": players["name"], "members": players["members"]}, {}
    else:
        described = {name: players[name] for name in ("name", "type") if name in players}
        known = {name: players[name] for name in ("plays_like", "id")}
    units = len(panel.units) if measure == SHARE_LEFT else panel.units_against(group)
    table = pd.DataFrame(
        panel.labels
        | {name: pd.array(ranked, "Int64") for name, ranked in places.items()}
        | described
        | {name: players[name] for name in ("rule", *results.manifest["traits"])}
        | ({"traits_of": "first round"} if panel.facts.changed_by_user else {})
        | columns
        | order.columns
        | known
        | {"against": group, "n_hands": sums["hands"].sum(axis=1).round().astype(np.int64)}
        | panel.context(units)
    )
    if measure == SHARE_LEFT:  # Of those who tie, the longer-lived come first.
        table = table.sort_values("n_hands", ascending=False, kind="stable")
    return table.sort_values("rank", kind="stable")


def _notes(table: pd.DataFrame, measure: str, population: Selection) -> list[str]:
    notes = []
    if "members" in table:
        notes.append("A type's traits are the means of its members at the start.")
    elif _twins(table):
        notes.append("Some players play identically: `plays_like` names the first of each kind.")
    if table.loc[table["confidence"].notna(), "rule"].nunique() > 1:
        notes.append("The same trait value means different things under different rules.")
    if "extinct" in table and table["extinct"].any():
        notes.append("The extinct have no descendant left in any replicate.")
    if BOUND in table and table[f"{BOUND}_se"].any():
        notes.append(LOWER_BOUND)
    sampled = [_RESAMPLED] if (table["independent_unit"] != "exact").any() else []
    if measure == "nash_average":
        notes.append(
            "The Nash average is the profit against the equilibrium mix of this field "
            "(`nash_weight`), so it is at most 0."
        )
    if measure == "alpha_rank":
        notes.append(
            "Alpha-rank is the share of time that a population with rare mutations spends on "
            f"each player, {population}."
        )
    return [*notes, *sampled] if measure in ("nash_average", "alpha_rank") else notes


def _twins(table: pd.DataFrame) -> bool:
    """Return whether any play identically, other than the copies that make up a type."""
    if "plays_like" not in table or "type" not in table:
        return "plays_like" in table and bool(table["plays_like"].notna().any())
    kinds = table["plays_like"].fillna(table["name"])
    return bool((table.groupby(kinds)["type"].nunique() > 1).any())


def _shown(table: pd.DataFrame, results: Results, used: list[str], group: str) -> list[str]:
    """Return the few columns that a reader wants first."""
    labels = list(table.columns[: table.columns.get_loc("rank")])
    varied = [key for key in ("rule", *results.manifest["traits"]) if table[key].nunique() > 1]
    # A name made from the traits says nothing beside them.
    made_up = "name" in table and table["name"].str.fullmatch(r"c\S+ r\S+ b[\d./e-]+( .*)?").all()
    traits = [key for key in table if key in varied or (made_up and key in TRAITS)]
    cells = list(cell_facts(results))
    own = (name for facts in cells for name in facts.benchmarks if name not in NAMED)
    marks = [name for name in (FIELD, "ideal", "solver", "nash", "learner", *own) if name != group]
    measures = [*used, "nash_weight"]
    if "extinct" in table and table["extinct"].any():
        measures += [SHARE_LEFT, "extinct"]
    measures += ["profit", *(f"profit_vs_{name}" for name in marks)]
    measures += ["hands_won", BOUND] if used != [SHARE_LEFT] else []
    if any(facts.carry_stacks for facts in cells):
        measures += SESSION_MEASURES
    flags = ["plays_like"] if _twins(table) else []
    names = [*(["name"] if flags or not made_up else []), "type", "members"]
    shown = dict.fromkeys([*labels, "rank", *names, *traits, *measures, *flags])
    return [name for name in shown if name in table]
