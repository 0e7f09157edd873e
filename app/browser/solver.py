"""What `solver` would do, where that is known without solving."""

from collections.abc import Sequence

import numpy as np

from ...agents.errors import quietly
from ...agents.view import VIEW
from ...model.engine.lineup import Lineup
from ...model.games.game import Game
from ...model.inputs.files import Files
from ...model.inputs.players import PlayerReader
from ...model.measures import Array
from ...model.play.transcript import Decision
from ...model.solvers.equilibrium import equilibrium
from ...model.solvers.strategies import name_of, stored_strategy
from ...model.solvers.tree import tree_of

_MAX_KEPT = 8
_solvers: dict[Game, Lineup] = {}


def solver_chances(game: Game, decisions: Sequence[Decision]) -> Array | None:
    """Return `[decision, (fold, check or call, raise)]`, or None if the game is not solved yet.

    A row is NaN where the equilibrium's own play never leads, since it says nothing of that state.
    """
    views = np.array([decision.seen for decision in decisions], VIEW)
    if game.is_small:
        tree, nash = tree_of(game), equilibrium(game)[1]
        plan = tree.plans(nash[None])[0]
        reached = np.array([plan[state.seat, state.parent] > 0 for state in tree.states])
        return np.asarray(np.where(reached[:, None], nash, np.nan)[state_places(game, decisions)])
    solver = _solver(game)
    return None if solver is None else solver.chances(views)[0]


def state_places(game: Game, decisions: Sequence[Decision]) -> list[int]:
    """Return the place of each decision's state in a small game's tree."""
    numbers = tree_of(game).views["information"].tolist()
    return [numbers.index(decision.seen["information"]) for decision in decisions]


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
