"""How well a fit predicts decisions that it has not seen, beside a baseline blind to the cards."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...model.games.betting import MAX_STREETS
from ...model.measures import Array, standard_error, with_interval
from ...runs.histories.reading import ACTIONS
from .likelihood import Likelihood, Sample
from .search import BETTER, climb

FOLDS = 5
PRIOR = 0.5  # added to the baseline's count of each action, so that none is impossible


def held_out_losses(
    likelihood: Likelihood, point: Array, decisions: pd.DataFrame, deals: NDArray[np.int64]
) -> dict[str, float]:
    """Return `log_loss`, `baseline_log_loss` and `log_loss_gain`, each with its interval.

    Every decision is predicted by a fit to the other folds. A deal stays whole within its fold.
    """
    kind = pd.Index(ACTIONS).get_indexer(decisions["action"])
    facing_bet = (decisions["to_call"] > 0).to_numpy(int)
    street = decisions["street"].to_numpy(int)
    losses = np.zeros((2, len(decisions)))
    for fold in range(FOLDS):
        held = deals % FOLDS == fold
        refitted = climb(Sample(likelihood, ~held), point, tolerance=BETTER)[1]
        losses[0, held] = -np.log(likelihood.chances(refitted)[likelihood.cells[held]])
        counts = np.full((MAX_STREETS, 2, len(ACTIONS)), PRIOR)
        counts[:, 0, ACTIONS.index("fold")] = 0
        np.add.at(counts, (street[~held], facing_bet[~held], kind[~held]), 1)
        shares = counts / counts.sum(axis=2, keepdims=True)
        losses[1, held] = -np.log(shares[street[held], facing_bet[held], kind[held]])

    columns: dict[str, float] = {}
    series = {"log_loss": losses[0], "baseline_log_loss": losses[1]}
    for name, loss in (series | {"log_loss_gain": losses[1] - losses[0]}).items():
        influences = np.bincount(deals, loss - loss.mean()) / len(loss)
        interval = with_interval(
            name, loss.mean(), standard_error(influences, len(influences)), len(influences)
        )
        columns |= {column: float(value) for column, value in interval.items()}
    return columns
