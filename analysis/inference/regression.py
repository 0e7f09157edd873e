"""One outcome fitted to a surface, a few rows at a time, so that memory stays level."""

from typing import Any

import numpy as np
import pandas as pd

from ...model.measures import ROUNDING, Array, with_interval
from .estimates import Estimates
from .noise import jackknifed, squares
from .surface import Surface


class Regression:
    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self._values: list[Array] = []
        self._rows = 0
        # The coefficients, then the projections on the basis, then the product with the outcomes.
        self._sums: Estimates | None = None
        self._luck: dict[bool, Any] = {False: 0.0, True: 0.0}  # by unit, and by replicate

    def add(self, outcomes: Estimates) -> None:
        """Take the outcomes of the design's next rows."""
        rows = slice(self._rows, self._rows + len(outcomes.values))
        self._rows, self._values = rows.stop, [*self._values, outcomes.values]
        weights = self.surface.weights[:, rows], self.surface.basis[rows].T, outcomes.values
        part = outcomes.combined(np.vstack(weights))
        self._sums = part if self._sums is None else self._sums + part
        for pooled, some in enumerate((outcomes, outcomes.by_replicate())):
            luck = (some.influences**2).sum() * (outcomes.unit != "exact")
            self._luck[bool(pooled)] = luck.add(self._luck[bool(pooled)], fill_value=0)

    @property
    def values(self) -> Array:
        return np.concatenate(self._values)

    @property
    def coefficients(self) -> Estimates:
        assert self._sums is not None
        return self._sums.take(slice(len(self.surface.terms)))

    def lack_of_fit(self) -> dict[str, float]:
        """Return the share of the variance between rows that is neither fitted nor noise."""
        assert self._sums is not None
        sums, y, basis = self._sums, self.values, self.surface.basis
        if len(y) == basis.shape[1] or np.ptp(y) < ROUNDING:
            return {}  # Any outcomes would be fitted exactly.
        along, count = basis.T @ y, int(np.min(sums.units))
        left, whole = ((y - basis[:, :k] @ along[:k]) ** 2 for k in (None, 1))
        share, error = np.array(left.sum() / whole.sum()), np.array(0.0)
        if sums.unit != "exact":
            influences = sums.influences.to_numpy()
            luck, cross = influences[len(self.surface.terms) : -1], influences[-1]
            own: pd.Series = self._luck[sums.unit == "replicate"]
            alone = own.reindex(sums.influences.columns, fill_value=0).to_numpy()
            residual, total = (
                squares(
                    y2.sum(),
                    cross - along[:k] @ luck[:k],
                    alone - (luck[:k] ** 2).sum(axis=0),
                    count,
                )
                for y2, k in ((left, None), (whole, 1))
            )
            share, error = jackknifed((residual.observed - residual.noise) / total.observed, count)
        found = with_interval("lack_of_fit", share, error, count)
        return {name: float(np.round(np.clip(value, 0, 1), 12)) for name, value in found.items()}
