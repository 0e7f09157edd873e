"""What A earns against B in `vajda` and `coin-toss`.

A match averages over both seats. These two sources keep A in the first.
"""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...agents.jit import new_record
from ...model.engine.deals import tables_for
from ...model.engine.lineup import Lineup
from ...model.engine.matches import ROUND, STRETCH
from ...model.engine.rng import hand_keys
from ...model.engine.shared import play_shared, twin_sets, waiting_nodes
from ...model.engine.totals import TOTALS
from ...model.games import game_named
from ...model.inputs.files import Files
from ...model.inputs.players import PlayerReader
from ...model.measures import Array, influence
from ...model.solvers.tree import tree_of
from ...model.solvers.values import policies_of
from ..inference.estimates import Estimates

BLOCKS = 100


class Mixture(NamedTuple):
    """A's chances of betting. Otherwise A gives up the ante."""

    low: float
    high: float = 1.0


HONEST, BLUFFING = Mixture(low=0), Mixture(low=1)
#: B has one decision, so its chance of folding is its whole plan.
CALLER, FOLDER = 0.0, 1.0

#: Returns A's profit for each of its plans against each of B's, with B's varying fastest.
Payoffs = Callable[[Sequence[Mixture], Sequence[float]], Estimates]


@dataclass(frozen=True)
class FirstSeat:
    """Two ways to find A's profit. Both are `Payoffs`."""

    game: str
    hands: int
    seed: int

    def exact(self, plans: Sequence[Mixture], folds: Sequence[float]) -> Estimates:
        lineup = self._lineup(plans, folds)
        tree = tree_of(lineup.game)
        realised = tree.plans(policies_of(lineup))
        first, second = realised[: len(plans), 0], realised[len(plans) :, 1]
        values = first[:, : tree.sizes[0]] @ tree.payoffs @ second[:, : tree.sizes[1]].T
        return Estimates(values.ravel(), pd.DataFrame(np.zeros((values.size, 1))), "exact")

    def simulated(self, plans: Sequence[Mixture], folds: Sequence[float]) -> Estimates:
        """Play every pairing on the same deals, so that differences between them are paired."""
        lineup, current = self._lineup(plans, folds), new_record(ROUND)
        current["cards_key"], current["decisions_key"] = hand_keys(self.seed, 0)
        tile = np.array([(0, len(plans)), (len(plans), len(folds))], np.int64)
        totals = np.zeros((BLOCKS, len(plans) * len(folds)), TOTALS)
        fixed = tables_for(lineup.game), current, tile, twin_sets(lineup.records, tile)
        for block in range(BLOCKS):
            deals = np.array([(block, BLOCKS, len(range(block, self.hands, BLOCKS)), 0)], STRETCH)
            lineup.call(play_shared, *fixed, deals, totals[block : block + 1], *waiting_nodes())
        sums = {name: totals[name].T for name in ("hands", "winnings")}
        values, influences = influence(sums, "profit")
        return Estimates(values, pd.DataFrame(influences), "block")

    def _lineup(self, plans: Sequence[Mixture], folds: Sequence[float]) -> Lineup:
        """Return A's players and then B's. A table covers both seats, but each uses only one."""
        game = game_named(self.game)
        reader = PlayerReader(game, Files())
        sides = [*((plan, CALLER) for plan in plans), *((HONEST, fold) for fold in folds)]
        tables = (
            {
                "low": {"bet": plan.low, "fold": 1 - plan.low},
                "high": {"bet": plan.high, "fold": 1 - plan.high},
                "unseen: bet": {"fold": fold, "call": 1 - fold},
            }
            for plan, fold in sides
        )
        return Lineup(game, [reader.read({"table": table}) for table in tables])


def crossing(payoffs: Estimates, differences: Array) -> Estimates:
    """Return the x at which two straight lines meet, with its error by the delta method.

    `differences @ payoffs` are the gaps between the lines at x = 0 and at x = 1.
    """
    gaps = payoffs.combined(differences)
    start, end = gaps.values
    slopes = gaps.combined(np.array([[-end, start]]) / (start - end) ** 2)
    return Estimates(np.array([start / (start - end)]), slopes.influences, gaps.unit)


def as_frame(payoffs: Estimates, **axes: Sequence[object]) -> pd.DataFrame:
    """Return payoffs as `profit` with its interval, labelled by the product of some axes."""
    labels = pd.DataFrame(itertools.product(*axes.values()), columns=list(axes))
    kind = "exact" if payoffs.unit == "exact" else "simulated"
    return labels.assign(kind=kind, **payoffs.columns("profit"))
