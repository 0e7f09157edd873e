"""Estimates that can be added and subtracted together with their uncertainty."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..model.measures import Array, influence, standard_error, with_interval
from .panel import Panel


@dataclass(frozen=True)
class Estimates:
    """Some values, and `pulls[value, unit]` as `measures.influence` describes them.

    The columns of `pulls` are labelled by replicate and unit. Cells share random numbers unit by
    unit, so adding estimates from two cells keeps the covariance between them.
    """

    values: Array
    pulls: pd.DataFrame
    unit: str
    #: The fewest units behind any of the estimates that these were added up from.
    fewest: float = math.inf

    @classmethod
    def of_players(cls, panel: Panel, measure: str, group: str) -> "Estimates":
        values, pulls = influence(panel.against(group), measure)
        frame = pd.DataFrame(pulls, columns=panel.units)
        return cls(values, frame, panel.facts["independent_unit"])

    @classmethod
    def of_replicates(cls, values: dict[int, Array]) -> "Estimates":
        """Return the mean of one observation of the values from each replicate."""
        observed = np.column_stack(list(values.values()))
        mean = observed.mean(axis=1)
        units = whole_units(list(values))
        pulls = pd.DataFrame((observed - mean[:, None]) / len(values), columns=units)
        return cls(mean, pulls, "replicate")

    def combined(self, weights: Array) -> "Estimates":
        """Return `weights @ self`."""
        pulls = np.einsum("ij,jk", weights, self.pulls.to_numpy())
        frame = pd.DataFrame(pulls, columns=self.pulls.columns)
        return Estimates(np.einsum("ij,j", weights, self.values), frame, self.unit, self.fewest)

    def take(self, rows: Any) -> "Estimates":
        return Estimates(
            self.values[rows], self.pulls.iloc[rows].reset_index(drop=True), self.unit, self.fewest
        )

    def by_replicate(self) -> "Estimates":
        """Return the same estimates with each replicate as one unit."""
        pulls = self.pulls.T.groupby(level="replicate").sum().T
        pulls.columns = whole_units(pulls.columns)
        return Estimates(self.values, pulls, "replicate", self.fewest)

    def __neg__(self) -> "Estimates":
        return Estimates(-self.values, -self.pulls, self.unit, self.fewest)

    def __add__(self, other: "Estimates") -> "Estimates":
        if "exact" in (self.unit, other.unit):
            sampled = other if self.unit == "exact" else self
            return Estimates(
                self.values + other.values, sampled.pulls, sampled.unit, sampled.fewest
            )
        a, b = self, other
        same_units = a.unit == b.unit and _width(a) == _width(b)
        if not same_units:  # Then only replicates are known to be independent of each other.
            a, b = a.by_replicate(), b.by_replicate()
        pulls = a.pulls.add(b.pulls, fill_value=0)
        return Estimates(a.values + b.values, pulls, a.unit, min(a.units, b.units))

    @property
    def units(self) -> int:
        return int(min(self.pulls.shape[1], self.fewest))

    def columns(self, name: str) -> dict[str, Any]:
        """Return the columns of these estimates under `name`, and those of their units."""
        units = self.units
        pulls = self.pulls.to_numpy()
        error = 0 * np.abs(self.values) if self.unit == "exact" else standard_error(pulls, units)
        interval = with_interval(name, self.values, error, units)
        return interval | {"independent_unit": self.unit, "n_units": units}


def whole_units(replicates: Any) -> pd.MultiIndex:
    """Return the labels of units that are whole replicates."""
    return pd.MultiIndex.from_product([replicates, [0]], names=["replicate", "unit"])


def _width(estimates: Estimates) -> int:
    return int(estimates.pulls.columns.get_level_values("unit").max())
