"""What fitting one theory gives, person by person or as a group."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...model.measures import Array
from .theory import Theory

#: For a row of the table: a name, and the places of its decisions among a theory's `rows`.
People = dict[str, np.ndarray]


class Spread(NamedTuple):
    """How uncertain a treatment's parameters are."""

    parameters: list[str]
    deviations: Array  # [half-sample, parameter], from the estimate
    unseen: Array  # [below or above, parameter]: variance that they do not show
    freedom: float  # degrees of it
    units: set[int]

    @property
    def variance(self) -> Array:
        """`[below or above, parameter]`"""
        return np.asarray((self.deviations**2).mean(axis=0) + self.unseen)


@dataclass
class Fitted:
    """`losses` and `chances` are by decision, and NaN for those of a person who was not fitted."""

    theory: Theory
    #: By name: each parameter's columns, and what `criteria` returns.
    estimates: dict[str, dict[str, float]] = field(default_factory=dict)
    #: If people were shrunk toward one: a row for each parameter, with its `mean` and `sd`.
    group: pd.DataFrame | None = None
    #: By name: a caveat, if the decisions cannot tell some of the parameters apart.
    confounded: dict[str, list[str]] = field(default_factory=dict)
    spreads: dict[str, Spread] = field(default_factory=dict)  # by treatment
    notes: list[str] = field(default_factory=list)
    losses: Array = field(init=False)  # held out
    chances: Array = field(init=False)  # of each kind of action

    def __post_init__(self) -> None:
        self.losses = np.full(len(self.theory.rows), math.nan)
        self.chances = np.full((len(self.theory.rows), 3), math.nan)


def criteria(log_likelihood: float, parameters: float, observations: int) -> dict[str, float]:
    """Return the columns by which theories compare in sample."""
    return {
        "log_likelihood": log_likelihood,
        "n_parameters": parameters,
        "aic": 2 * parameters - 2 * log_likelihood,
        "bic": parameters * math.log(observations) - 2 * log_likelihood,
    }
