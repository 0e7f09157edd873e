"""Quadratic surfaces: of scores over traits and swept keys, and of final values over the keys."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...model.measures import MIN_UNITS, ROUNDING, standard_error, with_interval
from ...model.notes import Kind, Note
from ...model.table import SWEPT
from ...runs.results import Results
from ...runs.schemas import FIELD
from ...runs.sweeps import flattened
from ..fitting.caveats import listed
from ..inference.captions import notes_on
from ..inference.cell_design import CellDesign, cell_designs
from ..inference.estimates import Estimates
from ..inference.panel import Panel, panels
from ..inference.regression import Regression
from ..inference.surface import Surface, Term, fit_surface
from ..tables.layout import words
from .levels import End, notes_for
from .rows import outcomes_of

#: A lack of fit from which the coefficients are a poor summary.
POOR_FIT = 0.02
_NOT_FACTORS = ("cell", "seed", "replicates", "collect_every")
_OF_PLAYERS = ("types.", "population.", "grid.", "players.")
_PER_UNIT = (
    "Effects are per unit of each term, in the best quadratic fit. A slope is an average over the "
    "whole design."
)


def of_traits(results: Results, against: str | None, log: list[str]) -> Iterator[pd.DataFrame]:
    """Fit one surface to all players of all cells that count profit in the same unit."""
    for _, cells in results.cells.groupby("profit_unit", sort=False)["cell"]:
        yield from _of_traits(results, cells.tolist(), against, log)


def _of_traits(
    results: Results, cells: list[int], against: str | None, log: list[str]
) -> Iterator[pd.DataFrame]:
    all_factors, places, notes, groups, redrawn = [], [], [], None, False
    for panel in panels(results, cells):
        all_factors.append(_design(results, panel))
        places += [(panel.design.cell, panel.replicates[0])] * len(all_factors[-1])
        groups = [g for g in groups or panel.groups if g in panel.groups]
        redrawn |= "replicate" in panel.labels
        notes += [] if "replicate" in panel.labels else notes_on(panel)
    if not groups or not places:
        return
    whole = pd.concat(all_factors, ignore_index=True)
    if whole["rule"].astype(str).equals(whole.get(SWEPT + "rule", pd.Series()).astype(str)):
        del whole[SWEPT + "rule"]
    # A trait that only some rules have sits at its centre for the others, where it has no effect.
    whole = whole.fillna(whole.mean(numeric_only=True))
    of_field = [key for key in results.swept if key.startswith(_OF_PLAYERS) and key in whole]
    named = {key: f"opponents' {key}" for key in of_field if key.startswith("types.")}
    surface = fit_surface(whole.rename(columns=named), [named.get(key, key) for key in log])
    if of_field:
        text = (
            f"The terms in {', '.join(map(words, of_field))} hold a player's own traits fixed. "
            "They are effects of meeting other opponents, not of having that value."
        )
        notes.append(Note(text, Kind.CAUTION, "For that, see the cells."))
    if not surface.terms:
        return
    design = list(cell_designs(results, cells))
    if any(cell.changed_by_user for cell in design):
        notes.append("Effects on profit and hands won are of the traits of the first round.")
    if redrawn:
        notes.append("Intervals rest on replicates, so they hold for the population drawn from.")
    outcomes = outcomes_of(all(cell.carry_stacks for cell in design))
    fits = {
        (g, m): Regression(surface) for g in ([against] if against else groups) for m in outcomes
    }
    for factors, panel in zip(all_factors, panels(results, cells), strict=True):
        for (opponents, measure), fit in fits.items():
            fit.add(Estimates.of_players(panel, measure, opponents, factors.index))
    in_cell, in_replicate = np.array(places).T
    for (opponents, measure), fit in fits.items():
        # Where players are redrawn, only replicates are independent.
        fitted = surface.jackknife(fit.values, in_replicate) if redrawn else fit.coefficients
        # Within a field, one player's gain is another's loss, whatever the cell.
        even = [opponents == FIELD and _of_cells(term, in_cell) for term in surface.terms]
        rows = _rows(results, fit, fitted, in_cell, _idle(surface, design) | even, notes)
        yield rows.assign(outcome=measure, against=opponents, profit_unit=design[0].profit_unit)


def of_ends(results: Results, ends: Sequence[End], log: list[str]) -> Iterator[pd.DataFrame]:
    cells = [end.design for end in ends]
    surface = fit_surface(pd.DataFrame(list(map(_factors, cells)), range(len(cells))), log)
    units = {design.profit_unit for design in cells}
    for row, name in enumerate(ends[0].state.names if surface.terms else ()):
        fit = Regression(surface)
        for end in ends:
            fit.add(end.state.final.take([row]))
        # If it is the same in every cell, a user's model was not given that key.
        same = np.ptp(fit.values) <= ROUNDING * (1 + abs(fit.values[0]))
        if np.isnan(fit.values).any() or (same and any(design.model for design in cells)):
            continue
        notes = [note for end in ends for note in notes_for(results, end, row)]
        in_cell = np.array([design.cell for design in cells])
        rows = _rows(results, fit, fit.coefficients, in_cell, _idle(surface, cells), notes)
        yield rows.assign(outcome=name, profit_unit=min(units) if len(units) == 1 else None)


def _factors(design: CellDesign) -> dict[str, Any]:
    return {key: value for key, value in design.labels.items() if key not in _NOT_FACTORS}


def _design(results: Results, panel: Panel) -> pd.DataFrame:
    """Return the factors of the players that began the run, have traits and met someone."""
    players = panel.players
    usable = players["confidence"].notna() & (panel.groups[FIELD]["hands"].sum(axis=1) > 0)
    usable &= players["born"] == 0  # One who joined later met another field.
    factors = players.loc[usable, [*results.manifest["traits"], "rule"]]
    return factors.assign(**_factors(panel.design))


def _idle(surface: Surface, cells: Sequence[CellDesign]) -> Any:
    idle = set.intersection(*(design.idle_keys for design in cells))
    return np.array([not idle.isdisjoint(term.keys) for term in surface.terms])


def _of_cells(term: Term, cells: Any) -> bool:
    """Return whether a term is the same for all players of each cell."""
    return not np.diff(term.values)[np.diff(cells) == 0].any()


def _rows(
    results: Results, fit: Regression, fitted: Estimates, cells: Any, zero: Any, notes: list[str]
) -> pd.DataFrame:
    """`cells` has the cell of each row of the design, and `zero` the terms known to be 0."""
    terms, notes = fit.surface.terms, list(dict.fromkeys([*_explained(fit.surface), *notes]))
    spans = np.array([term.span for term in terms])
    columns = fitted.columns("effect", zero, spans)
    if sampling := results.manifest["experiment"].get("sampling"):
        # What the surface misses of one key lands, by the luck of the design, on the others.
        each = len(flattened(sampling["ranges"])) + 2 if sampling["method"] == "sobol" else 1
        drawn = fit.surface.jackknife(fit.values, cells // each % sampling["size"])
        error = standard_error(drawn.influences.to_numpy(), drawn.units)
        error = np.hypot(columns["effect_se"], np.where(error * spans < ROUNDING, 0, error))
        if fitted.unit == "exact" or drawn.units < np.min(fitted.units):
            columns |= {"independent_unit": "sample", "n_units": drawn.units}
        columns |= with_interval("effect", columns["effect"], error, columns["n_units"])
        notes.append("Intervals include the luck of which cells were sampled.")
    return pd.DataFrame(
        {"kind": [term.kind for term in terms], "term": [term.name for term in terms]}
        | columns
        | {"span": spans}
        | fit.lack_of_fit()
        | {"notes": [[_PER_UNIT, *notes]] * len(terms)}
    )


def _explained(surface: Surface) -> Iterator[str]:
    if surface.confounded:
        terms = listed(map(words, surface.confounded))
        yield f"This design cannot tell apart from other terms: {terms}."
    for key in surface.uneven:
        text = f"The values of {words(key)} leave most of their range empty, so it has no curve."
        advice = f"Read the cells, or try a log scale: `--log {key.split()[-1]}`."
        yield Note(text, Kind.CAUTION, advice)
    if len(surface.basis) == surface.basis.shape[1] > 2:
        yield "The fit has a term for every point, so nothing tests it between them."


def fits_poorly(rows: pd.DataFrame) -> pd.Series:
    """Return which rows are terms of a surface whose lack of fit is large, and surely above 0."""
    misfit = rows.reindex(columns=["lack_of_fit", "lack_of_fit_low"])
    return (misfit["lack_of_fit"] >= POOR_FIT) & (misfit["lack_of_fit_low"] != 0)


def on_lack_of_fit(table: pd.DataFrame, left_out: bool) -> list[str]:
    """Return notes that give each surface's lack of fit, and a warning if any is large."""
    if "lack_of_fit" not in table:
        return []
    fits = table.dropna(subset="lack_of_fit").drop_duplicates(["outcome", "against", "profit_unit"])
    told, poor = [], []
    for row, fails in zip(fits.itertuples(), fits_poorly(fits), strict=True):
        name = words(row.outcome) + ("" if pd.isna(row.against) else f" against {row.against}")
        name += f" in {row.profit_unit}" if fits["profit_unit"].nunique() > 1 else ""
        unsure = row.lack_of_fit_se > 0
        ends = f" ({row.lack_of_fit_low:.0%} to {row.lack_of_fit_high:.0%})" if unsure else ""
        few = f" (no interval from under {MIN_UNITS} units)" if pd.isna(row.lack_of_fit_se) else ""
        told.append(f"{name} {row.lack_of_fit:.0%}{ends}{few}")
        poor += [name] if fails else []
    notes = [
        f"Lack of fit, the share of variance that is neither fitted nor noise: {'; '.join(told)}."
    ]
    warning = f"A quadratic fits poorly: {'; '.join(poor)}."
    if left_out:
        advice = "`--kind slope,curvature,interaction` prints them all the same."
        return [Note(f"{warning} So no fitted effects are shown.", Kind.CAUTION, advice)]
    warning += (
        " A slope may then have the wrong sign at some values, and a peak or dip may not be there."
    )
    advice = "Read the cells or the ranking, or `compare` neighbours."
    return [*notes, Note(warning, Kind.CAUTION, advice)] if poor else notes
