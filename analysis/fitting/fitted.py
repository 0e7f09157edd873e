"""What fitting one theory gives, person by person or as a group."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...model.measures import Array
from .theory import Theory

#: For a row of the table: a name, and the places of its decisions among a theory's `rows`.
People = dict[str, np.ndarray]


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
