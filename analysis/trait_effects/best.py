"""The traits of each cell's best player, with no model fitted."""

from collections.abc import Iterator

import pandas as pd

from ...model.measures import payoff_measure
from ...runs.results import Results
from ..inference.cell_design import cell_designs
from ..inference.estimates import Estimates
from ..ranking import rank, usual_opponents
from .rows import noted

_MEAN = "A best trait is that of the player who won most, averaged over the replicates."
_RANGE = (
    "A best trait is that of the player who won most, or the mean of any who tie. Its interval "
    "spans all players whose rank could be 1."
)


def of_best(results: Results, against: str | None) -> Iterator[pd.DataFrame]:
    """Yield a row for each cell and each trait in which its players differ."""
    against = against or usual_opponents(results)
    table = rank(results, payoff_measure(results.cells["carry_stacks"].all()), against)
    by_cell = dict(iter(table.groupby(table.get("cell", lambda row: 0))))
    for design in cell_designs(results, by_cell):
        own = by_cell[design.cell]
        if not (traits := [t for t in results.manifest["traits"] if own[t].nunique() > 1]):
            continue
        first = own[own["rank"] == 1]
        if design.pools:
            # A player whose rank has no range might be anywhere.
            possible = own.loc[own["rank_low"].fillna(1) == 1, traits]
            found = {"effect": first[traits].mean().to_numpy()}
            if first["rank_low"].notna().all():
                found |= {"effect_low": possible.min().array, "effect_high": possible.max().array}
            found |= {"independent_unit": design.independent_unit, "n_units": own["n_units"].min()}
        else:
            means = {n: some[traits].mean().to_numpy() for n, some in first.groupby("replicate")}
            found = Estimates.of_replicates(means).columns("effect")
        labels = design.labels | {"outcome": traits, "against": against, "kind": "best"}
        rows = pd.DataFrame(labels | found | {"profit_unit": design.profit_unit})
        yield noted(rows.dropna(subset="effect"), [_RANGE if design.pools else _MEAN])
