"""The numbers of a fit's tables: by person, by rule, and by trait of the group."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...model.measures import ENDS, Array
from .caveats import caveats_of, group_caveats
from .fitted import Fitted, People, criteria
from .held_out import mean_with_interval
from .separately import independent_units

LOSSES = ("log_loss", "baseline_log_loss", "log_loss_gain")
CRITERIA = tuple(criteria(0, 0, 1))
EXCESS = "log_loss_excess"


def by_person(
    fits: Sequence[Fitted], people: People, baseline: Array, known: dict[str, float]
) -> pd.DataFrame:
    """Return a row for each person and rule. `known` is each person's share of dealt cards."""
    table, shown = [], (fits[0].theory.rows["cards"] == "shown").to_numpy()
    groups = {fitted.theory.name: _group_columns(fitted) for fitted in fits}
    for name, places in sorted(people.items(), key=lambda item: -len(item[1])):
        for fitted in fits:
            theory, found = fitted.theory, fitted.estimates.get(name, {})
            row: dict[str, Any] = {"name": name, "rule": theory.name, "decisions": len(places)}
            for column in (trait + end for trait in theory.parameters for end in ENDS):
                row[column] = float(found.get(column, math.nan))
            row |= theory.fixed if found else {}
            losses = _losses(fits, fitted, baseline, places)
            row |= {loss + end: losses.pop(loss + end) for loss in LOSSES for end in ENDS}
            row |= {"cards_known": known[name]}
            row |= {column: losses.pop(column) for column in ("independent_unit", "n_units")}
            shrunk = fitted.group is not None
            said = caveats_of(row, theory.traits, shown[places].any(), shrunk)
            row["caveats"] = "; ".join([*said, *fitted.confounded.get(name, ())])
            later = {column: found.get(column, math.nan) for column in CRITERIA} | losses
            later |= groups[theory.name]
            table.append(row | {column: v for column, v in later.items() if column not in row})
    return _traits_first(pd.DataFrame(table), fits)


def by_rule(fits: Sequence[Fitted], baseline: Array) -> pd.DataFrame:
    """Return a row for each rule, over all who were fitted, with the least held-out loss first."""
    table, places = [], np.flatnonzero(~np.isnan(fits[0].losses))
    for fitted in fits:
        sums = {c: sum(row[c] for row in fitted.estimates.values()) for c in CRITERIA}
        row = {"rule": fitted.theory.name, "decisions": len(places), **sums}
        row["n_parameters"] = round(sums["n_parameters"])
        table.append(row | _losses(fits, fitted, baseline, places))
    return pd.DataFrame(table).sort_values("log_loss", kind="stable", ignore_index=True)


def by_trait(fits: Sequence[Fitted]) -> pd.DataFrame:
    """Return the group's `mean` and `sd` of each rule's parameters."""
    table = []
    for fitted in fits:
        confounded = next(iter(fitted.confounded.values()), [])
        for row in fitted.group.to_dict("records") if fitted.group is not None else ():
            caveats = group_caveats(row, fitted.theory.parameters[row["trait"]])
            caveats += [
                said for said in confounded if row["trait"] in said.replace(",", "").split()
            ]
            table.append(
                {"rule": fitted.theory.name, **row, "independent_unit": "participant"}
                | {"n_units": len(fitted.estimates), "caveats": "; ".join(caveats)}
            )
    return pd.DataFrame(table)


def _losses(
    fits: Sequence[Fitted], fitted: Fitted, baseline: Array, places: np.ndarray
) -> dict[str, Any]:
    """Return the held-out losses of some decisions. Each difference is paired."""
    own, (unit, units) = fitted.losses[places], independent_units(fitted.theory.rows.iloc[places])
    blind = np.where(np.isnan(own), math.nan, baseline[places])
    series = dict(zip(LOSSES, (own, blind, blind - own), strict=True))
    if len(fits) > 1:
        series[EXCESS] = own - min((other.losses[places] for other in fits), key=np.sum)
    columns: dict[str, Any] = {}
    for name, values in series.items():
        columns |= mean_with_interval(name, values, units)
    return columns | {"independent_unit": unit, "n_units": int(units.max()) + 1}


def _group_columns(fitted: Fitted) -> dict[str, float]:
    if fitted.group is None:
        return {}
    rows = fitted.group.set_index("trait").reindex([*fitted.theory.parameters]).to_dict("index")
    return {f"{trait}_{key}": row[key] for trait, row in rows.items() for key in row}


def _traits_first(table: pd.DataFrame, fits: Sequence[Fitted]) -> pd.DataFrame:
    traits = [trait + end for fitted in fits for trait in fitted.theory.traits for end in ENDS]
    return table[list(dict.fromkeys(["name", "rule", "decisions", *traits, *table]))]
