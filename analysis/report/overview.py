"""The sections on all cells together."""

import contextlib

import pandas as pd

from ...agents.errors import InputError
from ...model.table import SHARE, Table
from ...runs.results import Results
from .. import figures
from ..figures.histories import reporter_over_time
from ..figures.intervals import FAMILIES
from ..inference.cell_design import cell_designs
from ..inference.outcomes import follows_population, reported
from ..ranking import rank
from ..tables.effects import FITTED, LEFT_OUT, SOBOL, swept_keys
from ..tables.layout import words
from ..trait_effects import effect_table, effects
from .section import BARS, Exhibit, Section, file_name

MAX_EFFECTS = 40  # rows of a figure
MAX_FIGURES = 12  # of one kind
_CAPTIONS = {
    "ends": "The population after the last round, and its change since the start.",
    "surface": "How much each term of a quadratic fit moves {}, over its keys' ranges.",
    "sobol": "Sobol indices: how much of the variance of {} each key accounts for.",
}
_AVERAGED = (
    "averaged over replicates. A band is the 95% interval for each round. "
    "With under five replicates, thin lines show each instead."
)


def cells(results: Results) -> Section:
    section, sampled = Section("Cells of the sweep"), "sampling" in results.manifest["experiment"]
    with section.optional("table of cells"):
        table = effects(results, kind=["final", "mean", *([] if sampled else ["best"])])
        keys = swept_keys(table)
        varied = (
            (rows, outcome, key)
            for kind in ("final", "best", "mean")
            for outcome, rows in table[table["kind"] == kind].groupby("outcome", sort=False)
            if rows["effect"].nunique() > 1
            for key in (keys if sampled else [None])
        )
        for _, (rows, outcome, key) in zip(range(MAX_FIGURES), varied, strict=False):
            with section.optional(f"figure of {words(outcome)}"):
                drawn = figures.across_cells(rows, x=key)
                caption = f"Each cell's {rows['kind'].iloc[0]} {words(outcome)}. {BARS}"
                if rows["kind"].iloc[0] == "best":
                    caption += " It is that of the player who won most, or the mean of any who tie."
                section.draw(file_name("cells", outcome, key), drawn, caption)
        section.exhibits.append(Exhibit("cells", table))
    return section


def types(results: Results) -> Section:
    section, table = Section("Types"), rank(results, group="type")
    if not results.swept:
        section.draw("types", figures.ranking(table, hue=None), f"Types from best to worst. {BARS}")
    section.exhibits.append(Exhibit("types", table))
    return section


def fitted(results: Results) -> Section:
    section = Section("Effects")
    with section.optional("effects"):
        table = effect_table(results, means=False)
        if poor := LEFT_OUT in (Table.of(table).parts or {}):
            table = table[~table["kind"].isin(FITTED)]
        if results.swept:  # The cells have a section of their own.
            table = table[table["kind"].isin([*FITTED, *SOBOL])]
        for family, kinds in FAMILIES.items():
            rows = table[table["kind"].isin(kinds) & table["effect"].notna()]
            if family == "ends":  # Reporters have scales of their own, and so figures of their own.
                rows = rows[~rows["outcome"].isin(reported(results))]
            for outcome in [None] if family == "ends" else rows["outcome"].unique():
                some = rows if outcome is None else rows[rows["outcome"] == outcome]
                if some["term"].nunique() > MAX_EFFECTS:
                    some = some[some["kind"] == "slope"]
                if some["effect"].any() and len(some) <= 2 * MAX_EFFECTS:
                    name = file_name("effects", "" if family == "surface" else family, outcome)
                    caption = _CAPTIONS[family].format(words(outcome or ""))
                    section.draw(name, figures.trait_effects(some), f"{caption} {BARS}")
        if len(table):
            section.exhibits.append(Exhibit("effects", table))
        elif poor:
            section.remarks.append("A quadratic fits poorly, so no fitted effects are shown.")
    if results.swept and "sampling" not in results.manifest["experiment"]:
        with contextlib.suppress(InputError):  # Only a population that changes has any.
            section.exhibits.append(Exhibit("changes", effects(results, kind="change")))
    return section


def over_time(results: Results, cell: int | None) -> Section:
    """Return the history of one cell, or of all overlaid."""
    chosen = list(cell_designs(results, None if cell is None else [cell]))
    own = results.manifest["reporters"].get("population", {})
    where = "" if cell is None or not results.swept else f", cell {cell}"
    section = Section(f"{'Over' if own else 'Traits over'} time{where}")
    if not any(follows_population(results, design) for design in chosen):
        return section
    history = results.table("population", cell)
    sampled = cell is None and "sampling" in results.manifest["experiment"]
    if any(design.changes for design in chosen) and not sampled:
        _draw_moving(section, history.drop(columns=list(own)), results, len(chosen) > 1)
    for number, name in enumerate(reported(results)[:MAX_FIGURES] if len(chosen) == 1 else (), 1):
        if history[name].notna().any():
            drawn = reporter_over_time(history, name)
            section.draw(f"reporter-{number}", drawn, f"The reporter {name}, {_AVERAGED}")
    return section


def _draw_moving(section: Section, history: pd.DataFrame, results: Results, overlaid: bool) -> None:
    kinds = results.manifest["types"]
    if not overlaid:
        if kinds:
            with section.optional("figure of the types"):
                drawn = figures.shares_over_time(history)
                section.draw("shares-over-time", drawn, f"Each type's share, {_AVERAGED}")
        with section.optional("figure"):
            drawn = figures.traits_over_time(history)
            section.draw("traits-over-time", drawn, f"The population's mean traits, {_AVERAGED}")
        return
    with section.optional("figure of all cells"):
        for name in kinds[-1:] if len(kinds) == 2 else kinds[:MAX_FIGURES]:  # Two add up to 1.
            drawn = figures.shares_over_time(history, type=name, cells=results.cells)
            caption = f"The {words(SHARE + name)} in each cell, {_AVERAGED}"
            section.draw(file_name("share-over-time", name), drawn, caption)
        for trait in results.manifest["traits"]:
            if history[f"{trait}_mean"].nunique() > 1:
                drawn = figures.traits_over_time(history, trait=trait, cells=results.cells)
                caption = f"Mean {words(trait)} in each cell, {_AVERAGED}"
                section.draw(file_name(trait, "over-time"), drawn, caption)
