"""Estimates that can be added and subtracted together with their uncertainty."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...model.measures import Array, influence, standard_error, units_of, with_interval
from .panel import Panel


@dataclass(frozen=True)
class Estimates:
    """Some values, and `influences[value, unit]` as `measures.influence` describes them.

    The columns of `influences` are labelled by replicate and unit. Cells share random numbers unit
    by unit, so adding estimates from two cells keeps the covariance between them.
    """

    values: Array
    influences: pd.DataFrame
    unit: str
    #: The fewest units behind any of the estimates that these were added up from.
    fewest: float = math.inf
    #: Whether any rest on sessions. Those share deals only unit by unit, however many there are.
    sessions: bool = False

    @classmethod
    def of_players(
        cls, panel: Panel, measure: str, group: str, rows: Any = slice(None)
    ) -> "Estimates":
        sums, facts = {k: v[rows] for k, v in panel.against(group).items()}, panel.facts
        values, influences = influence(sums, measure)
        frame = pd.DataFrame(influences, columns=panel.units)
        # A user's model may let a player sit out whole replicates.
        fewest = units_of(sums).min(initial=len(panel.units)) if facts.changed_by_user else math.inf
        return cls(values, frame, facts.independent_unit, fewest, facts.session > 0)

    @classmethod
    def of_replicates(cls, values: dict[int, Array]) -> "Estimates":
        """Return the mean of one observation of the values from each replicate."""
        observed = np.column_stack(list(values.values()))
        mean = observed.mean(axis=1)
        units = whole_units(list(values))
        influences = pd.DataFrame((observed - mean[:, None]) / len(values), columns=units)
        return cls(mean, influences, "replicate")

    def combined(self, weights: Array) -> "Estimates":
        """Return `weights @ self`."""
        influences = np.einsum("ij,jk", weights, self.influences.to_numpy())
        frame = pd.DataFrame(influences, columns=self.influences.columns)
        return replace(self, values=np.einsum("ij,j", weights, self.values), influences=frame)

    def take(self, rows: Any) -> "Estimates":
        influences = self.influences.iloc[rows].reset_index(drop=True)
        return replace(self, values=self.values[rows], influences=influences)

    def by_replicate(self) -> "Estimates":
        """Return the same estimates with each replicate as one unit."""
        influences = self.influences.T.groupby(level="replicate").sum().T
        influences.columns = whole_units(influences.columns)
        return Estimates(self.values, influences, "replicate", self.fewest)

    def __neg__(self) -> "Estimates":
        return replace(self, values=-self.values, influences=-self.influences)

    def __add__(self, other: "Estimates") -> "Estimates":
        if "exact" in (self.unit, other.unit):
            sampled = other if self.unit == "exact" else self
            return replace(sampled, values=self.values + other.values)
        a, b, sessions = self, other, self.sessions or other.sessions
        same_units = a.unit == b.unit and (sessions or _width(a) == _width(b))
        if not same_units:  # Then only replicates are known to be independent of each other.
            a, b = a.by_replicate(), b.by_replicate()
        influences = a.influences.add(b.influences, fill_value=0)
        return Estimates(a.values + b.values, influences, a.unit, min(a.units, b.units), sessions)

    @property
    def units(self) -> int:
        return int(min(self.influences.shape[1], self.fewest))

    def columns(self, name: str) -> dict[str, Any]:
        """Return the columns of these estimates under `name`, and those of their units."""
        units = self.units
        influences = self.influences.to_numpy()
        error = (
            0 * np.abs(self.values) if self.unit == "exact" else standard_error(influences, units)
        )
        interval = with_interval(name, self.values, error, units)
        return interval | {"independent_unit": self.unit, "n_units": units}


def whole_units(replicates: Any) -> pd.MultiIndex:
    """Return the labels of units that are whole replicates."""
    return pd.MultiIndex.from_product([replicates, [0]], names=["replicate", "unit"])


def _width(estimates: Estimates) -> int:
    return int(estimates.influences.columns.get_level_values("unit").max())
