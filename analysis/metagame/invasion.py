"""Whether one mutant can take over a population of residents."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.special import exprel

from ...model.defaults import DEFAULT_SELECTION, DEFAULT_SIZE
from ...model.inputs.players import PlayerLike
from ...model.measures import ENDS, Array
from ...model.queries.match import Match, profits_shown
from ...model.settings.keys import Keys, Number, Whole
from ...model.settings.play import session_count
from ...model.table import Table

MAX_SIZE = 10**9
MAX_SELECTION = 10**6


class Selection(Keys):
    """A well-mixed population in which one player at a time is replaced."""

    size: Whole = Field(default=DEFAULT_SIZE, ge=2, le=MAX_SIZE)
    selection: Number = Field(default=DEFAULT_SELECTION, ge=0, le=MAX_SELECTION)

    def fixation(self, profit: Any) -> Array:
        """Return the chance that one mutant, who wins `profit` a hand from the rest, takes over.

        It is (1 - e^-d) / (1 - e^-Nd), written so as to hold at d = 0 and not to overflow.
        """
        n = self.size
        d = self.selection * np.asarray(profit, float) * n / (n - 1)
        ahead = exprel(-np.abs(d)) / (n * exprel(-n * np.abs(d)))
        return np.asarray(ahead * np.exp((n - 1) * np.minimum(d, 0)))

    def __str__(self) -> str:
        return f"among {self.size:,} players with selection {self.selection:g}"


def invade(
    mutant: PlayerLike,
    resident: PlayerLike,
    *,
    size: int = DEFAULT_SIZE,
    selection: float = DEFAULT_SELECTION,
    workers: int | None = None,
    **keys: Any,
) -> pd.DataFrame:
    """Find the chance that one mutant takes over a population of residents.

    Parameters
    ----------
    mutant, resident
        Given as to `match`.
    size
        The number of players.
    selection
        How strongly profit counts.
    workers, **keys
        As in `match`.

    Returns
    -------
    One row with the mutant's `profit` from the resident, its chance of `fixation`, and the
    `neutral` chance. The profit's interval carries over to the chance.
    """
    population = Selection.checked({"size": size, "selection": selection})
    contest = Match(mutant, resident, **keys)
    played = contest.results(workers)
    table = played.rename(columns={"player": "mutant", "opponent": "resident"})
    shown = profits_shown(contest.settings, contest.players)
    kept = [*table.loc[:, :"hands"], *(name + end for name in shown for end in ENDS)]
    table = table[kept].assign(**population.model_dump())
    # Selection counts each hand scheduled, so that a quick ruin weighs no more than a slow one.
    play = contest.settings
    sessions = session_count(play.hands, play.duplicate, play.session_length)
    scale = sessions / play.hands if play.carry_stacks else 1
    profit, error, low, high = (table[shown[0] + end] * scale for end in ENDS)
    table["fixation"] = population.fixation(profit)
    table["fixation_se"] = (
        population.fixation(profit + error) - population.fixation(profit - error)
    ) / 2
    table["fixation_low"], table["fixation_high"] = map(population.fixation, (low, high))
    table = table.assign(neutral=1 / population.size).join(played.loc[:, "profit_unit":])
    names = table["mutant"].item(), table["resident"].item()
    title = "One {} invading {} in {}, {}".format(*names, play.played_game.label, population)
    whole = Table.of(played).replace(rows=table, title=title, show=[*shown, "fixation", "neutral"])
    return whole.noting(
        "Fixation is the chance that the mutant's line takes over, under the Moran process on "
        "expected profits and with no further mutation. Selection favours it if that is above the "
        "neutral chance."
    ).frame()
