"""What each trait and swept key does to the outcome."""

import functools
import operator
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..agents.errors import InputError
from ..model.measures import MIN_UNITS, Array
from ..model.observer import SWEPT
from ..model.solvers.values import TIE
from ..runs.results import Results, ResultsLike, load
from ..runs.schemas import FIELD
from ..runs.sweeps import flattened
from .inference.estimates import Estimates
from .inference.facts import CellFacts, cell_facts
from .inference.outcomes import field_mean, final_state, follows_population, reported
from .inference.panel import Panel, describe_field, finish, panels
from .inference.sensitivity import sobol_indices
from .inference.surface import Surface, fit_surface

OUTCOMES = ("profit", "hands_won")
_NOT_FACTORS = ("cell", "seed", "replicates", "collect_every")


def effects(results: ResultsLike, against: str | None = None) -> pd.DataFrame:
    """Return a row for each `outcome` and `term`, with its `effect` and interval.

    For fixed players, the `kind` is a slope, a curvature or an interaction of a quadratic surface
    over traits and swept keys, against the field and each benchmark. For an evolving population
    it is the `final` mean of a trait, its `change`, or how a swept key moves it. A user's model
    has both, with its model reporters as outcomes. A Sobol design adds `sobol_first` and
    `sobol_total` indices.
    """
    results = load(results)
    notes = [describe_field(results)]
    evolving = results.cells["update"] != ""
    if evolving.any() and not evolving.all():
        raise InputError("Some cells evolve and some do not. Use `compare` on two of them.")
    if evolving.all() and against is not None:
        raise InputError("Under evolution the outcomes are traits. Leave `against` out.")
    parts = []
    if not evolving.all():
        parts += [
            part.assign(profit_unit=profit_unit)
            for profit_unit, cells in results.cells.groupby("profit_unit", sort=False)["cell"]
            for part in _of_traits(results, cells.tolist(), against, notes)
        ]
    if against is None and any(follows_population(results, f) for f in cell_facts(results)):
        # Until a run has ended, a user's model still has the effects of its traits.
        parts += (
            _of_evolution(results, notes) if not parts or results.runs["finished"].any() else ()
        )
    parts += _of_sobol_design(results, notes)
    if not parts:
        raise InputError(
            "Nothing varies here, so there are no effects. Vary a trait, or sweep a key."
        )
    table = pd.concat(parts, ignore_index=True)
    if table["effect_se"].isna().any():
        unit = table.loc[table["effect_se"].isna(), "independent_unit"].iloc[0]
        notes.append(f"An interval needs {MIN_UNITS} independent units, here {unit}s.")
    last = ["outcome", "against", "kind", "term", "effect", "effect_se", "effect_low"]
    last += ["effect_high", "profit_unit", "independent_unit", "n_units"]
    table = table.reindex(columns=[*(name for name in table if name not in last), *last])
    first = next(cell_facts(results))
    table["profit_unit"] = table["profit_unit"].astype(object).fillna(first.profit_unit)
    shown = [name for name in table.loc[:, :"effect"] if table[name].notna().any()]
    table.attrs["show"] = [*shown, "profit_unit"] if table["profit_unit"].nunique() > 1 else shown
    title = "Where the population ends up" if evolving.all() else "Effects of traits and settings"
    return finish(table, results, title, notes)


def _factors(facts: CellFacts) -> dict[str, Any]:
    return {key: value for key, value in facts.labels.items() if key not in _NOT_FACTORS}


def _explain(surface: Surface, notes: list[str]) -> None:
    if surface.centres:
        centre = ", ".join(f"{name} {value:.3g}" for name, value in surface.centres.items())
        notes.append(
            f"Effects are per unit of each term, in the best quadratic fit to this design. "
            f"Slopes hold at its centre: {centre}."
        )
    if surface.confounded:
        notes.append(
            f"This design cannot tell apart from other terms: {', '.join(surface.confounded)}."
        )


def _rows(surface: Surface, fitted: Estimates, **labels: Any) -> pd.DataFrame:
    return pd.DataFrame(
        labels | {"kind": surface.kinds, "term": surface.terms} | fitted.columns("effect")
    )


def _design(results: Results, panel: Panel) -> pd.DataFrame:
    """Return the factors of the players that began the run, have traits and met someone."""
    players = panel.players
    usable = players["confidence"].notna() & (panel.groups[FIELD]["hands"].sum(axis=1) > 0)
    usable &= players["born"] == 0  # One who joined later met another field.
    design = players.loc[usable, [*results.manifest["traits"], "rule"]]
    return design.assign(**_factors(panel.facts))


def _of_traits(
    results: Results, cells: list[int], against: str | None, notes: list[str]
) -> Iterator[pd.DataFrame]:
    """Fit one surface to all players of all cells. Its coefficients are sums over the panels."""
    designs, redrawn, groups = [], [], None
    for panel in panels(results, cells):
        designs.append(_design(results, panel))
        redrawn.append("replicate" in panel.labels)
        groups = [g for g in groups or panel.groups if g in panel.groups]
        notes += [] if redrawn[-1] else panel.notes()
    if not designs or not groups or not sum(map(len, designs)):
        return
    whole = pd.concat(designs, ignore_index=True)
    if whole["rule"].astype(str).equals(whole.get(SWEPT + "rule", pd.Series()).astype(str)):
        del whole[SWEPT + "rule"]
    # A trait that only some rules have sits at its centre for the others, where it has no effect.
    surface = fit_surface(whole.fillna(whole.mean(numeric_only=True)))
    if not surface.terms:
        return
    _explain(surface, notes)
    if any(facts.changed_by_user for facts in cell_facts(results, cells)):
        notes.append("Effects on profit and hands won are of the traits of the first round.")
    carried = all(facts.carry_stacks for facts in cell_facts(results, cells))
    outcomes = (*OUTCOMES, "sessions_won") if carried else OUTCOMES
    keys = [
        (group, measure) for group in ([against] if against else groups) for measure in outcomes
    ]
    if any(redrawn):
        notes.append("Intervals rest on replicates, so they hold for the population drawn from.")
        yield from _by_replicate(results, cells, surface, keys)
        return

    totals: dict[tuple[str, str], Estimates] = {}
    start = 0
    for design, panel in zip(designs, panels(results, cells), strict=True):
        weights, start = surface.weights[:, start : start + len(design)], start + len(design)
        for key in keys:
            scores = Estimates.of_players(panel, key[1], key[0], design.index)
            part = scores.combined(weights)
            totals[key] = totals[key] + part if key in totals else part
    for (group, measure), fitted in totals.items():
        yield _rows(surface, fitted, outcome=measure, against=group)


def _by_replicate(
    results: Results, cells: list[int], surface: Surface, keys: list[tuple[str, str]]
) -> Iterator[pd.DataFrame]:
    """Where players are redrawn, only replicates are independent."""
    outcomes, replicates = [], []
    for panel in panels(results, cells):
        rows = _design(results, panel).index
        scores = [Estimates.of_players(panel, measure, group) for group, measure in keys]
        outcomes.append(np.column_stack([score.values[rows] for score in scores]))
        replicates.append(np.full(len(rows), panel.replicates[0]))
    observed, replicate = np.concatenate(outcomes), np.concatenate(replicates)
    for (group, measure), fitted in zip(keys, surface.jackknife(observed, replicate), strict=True):
        yield _rows(surface, fitted, outcome=measure, against=group)


def _of_evolution(results: Results, notes: list[str]) -> Iterator[pd.DataFrame]:
    done = set(results.runs.loc[results.runs["finished"], "cell"]) or {0}
    cells = list(cell_facts(results, done))
    states = [final_state(results, facts.cell) for facts in cells]
    if any(facts.changes for facts in cells):
        notes.append("A trait's value is its mean over the population, after the last round.")
    else:
        own = slice(len(results.manifest["traits"]), None)
        states = [
            (names[own], final.take(own), change.take(own)) for names, final, change in states
        ]
    missing = [n for names, ends, _ in states for n in np.array(names)[np.isnan(ends.values)]]
    if gaps := [name for name in reported(results) if name in missing]:
        notes.append(f"No value is given where a replicate ended without one: {', '.join(gaps)}.")
    if "sampling" not in results.manifest["experiment"]:
        for facts, (names, final, change) in zip(cells, states, strict=True):
            for kind, found in (("final", final), ("change", change)):
                labels = facts.labels | {"outcome": names, "kind": kind}
                yield pd.DataFrame(labels | found.columns("effect")).dropna(subset="effect")
    surface = fit_surface(pd.DataFrame([_factors(f) for f in cells], range(len(cells))))
    if surface.terms:
        _explain(surface, notes)
        for row, name in enumerate(states[0][0]):
            finals = np.array([final.values[row] for _, final, _ in states])
            if any(facts.model for facts in cells) and np.ptp(finals) <= TIE * abs(finals[0]) + TIE:
                continue  # It is the same in every cell, and its effects would be rounding.
            parts = (
                final.take([row]).combined(surface.weights[:, [cell]])
                for cell, (_, final, _) in enumerate(states)
            )
            fitted = functools.reduce(operator.add, parts)
            yield _rows(surface, fitted, outcome=name).dropna(subset="effect")


def _of_sobol_design(results: Results, notes: list[str]) -> Iterator[pd.DataFrame]:
    sampling = results.manifest["experiment"].get("sampling", {})
    if sampling.get("method") != "sobol":
        return
    if results.unfinished:
        notes.append("Sobol indices need every cell, so they wait until the runs are finished.")
        return
    keys = list(flattened(sampling["ranges"]))
    outcomes: dict[tuple[str, str | None], list[float]] = defaultdict(list)
    cells = list(cell_facts(results))
    for facts in cells:
        if follows_population(results, facts):
            names, final, _ = final_state(results, facts.cell)
            for name, value in zip(names, final.values, strict=True):
                outcomes[name, None].append(value)
        cell = list(panels(results, [facts.cell]))
        for group in facts.benchmarks:
            for measure in OUTCOMES:
                outcomes[measure, group].append(field_mean(cell, measure, group).values[0])
    notes.append(
        "Sobol indices are shares of the variance, between cells, of the population's mean. "
        "Their intervals come from resampling the design, and are conditional on the seed's deals."
    )
    size = sampling["size"] * (len(keys) + 2)
    for start in range(0, len(cells), size):  # once for each cell of any grid
        grid = {key: value for key, value in cells[start].swept.items() if key not in keys}
        for (outcome, against), values in outcomes.items():
            some: Array = np.array(values[start : start + size])
            if len(values) == len(cells) and np.ptp(some) > 0:
                indices = sobol_indices(keys, some, results.manifest["experiment"]["seed"])
                yield indices.assign(**grid, outcome=outcome, against=against)
