"""What a whole population comes to in one cell: its mean score, and where its traits end up."""

import dataclasses

import numpy as np
import pandas as pd

from ...agents.errors import InputError
from ...runs.results import Results
from .estimates import Estimates
from .facts import CellFacts
from .panel import Panel


def field_mean(cell: list[Panel], measure: str, group: str) -> Estimates:
    """Return the measure over all of the field's hands, from the panels of one cell."""

    def pooled(panel: Panel) -> Estimates:
        others = panel.others.get(group, {})
        sums = {
            name: rows.sum(axis=0, keepdims=True) + others.get(name, 0)
            for name, rows in panel.against(group).items()
        }
        whole = dataclasses.replace(panel, groups={group: sums})
        return Estimates.of_players(whole, measure, group)

    if "replicate" not in cell[0].labels:
        return pooled(cell[0])
    return Estimates.of_replicates({panel.replicates[0]: pooled(panel).values for panel in cell})


def reported(results: Results) -> list[str]:
    """Return the user's model reporters that can be averaged."""
    sorts = results.manifest.get("reporters", {}).get("population", {})
    return [name for name, sort in sorts.items() if sort != "text"]


def follows_population(results: Results, facts: CellFacts) -> bool:
    """Return whether a cell's `final_state` can tell anything that its players do not."""
    return facts.changes or bool(reported(results))


def final_state(results: Results, cell: int) -> tuple[list[str], Estimates, Estimates]:
    """Return the names, last values and changes of the mean traits, the Gini coefficient and a
    user's model reporters.
    """
    finished = results.runs.loc[(results.runs["cell"] == cell) & results.runs["finished"]]
    if finished.empty:
        raise InputError(f"No run of cell {cell} has come to its end. {results.unfinished}")
    census = results.table("population", cell)
    census = census[census["replicate"].isin(finished["replicate"])]
    traits, own = results.manifest["traits"], reported(results)
    names = [*traits, "gini", *own]
    columns = [*(f"{trait}_mean" for trait in traits), "gini", *own]
    census = (
        census.sort_values(["replicate", "round"]).set_index("replicate")[columns].astype(float)
    )
    first, last = (census[~census.index.duplicated(end)] for end in ("first", "last"))

    def across(table: pd.DataFrame) -> Estimates:
        return Estimates.of_replicates(dict(zip(table.index, np.asarray(table), strict=True)))

    return names, across(last), across(last - first)
