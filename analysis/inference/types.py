"""Panels whose rows are types."""

import dataclasses
from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...agents.errors import InputError
from ...model.measures import RATIOS, Array, Sums
from ...runs.results import Results
from .estimates import whole_units
from .panel import Panel, by_cell

NO_TYPE = "(no type)"  # a newcomer whom a user's model gave none


def type_panels(results: Results, shares: bool) -> Iterator[Panel]:
    """Yield one panel for each cell. Replicates that draw their own players are its units."""
    if not results.manifest["types"]:
        raise InputError(
            "These results have no types. Add [types] to the experiment, or give listed players "
            "a `count` or a `type`."
        )
    for cell in by_cell(results, shares=shares):
        yield by_type(cell, results.manifest["traits"])


def by_type(cell: list[Panel], traits: list[str]) -> Panel:
    first, design = cell[0], cell[0].design
    everyone = pd.concat([panel.players for panel in cell], ignore_index=True)
    everyone["kind"] = np.concatenate([panel.kinds for panel in cell])
    members = everyone.groupby(everyone["type"].fillna(NO_TYPE), sort=False)

    def common(column: str) -> pd.Series:
        return members[column].first().where(members[column].nunique() == 1)

    # A mean of equal numbers can differ from them in the last digit.
    types = pd.DataFrame({trait: common(trait).fillna(members[trait].mean()) for trait in traits})
    types = types.assign(rule=common("rule"), members=members.size() // len(cell))
    types["plays_like"] = common("kind") if not design.redrawn else None
    types = types.rename_axis("name").reset_index()

    exposure = RATIOS[design.payoff].denominator

    def summed(panel: Panel, sums: Sums) -> dict[str, Array]:
        weights = 1.0 * (
            types["name"].to_numpy()[:, None] == panel.players["type"].fillna(NO_TYPE).to_numpy()
        )
        if not design.changes:  # Each member counts alike, however many opponents it has.
            hands = sums[exposure].sum(axis=1)
            weights *= hands > 0
            usual = weights @ hands / np.maximum(weights.sum(axis=1), 1)
            weights *= usual[:, None] / np.maximum(hands, 1)
        totals = {name: weights @ values for name, values in sums.items()}
        if "censuses" in totals:
            totals["censuses"] = np.ones_like(totals["censuses"])
        return totals

    if "replicate" not in first.labels:
        groups = {opponents: summed(first, sums) for opponents, sums in first.groups.items()}
        return dataclasses.replace(first, players=types, groups=dict(groups), of_types=True)
    pooled: dict[str, Sums] = {}
    for opponents in first.groups:
        each = [summed(panel, panel.groups[opponents]) for panel in cell]
        pooled[opponents] = {n: np.column_stack([s[n].sum(axis=1) for s in each]) for n in each[0]}
        if not design.changes:  # So does each replicate.
            hands = pooled[opponents][exposure]
            weights = hands.mean(axis=1, keepdims=True) / np.maximum(hands, 1)
            pooled[opponents] = {name: sums * weights for name, sums in pooled[opponents].items()}
    replicates = [panel.replicates[0] for panel in cell]
    return dataclasses.replace(
        first,
        design=dataclasses.replace(design, independent_unit="replicate", redrawn=""),
        labels=design.labels,
        replicates=replicates,
        rounds=sum(panel.rounds for panel in cell),
        players=types,
        units=whole_units(replicates),
        groups=pooled,
        bred=any(panel.bred for panel in cell),
        of_types=True,
    )
