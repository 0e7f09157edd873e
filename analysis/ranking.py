"""Who does best, and how sure that is."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..agents.errors import InputError, unknown
from ..agents.rules import RULES
from ..agents.traits import TRAITS
from ..model.inputs.players import NAMED
from ..model.measures import (
    FINAL_SHARE,
    LAST_TENTH,
    MEASURES,
    OF_CARRIED_STACKS,
    SESSION_MEASURES,
    units_of,
)
from ..model.notes import LOWER_BOUND, Note
from ..model.play.ledger import PAIRWISE_BLOCKS
from ..model.table import Table
from ..runs.results import Results, ResultsLike, load
from ..runs.schemas import BOUND_COLUMNS, FIELD
from . import rank_methods
from .inference.captions import describe_field, finish, notes_on
from .inference.cell_design import cell_designs
from .inference.panel import Panel, estimate_of, panels, split_measure, stacked
from .inference.types import type_panels
from .metagame.invasion import Selection
from .rank_methods import BOUND, Order
from .tables.layout import CODE, words

MAX_STACKED = 100_000  # rows times units, of panels that are estimated together
_OF_PLAYERS = ("nash_average", "alpha_rank", "exploitability", BOUND)
_OF_THE_FIELD = (*_OF_PLAYERS, FINAL_SHARE)
_RESAMPLED = f"Its intervals, from resampling {PAIRWISE_BLOCKS} blocks of deals, are approximate."


def rank(
    results: ResultsLike,
    by: str | None = None,
    against: str | None = None,
    *,
    group: str | None = None,
    size: int | None = None,
    selection: float | None = None,
) -> pd.DataFrame:
    """Rank the players of each cell from best to worst.

    Parameters
    ----------
    results
        What `run` returned, its folder, or a model.
    by
        A measure: by default `profit`, `session_profit` where stacks are carried, and `final_share`
        where the population evolves. It may also be `nash_average`, `alpha_rank`, `exploitability`
        or `exploitability_bound` (the last two least first).
    against
        The field or a benchmark: by default the experiment's `against`, or else the field. It
        applies to every measure without `_vs_` in its name.
    group
        With `"type"`, the types are ranked.
    size, selection
        The population and the strength of selection, for `alpha_rank`.

    Returns
    -------
    A row for each player, with intervals for scores and ranks. The 95% intervals of the ranks hold
    for all rows at once. `attrs["notes"]` has the caveats.
    """
    results = load(results)
    measure, opponents = split_measure(by or "profit", against, _OF_PLAYERS)
    opponents = opponents or (FIELD if measure in _OF_THE_FIELD else usual_opponents(results))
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
    learning = False
    for alike in _stacks((type_panels if group else panels)(results, shares=True)):
        usual = FINAL_SHARE if opponents == FIELD and alike[0].selects else alike[0].design.payoff
        own = measure if by else usual
        learning |= any(opponents in panel.learning for panel in alike)
        parts.append(_ranking(results, alike, own, opponents, population))
        notes += [note for panel in alike for note in notes_on(panel)]
        used[own] = None
    table = pd.concat(parts, ignore_index=True)
    notes += _notes(table, measure, population)
    show = _shown(table, results, list(used), opponents, learning)
    whom = f" against {'the field' if opponents == FIELD else opponents}"
    ways = (words(m) + ("" if m in _OF_THE_FIELD else whom) for m in used)
    title = f"{'Types' if group else 'Players'} ranked by {' or '.join(ways)}"
    title = title.replace(words(BOUND), "exploitability bound")
    return finish(Table(table, title, show, notes), results)


def usual_opponents(results: Results) -> str:
    """Return whom the experiment's question is about. Under evolution, that is the field."""
    cells = results.cells
    evolves = ((cells["update"] != "") | cells["hooks"].str.contains("evolve")).any()
    return FIELD if evolves else str(results.manifest["experiment"].get("against", FIELD))


def leaders(ranking: pd.DataFrame, most: int, advice: str = "") -> pd.DataFrame:
    """Return a ranking cut to `most` rows: the best of each cell, and if they fit, replicate."""
    if len(ranking) <= most:
        return ranking
    rows, keys = ranking, [key for key in ("cell", "replicate") if key in ranking]
    if len(keys) == 2 and rows.groupby(keys).ngroups > most:
        rows = rows[rows["replicate"] == rows.groupby("cell")["replicate"].transform("min")]
    groups = rows.groupby(keys or (lambda row: 0), sort=False)
    short = groups.head(max(most // 2 // groups.ngroups, 1)).head(most)
    each = f" of each {' and '.join(keys)}" if keys else ""
    text = f"These are the best{each}: {len(short)} of {len(ranking):,} rows."
    for key in keys:
        if (shown := short[key].nunique()) < (count := ranking[key].nunique()):
            text += f" Only the first {shown} of {count:,} {key}s are here."
    return Table.of(short).noting(Note(text, advice=advice)).frame()


def _stacks(everyone: Iterable[Panel]) -> Iterator[list[Panel]]:
    """Gather successive panels that have the same columns, since small ones are slow one by one."""

    def columns_of(panel: Panel) -> Any:
        design, columns = panel.design, [list(panel.labels), list(panel.groups[FIELD])]
        kind = (
            design.game,
            design.independent_unit,
            design.changes,
            design.changed_by_user,
            design.payoff,
        )
        bounded = BOUND in panel.players and panel.players[BOUND].notna().any()
        return columns, bounded, list(panel.groups), len(panel.units), kind, panel.selects

    for _, alike in itertools.groupby(everyone, columns_of):
        stack, size = list[Panel](), 0
        for panel in alike:
            stack.append(panel)
            if (size := size + panel.groups[FIELD]["hands"].size) > MAX_STACKED:
                yield stack
                stack, size = [], 0
        if stack:
            yield stack


def _ranking(
    results: Results, alike: list[Panel], measure: str, opponents: str, population: Selection
) -> pd.DataFrame:
    first, sums = alike[0], stacked(alike, opponents)
    players = pd.concat([panel.players for panel in alike], ignore_index=True)
    columns: dict[str, Any] = {}
    for name in [*MEASURES, *SESSION_MEASURES] if first.design.session else MEASURES:
        columns |= estimate_of(alike, name, opponents)
    for name, other in itertools.product(
        dict.fromkeys(["profit", first.design.payoff]), first.groups
    ):
        if other != FIELD or opponents != FIELD:
            columns |= estimate_of(alike, name, other, f"{name}_vs_{other}")
    for names in (["exploitability"], BOUND_COLUMNS):
        if names[0] in players and players[names[0]].notna().any():
            columns |= {name: players[name].to_numpy() for name in names}
    if "living" in first.groups[FIELD]:
        columns |= estimate_of(alike, FINAL_SHARE, FIELD)
        columns["extinct"] = columns[FINAL_SHARE] == 0

    sizes = [len(panel.players) for panel in alike]
    errors = np.split(columns.get(f"{measure}_se", np.zeros(0)), np.cumsum(sizes)[:-1])
    found = [
        _order(results, panel, measure, opponents, population, own)
        for panel, own in zip(alike, errors, strict=True)
    ]
    ends = ((o.place, *(o.ends or (np.nan * o.place,) * 2)) for o in found)
    places = dict(zip(("rank", "rank_low", "rank_high"), np.hstack(list(ends)), strict=True))
    owner = np.repeat(np.arange(len(alike)), sizes)
    labels = pd.DataFrame([panel.labels for panel in alike]).iloc[owner].reset_index(drop=True)

    if first.of_types:
        described, known = {"type": players["name"], "members": players["members"]}, {}
    else:
        described = {name: players[name] for name in ("name", "type") if name in players}
        known = {name: players[name] for name in ("plays_like", "id")}
    units = len(first.units) if measure == FINAL_SHARE else units_of(sums, first.design.changes)
    hands = sums["hands"].sum(axis=1).round().astype(np.int64)
    table = pd.DataFrame(
        dict(labels.items())
        | {name: pd.array(ranked, "Int64") for name, ranked in places.items()}
        | described
        | {name: players[name] for name in ("rule", *results.manifest["traits"])}
        | ({"traits_of": "first round"} if first.design.changed_by_user else {})
        | columns
        | {name: np.concatenate([o.columns[name] for o in found]) for name in found[0].columns}
        | known
        | {"against": opponents, "n_hands": hands}
        | first.context(units)
    )
    # Of lines that tie, the longer-lived come first.
    return table.iloc[np.lexsort((-hands * (measure == FINAL_SHARE), places["rank"], owner))]


def _order(
    results: Results, panel: Panel, measure: str, opponents: str, population: Selection, errors: Any
) -> Order:
    if measure == "exploitability":
        return rank_methods.by_exploitability(panel)
    if measure == BOUND:
        return rank_methods.by_bound(panel)
    if measure == "nash_average":
        return rank_methods.by_nash_average(results, panel)
    if measure == "alpha_rank":
        return rank_methods.by_alpha_rank(results, panel, population)
    return rank_methods.by_measure(panel, measure, opponents, errors)


def _notes(table: pd.DataFrame, measure: str, population: Selection) -> list[str]:
    notes = []
    if "members" in table:
        notes.append("A type's traits are the means of its members at the start.")
    elif _twins(table):
        notes.append("Some players play identically. Each plays like the first of its kind.")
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
            "(the Nash weights), so it is at most 0."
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


def _shown(
    table: pd.DataFrame, results: Results, used: list[str], opponents: str, learning: bool
) -> list[str]:
    """Return the few columns that a reader wants first."""
    labels = list(table.columns[: table.columns.get_loc("rank")])
    # Where only some rules have a trait, the others are as if at its default.
    usual = {t: v.default for rule in RULES.values() for t, v in rule.possible_traits.items()}
    filled = table.assign(**{t: table[t].fillna(usual[t]) for t in {*usual} & {*table} - {*TRAITS}})
    varied = [key for key in ("rule", *results.manifest["traits"]) if filled[key].nunique() > 1]
    # A name made from the traits says nothing beside them.
    made_up = "name" in table and table["name"].str.fullmatch(CODE).all()
    traits = [key for key in table if key in varied or (made_up and key in TRAITS)]
    cells = list(cell_designs(results))
    own = (name for design in cells for name in design.benchmarks if name not in NAMED)
    marks = [
        name for name in (FIELD, "ideal", "solver", "nash", "learner", *own) if name != opponents
    ]
    measures = [*used, "nash_weight"]
    if "extinct" in table and table["extinct"].any():
        measures += [FINAL_SHARE, "extinct"]
    for payoff in dict.fromkeys(design.payoff for design in cells):
        measures += [payoff, *([LAST_TENTH] if learning else [])]
        measures += [f"{payoff}_vs_{name}" for name in marks]
    measures += ["hands_won", BOUND] if used != [FINAL_SHARE] else []
    if any(design.carry_stacks for design in cells):
        measures += OF_CARRIED_STACKS
    flags = ["plays_like"] if _twins(table) else []
    names = [*(["name"] if flags or not made_up else []), "type", "members"]
    shown = dict.fromkeys([*labels, "rank", *names, *traits, *measures, *flags])
    return [name for name in shown if name in table]
