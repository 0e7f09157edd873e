"""What a whole population comes to in one cell: its mean score, and where its traits end up."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from ...agents.errors import InputError
from ...model.measures import ROUNDING, Array
from ...model.table import SHARE
from ...runs.results import Results
from .cell_design import CellDesign
from .estimates import Estimates
from .panel import Panel

_BLUR = 1 / 3  # of the range between two clusters of founders


def field_mean(cell: list[Panel], measure: str, opponents: str) -> Estimates:
    """Return the measure over all of the field's hands, from the panels of one cell."""

    def pooled(panel: Panel) -> Estimates:
        others = panel.others.get(opponents, {})
        sums = {
            name: rows.sum(axis=0, keepdims=True) + others.get(name, 0)
            for name, rows in panel.against(opponents).items()
        }
        whole = dataclasses.replace(panel, groups={opponents: sums})
        return Estimates.of_players(whole, measure, opponents)

    if "replicate" not in cell[0].labels:
        return pooled(cell[0])
    return Estimates.of_replicates({panel.replicates[0]: pooled(panel).values for panel in cell})


def reported(results: Results) -> list[str]:
    """Return the user's model reporters that can be averaged."""
    sorts = results.manifest["reporters"].get("population", {})
    return [name for name, sort in sorts.items() if sort != "text"]


def follows_population(results: Results, design: CellDesign) -> bool:
    """Return whether a cell's `final_state` can tell anything that its players do not."""
    return design.changes or bool(reported(results))


class FinalState(NamedTuple):
    """The mean traits, the Gini coefficient, a user's model reporters and the types' shares."""

    names: list[str]
    final: Estimates
    change: Estimates  # since round 0


def final_state(results: Results, cell: int) -> FinalState:
    """Return where a cell's finished replicates end. Each value is over those that have it."""
    finished = results.runs.loc[(results.runs["cell"] == cell) & results.runs["finished"]]
    if finished.empty:
        raise InputError(f"No run of cell {cell} has come to its end. {results.unfinished}")
    census = results.table("population", cell)
    census = census[census["replicate"].isin(finished["replicate"])]
    traits = results.manifest["traits"]
    shares = [SHARE + name for name in results.manifest["types"]]
    names = [*traits, "gini", *reported(results), *shares]
    columns = [f"{name}_mean" if name in traits else name for name in names]
    census = census.sort_values(["replicate", "round"]).set_index("replicate")
    first, last = (census[~census.index.duplicated(end)] for end in ("first", "last"))
    start, end = (table[columns].to_numpy(float, na_value=np.nan) for table in (first, last))

    bounds, blur = np.full((len(names), 2), np.nan), np.zeros(len(names))
    bounds[len(names) - len(shares) :, 0], bounds[len(names) - len(shares) :, 1] = 0, 1
    founders = results.table("players", cell).query("born == 0 and not benchmark")
    for row, trait in enumerate(traits):
        bounds[row], blur[row] = _like_a_share(np.unique(founders[trait].dropna()), end[:, row])

    def across(values: Array, bounds: Array) -> Estimates:
        means = Estimates.of_replicates(dict(zip(last.index, values, strict=True)))
        low, high = (
            np.minimum(bounds[:, 0], values.min(axis=0)),
            np.maximum(bounds[:, 1], values.max(axis=0)),
        )
        return dataclasses.replace(means, bounds=np.column_stack([low, high]), blur=blur)

    moved = bounds - start.mean(axis=0)[:, None]
    return FinalState(names, across(end, bounds), across(end - start, moved))


def _like_a_share(founders: Array, ends: Array) -> tuple[Any, float]:
    """Return the `bounds` and `blur` of a mean trait that mostly says which founders took over.

    That is so if it ends just at the founders' extreme, or if they form two clusters and it ends
    near them. A rare cluster may then win in no replicate, and Student's interval would not know.
    """
    if not len(founders):
        return np.nan, 0.0
    low, high = founders[[0, -1]]
    if abs(np.minimum(ends - low, high - ends).min()) < ROUNDING:
        return (low, high), 0.0
    margin, apart = _BLUR * (high - low), np.diff(founders).max(initial=0) > (high - low) / 2
    return (
        ((low, high), _BLUR)
        if apart and low - margin < ends.mean() < high + margin
        else (np.nan, 0.0)
    )
