"""How well a fit predicts decisions that it has not seen, beside a baseline blind to the cards."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.games.betting import MAX_STREETS
from ...model.games.game import Game
from ...model.measures import Array, standard_error, with_interval
from .likelihood import Likelihood, Sample
from .search import BETTER, climb
from .situations import legal_kinds

FOLDS = 5
PRIOR = 0.5  # added to the baseline's count of each action, so that none is impossible


def folds_of(decisions: pd.DataFrame) -> NDArray[np.int64]:
    """Return each decision's fold. A deal stays whole within one."""
    return np.asarray(pd.factorize(decisions["deal"])[0] % FOLDS)


def held_out_losses(likelihood: Likelihood, point: Array, folds: NDArray[np.int64]) -> Array:
    """Return each decision's log loss under a fit to the other folds."""
    losses = np.zeros(len(folds))
    for fold in range(FOLDS):
        held = folds == fold
        refitted = climb(Sample(likelihood, ~held), point, tolerance=BETTER)[1]
        losses[held] = -np.log(likelihood.chances(refitted)[likelihood.cells[held]])
    return losses


def baseline_losses(game: Game, decisions: pd.DataFrame) -> Array:
    """Likewise for the frequencies of the actions, by street and by whether there is a bet."""
    folds, losses = folds_of(decisions), np.zeros(len(decisions))
    kind, street = (decisions[column].to_numpy(int) for column in ("kind", "street"))
    facing_bet, possible = (decisions["to_call"] > 0).to_numpy(int), legal_kinds(game, decisions)
    possible[:, -1] |= not game.is_small  # In hold'em it does not know when raising is closed.
    for fold in range(FOLDS):
        held = folds == fold
        counts = np.full((MAX_STREETS, 2, 3), PRIOR)
        np.add.at(counts, (street[~held], facing_bet[~held], kind[~held]), 1)
        seen = counts[street[held], facing_bet[held]] * possible[held]
        losses[held] = -np.log(seen[np.arange(len(seen)), kind[held]] / seen.sum(axis=1))
    return losses


def mean_with_interval(name: str, values: Array, units: NDArray[np.int64]) -> dict[str, float]:
    """Return the four columns of a mean over decisions, which are independent between `units`."""
    influences = np.bincount(units, values - values.mean()) / len(values)
    error = standard_error(influences, len(influences))
    columns = with_interval(name, values.mean(), error, len(influences))
    return {column: float(value) for column, value in columns.items()}
