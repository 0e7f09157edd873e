"""How often people took each action in a small game, beside the equilibrium and a fit."""

import numpy as np
import pandas as pd
from scipy import stats

from ...agents.view import kind_of
from ...model.measures import CONFIDENCE_LEVEL, MIN_UNITS, Array, with_ends
from ...model.queries.solve import SEATS
from ...model.solvers.equilibrium import equilibrium
from ...model.solvers.tree import tree_of
from .fitted import Fitted


def frequencies(fitted: Fitted) -> pd.DataFrame:
    """Return a row for each action of each state that someone met."""
    rows, game = fitted.theory.rows, fitted.theory.game
    tree, nash = tree_of(game), equilibrium(game)[1]
    reached, several = tree.reached(nash), rows["name"].nunique() > 1
    table = []
    for index, places in sorted(rows.groupby("state").indices.items()):
        state, met = tree.states[index], rows.iloc[places]
        units = pd.factorize(met["unit"])[0] if several else np.arange(len(met))
        for word, action in state.actions.items():
            taken = (met["kind"] == kind_of(action)).to_numpy(float)
            table.append(
                {"rule": fitted.theory.name, "seat": SEATS[state.seat], "state": state.label}
                | {"action": word, "decisions": len(met), "count": int(taken.sum())}
                | with_ends("observed", taken.mean(), *frequency_interval(taken, units, several))
                | {"nash": nash[index, kind_of(action)]}
                | {"fitted": pd.Series(fitted.chances[places, kind_of(action)]).mean()}
                | {"reached": reached[index]}
            )
    return pd.DataFrame(table)


def frequency_interval(taken: Array, units: np.ndarray, clustered: bool) -> tuple[float, float]:
    """Return Clopper and Pearson's, on Korn and Graubard's effective number of decisions."""
    share, size, sizes = taken.mean(), float(len(taken)), np.bincount(units)
    tail = (1 - CONFIDENCE_LEVEL) / 2
    if clustered:
        fewest = size**2 / (sizes**2).sum()  # if each person always did the same
        variance = ((np.bincount(units, taken - share) / size) ** 2).sum()
        if len(sizes) < MIN_UNITS or not 0 < share < 1:  # Nothing shows how far people differ.
            size = fewest
        else:
            variance *= len(sizes) / (len(sizes) - 1)
            few = (stats.t.ppf(tail, size - 1) / stats.t.ppf(tail, len(sizes) - 1)) ** 2
            size = max(min(share * (1 - share) / max(variance, 1e-12), size) * few, fewest)
    count = share * size
    low = stats.beta.ppf(tail, count, size - count + 1) if share > 0 else 0.0
    high = stats.beta.isf(tail, count + 1, size - count) if share < 1 else 1.0
    return float(low), float(high)
