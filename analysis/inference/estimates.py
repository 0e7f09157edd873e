"""Estimates that can be added and subtracted together with their uncertainty."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ...model.measures import (
    FINAL_SHARE,
    ROUNDING,
    Array,
    influence,
    seldom_differ,
    share_interval,
    standard_error,
    with_interval,
)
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
    #: The fewest units behind any of the estimates that these were added up from: for all values,
    #: or for each.
    fewest: Any = math.inf
    #: Whether any rest on sessions. Those share deals only unit by unit, however many there are.
    sessions: bool = False
    #: The hands in each unit, where they may differ.
    sizes: pd.Series | None = None
    #: `[value, (least, most)]` for means of replicates that pile up at those ends, and else NaN.
    bounds: Array | None = None
    #: How near to a bound counts as at it, as a share of their range: for all values, or for each.
    blur: Any = 0.0

    @classmethod
    def of_players(
        cls, panel: Panel, measure: str, opponents: str, rows: Any = slice(None)
    ) -> "Estimates":
        sums, design = {k: v[rows] for k, v in panel.against(opponents).items()}, panel.design
        values, influences = influence(sums, measure)
        frame = pd.DataFrame(influences, columns=panel.units)
        if measure == FINAL_SHARE:
            return cls(values, frame, "replicate", bounds=np.tile([0.0, 1.0], (len(values), 1)))
        fewest = panel.units_against(opponents)[rows] if design.changes else math.inf
        sizes = pd.Series(sums["hands"].sum(axis=0), panel.units)
        return cls(values, frame, design.independent_unit, fewest, design.session > 0, sizes)

    @classmethod
    def of_replicates(cls, values: dict[int, Array]) -> "Estimates":
        """Return the mean of each value over the replicates in which it was observed."""
        observed = pd.DataFrame(
            np.column_stack(list(values.values())), columns=whole_units([*values])
        )
        mean, count = observed.mean(axis=1), observed.count(axis=1)
        influences = observed.sub(mean, axis=0).div(count, axis=0).fillna(0)
        return cls(mean.to_numpy(), influences, "replicate", count.to_numpy())

    def combined(self, weights: Array) -> "Estimates":
        """Return `weights @ self`."""
        influences = np.einsum("ij,jk", weights, self.influences.to_numpy())
        frame = pd.DataFrame(influences, columns=self.influences.columns)
        values, bounds = np.einsum("ij,j", weights, self.values), None
        if self.bounds is not None:
            bounds = np.sort(weights[:, :, None] * self.bounds, axis=2).sum(axis=1)
        fewest = np.min(self.fewest, initial=len(frame.columns))
        combined = replace(self, values=values, influences=frame, fewest=fewest)
        return replace(combined, bounds=bounds, blur=np.max(self.blur, initial=0))

    def take(self, rows: Any) -> "Estimates":
        return replace(
            self,
            values=self.values[rows],
            influences=self.influences.iloc[rows].reset_index(drop=True),
            fewest=self.fewest[rows] if np.ndim(self.fewest) else self.fewest,
            bounds=None if self.bounds is None else self.bounds[rows],
            blur=self.blur[rows] if np.ndim(self.blur) else self.blur,
        )

    def by_replicate(self) -> "Estimates":
        """Return the same estimates with each replicate as one unit."""
        influences = self.influences.T.groupby(level="replicate").sum().T
        influences.columns = whole_units(influences.columns)
        return replace(self, influences=influences, unit="replicate", sessions=False, sizes=None)

    def __neg__(self) -> "Estimates":
        bounds = None if self.bounds is None else -self.bounds[:, ::-1]
        return replace(self, values=-self.values, influences=-self.influences, bounds=bounds)

    def __add__(self, other: "Estimates") -> "Estimates":
        if "exact" in (self.unit, other.unit):
            sampled = other if self.unit == "exact" else self
            return replace(sampled, values=self.values + other.values, bounds=None)
        a, b, sessions = self, other, self.sessions or other.sessions
        same_units = a.unit == b.unit and (sessions or _width(a) == _width(b))
        if not same_units:  # Then only replicates are known to be independent of each other.
            a, b = a.by_replicate(), b.by_replicate()
        influences = a.influences.add(b.influences, fill_value=0)
        bounds = None if a.bounds is None or b.bounds is None else a.bounds + b.bounds
        fewest = np.minimum(a.units, b.units)
        total = Estimates(a.values + b.values, influences, a.unit, fewest, sessions, a.sizes)
        return replace(total, bounds=bounds, blur=np.maximum(a.blur, b.blur))

    @property
    def units(self) -> Any:
        return np.minimum(self.influences.shape[1], self.fewest).astype(np.int64)

    def columns(self, name: str, certain: Any = False, scale: Any = 1.0) -> dict[str, Any]:
        """Return the columns of these estimates under `name`, and those of their units.

        A 0 in every unit is exact only for the rows that are `certain` to be 0. `scale` brings the
        values to a size at which rounding errors can be told.
        """
        scale = np.broadcast_to(scale, self.values.shape)
        nothing = np.abs(self.values * scale) < ROUNDING
        values, units = np.where(nothing, 0.0, self.values), self.units
        influences = self.influences.to_numpy()
        error = 0 * np.abs(values)
        if self.unit != "exact":
            sizes = np.ones(influences.shape[1])
            if self.sizes is not None and self.sizes.index.equals(self.influences.columns):
                sizes = self.sizes.to_numpy()
            if self.bounds is not None:
                certain = certain | (np.ptp(self.bounds, axis=1) * scale < ROUNDING)
            error = standard_error(influences, units)
            error = np.where(nothing & (error * scale < ROUNDING), 0.0, error)
            cancelled = nothing & ~np.asarray(certain)
            error[seldom_differ(influences * scale[:, None], sizes, cancelled)] = np.nan
        columns = with_interval(name, values, error, units)
        if self.bounds is not None:
            low, width = self.bounds[:, 0], np.ptp(self.bounds, axis=1)
            piled = (
                (width * scale > ROUNDING) & (units == influences.shape[1]) & ~np.asarray(certain)
            )
            low, width = low[piled], width[piled]
            shares = (values[piled] - low) / width, influences[piled] / width[:, None]
            blur = np.broadcast_to(self.blur, piled.shape)[piled]
            found = share_interval(name, *shares, influences.shape[1], blur)
            for end in ("_se", "_low", "_high"):
                columns[name + end][piled] = found[name + end] * width + (end != "_se") * low
        return columns | {"independent_unit": self.unit, "n_units": units}


def whole_units(replicates: Any) -> pd.MultiIndex:
    """Return the labels of units that are whole replicates."""
    return pd.MultiIndex.from_product([replicates, [0]], names=["replicate", "unit"])


def _width(estimates: Estimates) -> int:
    return int(estimates.influences.columns.get_level_values("unit").max())
