"""Paired differences. Where deals are shared, overlapping intervals are no test; this is."""

import dataclasses
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..agents.errors import InputError, shown, unknown
from ..agents.traits import parse_number
from ..model.inputs.players import parse_player
from ..model.measures import FINAL_SHARE, MIN_UNITS, PROFITS, Z, payoff_measure
from ..model.notes import Note
from ..model.table import SHARE, SWEPT, Table
from ..runs.results import Results, ResultsLike, load
from ..runs.schemas import FIELD
from .inference.captions import describe_field, finish, notes_on
from .inference.estimates import Estimates
from .inference.outcomes import field_mean, final_state
from .inference.panel import Panel, by_cell, panels, split_measure
from .inference.types import by_type, type_panels
from .tables.layout import words

POWER = 0.8
WHOLE_FIELD = "(whole field)"


def compare(
    results: ResultsLike,
    a: str | int,
    b: str | int,
    by: str | None = None,
    against: str | None = None,
) -> pd.DataFrame:
    """Compare two players, types or cells.

    Parameters
    ----------
    results
        What `run` returned, its folder, or a model.
    a, b
        Two players, by name or by traits such as `"confidence=0.1,bluff=0"`; two types; or two
        cells, by number or by values such as `"game=holdem"`.
    by
        The measure: by default `profit`, or `session_profit` where stacks are carried. Evolving
        lines and types are first compared by `final_share`.
    against
        The field or one benchmark. By default there is a row for each.

    Returns
    -------
    The `difference` a - b with its interval. `hands_needed` is the hands a pairing, replicates
    included, that would detect a true difference of this size 4 times in 5.
    """
    results = load(results)
    usual = payoff_measure(results.cells["carry_stacks"].all())
    measure, opponents = split_measure(by or usual, against)
    if measure == FINAL_SHARE:
        opponents = opponents or FIELD
    names = set(next(panels(results)).players["name"])
    types = [_type(results, str(side)) for side in (a, b)]
    cells = [
        None if name or str(side) in names else _cell(results, str(side))
        for name, side in zip(types, (a, b), strict=True)
    ]
    notes = [describe_field(results)]
    measures = [measure] if by or opponents else [FINAL_SHARE, measure]
    if types[0] and types[1]:
        parts = list(_of_types(results, [types[0], types[1]], measures, opponents, notes))
    elif any(name and str(side) not in names for name, side in zip(types, (a, b), strict=True)):
        other = str(b if types[0] else a).removeprefix("type=")
        raise unknown("type", other, results.manifest["types"])
    elif cells[0] is not None and cells[1] is not None:
        parts = list(_of_cells(results, cells[0], cells[1], measure, opponents, notes))
    elif cells == [None, None]:
        parts = list(_of_players(results, str(a), str(b), measures, opponents, notes))
    else:
        raise InputError(f"One of {a!r} and {b!r} is a cell. Compare two players, or two cells.")
    table = pd.concat(parts, ignore_index=True)
    table.insert(0, "b", str(b))
    table.insert(0, "a", str(a))
    if ((table["n_units"] < MIN_UNITS) & (table["independent_unit"] != "exact")).any():
        text = f"An interval needs {MIN_UNITS} independent units."
        notes.append(Note(text, advice="Run more replicates."))
    if (table["independent_unit"] == "replicate").any():
        notes.append("The hands needed are to be reached with more replicates, not longer ones.")
    labels = table.columns[2 : table.columns.get_loc("difference")]
    show = [*labels, "difference", "hands_needed"]
    title = f"Paired difference of {a} minus {b}"
    return finish(Table(table, title, show, notes), results)


def _rows(
    labels: dict[str, Any], difference: Estimates, panel: Panel, hands: int, alike: Any
) -> pd.DataFrame:
    """`alike` says that the two sides are known to play identically."""
    table = pd.DataFrame(labels | difference.columns("difference", alike))
    # A test at 5% has this power when the true difference is this many standard errors.
    standard_errors = Z + ndtri(POWER)
    ratio = table["difference_se"] / table["difference"].replace(0, np.nan)
    needed = np.ceil(hands * (standard_errors * ratio) ** 2)
    table["hands_needed"] = np.nan if panel.design.exact else needed
    table["profit_unit"] = panel.design.profit_unit
    return table


def _type(results: Results, text: str) -> str | None:
    name = text.removeprefix("type=")
    return name if name in results.manifest["types"] else None


def _of_types(
    results: Results, names: list[str], measures: list[str], against: str | None, notes: list[str]
) -> Iterator[pd.DataFrame]:
    found = [p for p in type_panels(results, shares=True) if {*names} <= {*p.players["name"]}]
    if not found:
        raise InputError(f"No cell has members of both {names[0]} and {names[1]}.")
    for panel in found:
        notes += notes_on(panel)
        yield from _within([panel], names, measures, against)


def _within(
    cell: list[Panel], names: list[str], measures: list[str], against: str | None
) -> Iterator[pd.DataFrame]:
    """Yield the difference between two rows, over one or more panels of a cell.

    Where nothing is selected, only the last of the `measures` is used.
    """
    panel = cell[0]
    labels = {k: v for k, v in panel.labels.items() if k != "replicate" or len(cell) == 1}
    alike = len(set(panel.kinds[panel.players["name"].isin(names)])) == 1
    hands = sum(p.hands for p in cell)
    for measure in measures if panel.selects else measures[-1:]:
        shares = measure == FINAL_SHARE
        for opponents in [against or FIELD] if against or shares else panel.groups:
            difference = _named(cell, names, measure, opponents).combined(np.array([[1.0, -1.0]]))
            row = labels | {"measure": measure, "against": None if shares else opponents}
            yield _rows(row, difference, panel, hands, alike and not panel.selects)


def _of_players(
    results: Results, a: str, b: str, measures: list[str], against: str | None, notes: list[str]
) -> Iterator[pd.DataFrame]:
    found, missing = False, InputError("There are no results.")
    for cell in by_cell(results, shares=FINAL_SHARE in measures):
        try:
            chosen = [
                [_player(p, side, results.manifest["traits"]) for side in (a, b)] for p in cell
            ]
        except InputError as error:  # A sweep over the grid has other players in other cells.
            missing = error
            continue
        found = True
        notes += [f"{t} is taken as {n}." for t, n in zip((a, b), chosen[0], strict=True) if t != n]
        # Players who are the same in every replicate are compared over all of its draws.
        pooled = set(chosen[0]) <= set(_lasting(cell))
        for some, names in (
            [(cell, chosen[0])] if pooled else zip(([p] for p in cell), chosen, strict=True)
        ):
            notes += notes_on(some[0]) if len(some) == 1 else []
            yield from _within(some, names, measures, against)
    if not found:
        raise missing


def _of_cells(
    results: Results, a: int, b: int, measure: str, against: str | None, notes: list[str]
) -> Iterator[pd.DataFrame]:
    first, second = (list(panels(results, [c], measure == FINAL_SHARE)) for c in (a, b))
    if not first or not second:
        raise InputError(f"Cell {b if first else a} has no finished round. {results.unfinished}")
    x, y = first[0], second[0]
    if "profit" in measure and x.design.profit_unit != y.design.profit_unit:
        raise InputError("One cell's profit is in antes, the other's in big blinds. Try hands_won.")
    hands = min(sum(panel.hands for panel in cell) for cell in (first, second))
    if not (x.design.redrawn or y.design.redrawn) or len(first) == len(second) == 1:
        notes += notes_on(x) + notes_on(y)
    changed = {key for key, value in x.design.swept.items() if y.design.swept[key] != value}
    alike = changed <= x.design.idle_keys

    def difference(labels: dict[str, Any], of_a: Estimates, of_b: Estimates) -> pd.DataFrame:
        copies: Any = True  # Those of their opponents score exactly 0 in both cells.
        for panel in (x, y):
            names = panel.players["name"][panel.copies(labels["against"])]
            copies &= np.isin(labels["name"], names)
        return _rows(labels, of_a + -of_b, x, hands, alike | copies)

    own = bool(x.design.model or y.design.model) and not results.unfinished
    if own or (x.design.changes and y.design.changes):
        (names, ends, _), (_, others, _) = final_state(results, a), final_state(results, b)
        labels = {
            "name": WHOLE_FIELD,
            "measure": [f"final {words(n) if n.startswith(SHARE) else n}" for n in names],
            "against": None,
        }
        yield difference(labels, ends, others).dropna(subset="difference")
    for opponents in (
        [against] if against else [opponents for opponents in x.groups if opponents in y.groups]
    ):
        labels = {"measure": measure, "against": opponents}
        # Within the field, one player's gain is another's loss.
        even = opponents == FIELD and measure in (*PROFITS, "hands_won") and not against
        if not even and measure != FINAL_SHARE:
            means = (field_mean(cell, measure, opponents) for cell in (first, second))
            yield difference({"name": WHOLE_FIELD} | labels, *means)
        if results.manifest["types"]:
            of_a, of_b = (by_type(cell, results.manifest["traits"]) for cell in (first, second))
            names = [name for name in of_a.players["name"] if name in {*of_b.players["name"]}]
            sides = (_named([types], names, measure, opponents) for types in (of_a, of_b))
            yield difference({"name": [f"(type {name})" for name in names]} | labels, *sides)
        names = [name for name in _lasting(first) if name in set(_lasting(second))]
        if names and not any("replicate" in c[0].labels and len(c) == 1 for c in (first, second)):
            sides = (_named(cell, names, measure, opponents) for cell in (first, second))
            yield difference({"name": names} | labels, *sides)


def _lasting(cell: list[Panel]) -> list[str]:
    """Return the players that are the same in every replicate, and so can be pooled by name."""
    design, names = cell[0].design, list(cell[0].players["name"])
    if "players" not in design.redrawn:
        return names
    everyone = pd.concat(panel.players.drop(columns=["replicate", "plays_like"]) for panel in cell)
    alike = everyone.groupby(list(everyone), dropna=False).transform("size") == len(cell)
    listed = everyone[alike & (everyone["id"] < design.players - design.drawn)]
    return list(listed["name"].unique())


def _named(cell: list[Panel], names: list[str], measure: str, opponents: str) -> Estimates:
    scores = {}
    for panel in cell:
        rows = pd.Index(panel.players["name"]).get_indexer(names)
        scores[panel.replicates[0]] = Estimates.of_players(panel, measure, opponents, rows)
    if len(cell) == 1:
        return scores[cell[0].replicates[0]]
    means = Estimates.of_replicates({replicate: s.values for replicate, s in scores.items()})
    return dataclasses.replace(means, bounds=scores[cell[0].replicates[0]].bounds)


def _player(panel: Panel, text: str, traits: list[str]) -> str:
    players = panel.players
    chosen = players["name"] == text
    if not chosen.any() and "=" in text:
        wanted = parse_player(text)
        for key in wanted:
            if key not in ("rule", *traits):
                raise unknown("trait or swept key", key, ["rule", *traits, *panel.labels])
        chosen = _matching(players, wanted)
        if chosen.sum() > 1:  # As everywhere, omitted traits are 0.
            zeros = {trait: "0" for trait in traits[:3] if trait not in wanted}
            narrowed = _matching(players, wanted | zeros)
            chosen = narrowed if narrowed.any() else chosen
    if chosen.sum() > 1:
        some = ", ".join(map(repr, players.loc[chosen, "name"][:3]))
        raise InputError(f"{shown(text)} fits {chosen.sum()} players, such as {some}. Name one.")
    if not chosen.any():
        raise unknown("player", text, players["name"])
    return str(players.loc[chosen, "name"].item())


def _cell(results: Results, text: str) -> int | None:
    """Return the cell that text names, or None if it does not speak of cells."""
    cells = results.cells.rename(columns={key: f"_{key}" for key in results.swept})
    cells = cells.rename(columns=lambda name: name.removeprefix(SWEPT))
    if not results.swept:
        return None
    if text.strip().isdecimal():
        text = f"cell={text}"
    parts = (part.partition("=") for part in text.split(","))
    wanted = {key.strip(): value.strip() for key, _, value in parts}
    if not set(wanted) <= {"cell", *results.swept}:
        return None
    chosen = cells.loc[_matching(cells, wanted), "cell"].tolist()
    if len(chosen) != 1:
        raise InputError(
            f"{shown(text)} fits {len(chosen)} cells. Give a value for each of "
            f"{', '.join(results.swept)}, or a cell's number, from 0 to {len(cells) - 1}."
        )
    return int(chosen[0])


def _matching(table: pd.DataFrame, wanted: dict[str, str]) -> pd.Series:
    chosen = pd.Series(True, table.index)
    for key, text in wanted.items():
        if table[key].dtype.kind in "if":
            number = parse_number(key, text)
            chosen &= table[key].map(lambda v, n=number: math.isclose(v, n, rel_tol=1e-5))
        else:
            chosen &= table[key].astype(str).str.lower() == text.lower()
    return chosen
