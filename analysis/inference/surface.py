"""A second-order response surface: slopes, curvatures and interactions."""

import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...model.measures import Array
from .estimates import Estimates, whole_units

MAX_TERMS = 500


@dataclass(frozen=True)
class Surface:
    """The least-squares fit to a design: coefficients are `weights @ outcomes`.

    Factors are centred, so a slope holds at the design's centre. A curvature is the coefficient
    of a squared factor. A factor that is not a number has a term for each level but its first.
    """

    terms: list[str]
    kinds: list[str]
    weights: Array  # [term, row of the design]
    centres: dict[str, float]
    confounded: list[str]  # terms left out, which the design cannot tell from earlier ones
    matrix: Array  # [row, constant and terms], each column divided by its entry in `scales`
    scales: Array

    def jackknife(self, outcomes: Array, replicates: NDArray[np.int64]) -> list[Estimates]:
        """Return the coefficients for each column of `outcomes`, with replicates as the units.

        The design itself is drawn anew in each replicate, so the fit is repeated without each.
        """
        labels = np.unique(replicates)
        x = self.matrix
        squares, products = x.T @ x, x.T @ outcomes
        without = []
        for rows in (replicates == label for label in labels):
            left = squares - x[rows].T @ x[rows], products - x[rows].T @ outcomes[rows]
            without.append((np.linalg.lstsq(*left)[0] / self.scales[:, None])[1:])
        influences = (np.mean(without, axis=0) - without) * (len(labels) - 1) / len(labels)
        return [
            Estimates(
                values,
                pd.DataFrame(influences[:, :, k].T, columns=whole_units(labels)),
                "replicate",
            )
            for k, values in enumerate((self.weights @ outcomes).T)
        ]


def fit_surface(design: pd.DataFrame) -> Surface:
    """Return the surface over the columns of `design` that vary."""
    factors: list[tuple[str, str, Array]] = []  # column, term, centred values
    centres = {}
    for name, column in design.items():
        if column.nunique() < 2:
            continue
        if column.dtype.kind in "if":
            centres[name] = round(float(column.mean()), 12) + 0.0
            factors.append((name, name, column.to_numpy(float) - column.mean()))
        else:
            for level in column.unique()[1:]:
                chosen = (column == level).to_numpy(float)
                factors.append((name, f"{name}={level}", chosen - chosen.mean()))
    if len(factors) * (len(factors) + 3) / 2 > MAX_TERMS:
        raise InputError(
            f"This design has over {MAX_TERMS} terms to fit. Use `compare` on its cells."
        )

    candidates = [(term, "slope", x) for _, term, x in factors]
    candidates += [
        (f"{term}²", "curvature", x * x)
        for name, term, x in factors
        if name in centres and design[name].nunique() > 2
    ]
    candidates += [
        (f"{a} × {b}", "interaction", x * y)
        for (first, a, x), (second, b, y) in itertools.combinations(factors, 2)
        if first != second
    ]
    basis = [np.full(len(design), len(design) ** -0.5)]
    kept, confounded = [], []
    for term, kind, x in candidates:
        rest = x.copy()
        for direction in basis:
            rest -= (direction @ rest) * direction
        if np.linalg.norm(rest) > 1e-7 * np.linalg.norm(x):
            basis.append(rest / np.linalg.norm(rest))
            kept.append((term, kind, x))
        else:
            confounded.append(term)
    matrix = np.column_stack([np.ones(len(design)), *(x for _, _, x in kept)])
    scales = np.linalg.norm(matrix, axis=0)
    weights = (np.linalg.pinv(matrix / scales) / scales[:, None])[1:]
    terms, kinds = [term for term, _, _ in kept], [kind for _, kind, _ in kept]
    return Surface(terms, kinds, weights, centres, confounded, matrix / scales, scales)
