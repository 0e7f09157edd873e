"""A second-order response surface: slopes, curvatures and interactions."""

import itertools
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...model.measures import Array
from .estimates import Estimates, whole_units

MAX_TERMS = 500
#: Where one gap between a key's values is this much of their range, a curve would be guesswork.
WIDEST_GAP = 0.8


class Term(NamedTuple):
    name: str
    kind: str
    keys: tuple[str, ...]
    span: float  # what turns its coefficient into its effect over the design's range
    values: Array


@dataclass(frozen=True)
class Surface:
    """The least-squares fit to a design: coefficients are `weights @ outcomes`.

    Factors are centred, so a slope is the fitted surface's, averaged over the design. A curvature
    is the coefficient of a squared factor. A factor that is not a number has a term for each level
    but its first.
    """

    terms: list[Term]
    weights: Array  # [term, row of the design]
    confounded: list[str]  # terms left out, which the design cannot tell from earlier ones
    uneven: list[str]  # keys whose curvature is left out
    matrix: Array  # [row, constant and terms], each column divided by its entry in `scales`
    scales: Array
    basis: Array  # orthonormal columns that span those of `matrix`. The first is constant.

    def jackknife(self, outcomes: Array, clusters: NDArray[np.int64]) -> Estimates:
        """Return the coefficients, for a design whose clusters of rows were drawn at random.

        The fit is repeated without each cluster.
        """
        labels = np.unique(clusters)
        x = self.matrix
        squares, products = x.T @ x, x.T @ outcomes
        without = []
        for rows in (clusters == label for label in labels):
            left = squares - x[rows].T @ x[rows], products - x[rows].T @ outcomes[rows]
            without.append((np.linalg.lstsq(*left)[0] / self.scales)[1:])
        influences = (np.mean(without, axis=0) - without) * (len(labels) - 1) / len(labels)
        frame = pd.DataFrame(influences.T, columns=whole_units(labels))
        return Estimates(self.weights @ outcomes, frame, "replicate")


def is_uneven(values: pd.Series) -> bool:
    gaps = np.diff(np.unique(values))
    return len(gaps) > 1 and bool(gaps.max() > WIDEST_GAP * gaps.sum())


def on_log_scale(name: str, values: pd.Series) -> tuple[str, pd.Series]:
    """Return a key's name and values as logarithms. If one is 0, the least other is added first."""
    if values.dtype.kind not in "iuf" or (values < 0).any():
        raise InputError(f"{name} cannot be on a log scale: its values must be numbers from 0 up.")
    if values.min() > 0:
        return f"log10({name})", np.log10(values)
    shift = values[values > 0].min()
    return f"log10({name} + {shift:g})", np.log10(values + shift)


def fit_surface(design: pd.DataFrame, log: Collection[str] = ()) -> Surface:
    """Return the surface over the columns of `design` that vary."""
    slopes, curved, uneven = [], [], []
    for key, column in design.items():
        if column.nunique() < 2:
            continue
        name, column = on_log_scale(key, column) if key in log else (key, column)
        if column.dtype.kind not in "if":
            for level in column.unique()[1:]:
                chosen = (column == level).to_numpy(float)
                slopes.append(Term(f"{key}={level}", "slope", (key,), 1, chosen - chosen.mean()))
            continue
        x, gaps = column.to_numpy(float) - column.mean(), np.diff(np.unique(column))
        slopes.append(Term(name, "slope", (key,), gaps.sum(), x))
        if is_uneven(column):
            uneven.append(key)
        elif len(gaps) > 1:
            curved.append(Term(f"{name}²", "curvature", (key,), gaps.sum() ** 2 / 4, x * x))
    if len(slopes) * (len(slopes) + 3) / 2 > MAX_TERMS:
        raise InputError(
            f"This design has over {MAX_TERMS} terms to fit. Use `compare` on its cells."
        )
    crossed = [
        Term(
            f"{a.name} × {b.name}",
            "interaction",
            a.keys + b.keys,
            a.span * b.span,
            a.values * b.values,
        )
        for a, b in itertools.combinations(slopes, 2)
        if a.keys != b.keys
    ]
    basis = [np.full(len(design), len(design) ** -0.5)]
    kept, confounded = [], []
    for term in (*slopes, *curved, *crossed):
        rest = term.values.copy()
        for direction in basis:
            rest -= (direction @ rest) * direction
        if np.linalg.norm(rest) > 1e-7 * np.linalg.norm(term.values):
            basis.append(rest / np.linalg.norm(rest))
            kept.append(term)
        else:
            confounded.append(term.name)
    matrix = np.column_stack([np.ones(len(design)), *(term.values for term in kept)])
    scales = np.linalg.norm(matrix, axis=0)
    weights = (np.linalg.pinv(matrix / scales) / scales[:, None])[1:]
    return Surface(kept, weights, confounded, uneven, matrix / scales, scales, np.array(basis).T)
