"""What a whole population comes to in one cell: its mean score, and where its traits end up."""

import dataclasses

import numpy as np
import pandas as pd

from ...agents.errors import InputError
from ...runs.results import Results
from .estimates import Estimates
from .panel import Panel


def field_mean(cell: list[Panel], measure: str, group: str) -> Estimates:
    """Return the measure over all of the field's hands, from the panels of one cell."""

    def pooled(panel: Panel) -> Estimates:
        sums = {
            name: rows.sum(axis=0, keepdims=True) for name, rows in panel.against(group).items()
        }
        whole = dataclasses.replace(panel, groups={group: sums})
        return Estimates.of_players(whole, measure, group)

    if "replicate" not in cell[0].labels:
        return pooled(cell[0])
    return Estimates.of_replicates({panel.replicates[0]: pooled(panel).values for panel in cell})


def final_state(results: Results, cell: int) -> tuple[list[str], Estimates, Estimates]:
    """Return the names, last values and changes of the mean traits and the Gini coefficient."""
    finished = results.runs.loc[(results.runs["cell"] == cell) & results.runs["finished"]]
    if finished.empty:
        raise InputError(f"No run of cell {cell} has come to its end. {results.unfinished}")
    census = results.table("population", cell)
    census = census[census["replicate"].isin(finished["replicate"])]
    names = [*results.manifest["traits"], "gini"]
    columns = [name if name == "gini" else f"{name}_mean" for name in names]
    by_run = census.sort_values("round", kind="stable").groupby("replicate")[columns]
    first, last = by_run.first(), by_run.last()

    def across(table: pd.DataFrame) -> Estimates:
        return Estimates.of_replicates(dict(zip(table.index, np.asarray(table), strict=True)))

    return names, across(last), across(last - first)
