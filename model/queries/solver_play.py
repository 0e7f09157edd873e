"""What `solver` would do, where that is known without solving, and what other moves cost."""

import dataclasses
import functools
from collections.abc import Sequence

import numpy as np

from ...agents.bluff import may_bluff
from ...agents.errors import quietly
from ...agents.jit import new_record
from ...agents.record import PLAYER
from ...agents.view import VIEW, kind_of
from ..engine.lineup import Lineup
from ..games.game import Game
from ..inputs.files import Files
from ..inputs.players import PlayerReader
from ..measures import Array
from ..play.transcript import Decision
from ..solvers.equilibrium import equilibrium
from ..solvers.strategies import name_of, stored_strategy
from ..solvers.tree import tree_of
from ..solvers.values import response_values

_MAX_KEPT = 8
_ROUNDING = 1e-6  # antes, which is what solving may leave of a cost that is 0
_solvers: dict[Game, Lineup] = {}


def solver_chances(game: Game, decisions: Sequence[Decision]) -> Array | None:
    """Return `[decision, (fold, check or call, raise)]`, or None if the game is not solved yet.

    A row is NaN where the equilibrium's own play never leads, since it says nothing of that state.
    """
    views = np.array([decision.seen for decision in decisions], VIEW)
    if game.is_small:
        nash = equilibrium(game)[1]
        reached = tree_of(game).reached(nash)
        return np.asarray(np.where(reached[:, None], nash, np.nan)[state_places(game, decisions)])
    solver = _solver(game)
    return None if solver is None else solver.chances(views)[0]


def state_places(game: Game, decisions: Sequence[Decision]) -> list[int]:
    """Return the place of each decision's state in a small game's tree."""
    return list(tree_of(game).places([decision.seen["information"] for decision in decisions]))


def could_bluff(decision: Decision) -> bool:
    """Return whether a bet at this decision would be a bluff, in the sense of the trait."""
    return bool(decision.seen["max_raise"]) and may_bluff(decision.seen, new_record(PLAYER))


@functools.lru_cache(maxsize=_MAX_KEPT)
def action_costs(game: Game) -> Array:
    """Return `[state, (fold, check or call, raise)]`: the antes that each action gives away.

    That is max Q(s, ·) - Q(s, a), where Q is what a seat expects against the equilibrium if it
    plays its best from then on. A hand's costs add up, on average, to the seat's shortfall from the
    game's value. A row is NaN if the equilibrium never puts its opponent there.
    """
    tree = tree_of(game)
    plans = tree.plans(equilibrium(game)[1][None])
    # Where every ending pays 1, a sequence's value is the chance that the others lead to it.
    counting = dataclasses.replace(tree, endings=tree.endings.copy())
    counting.endings["totals"]["winnings"] = tree.endings["totals"]["hands"]
    values = [response_values(tree, plans, seat)[0] for seat in range(2)]
    reaches = [abs(response_values(counting, plans, seat)[0]) for seat in range(2)]
    costs = np.full((len(tree.states), 3), np.nan)
    for row, state in zip(costs, tree.states, strict=True):
        made = list(state.sequences.values())
        if reach := reaches[state.seat][made[0]]:
            worth = values[state.seat][made] / reach
            row[[kind_of(action) for action in state.sequences]] = worth.max() - worth
    return np.where(costs < _ROUNDING, 0.0, costs)


def _solver(game: Game) -> Lineup | None:
    if (solver := _solvers.get(game)) is None and (packed := stored_strategy(game)):
        files = Files()
        files.strategies[name_of(game)] = packed
        with quietly():
            solver = Lineup(game, [PlayerReader(game, files).read("solver")])
        if len(_solvers) >= _MAX_KEPT:
            _solvers.clear()
        _solvers[game] = solver
    return solver
