"""What `solver` would do, where that is known without solving."""

from collections.abc import Sequence

import numpy as np

from ...agents.errors import quietly
from ...agents.view import VIEW
from ..engine.lineup import Lineup
from ..games.game import Game
from ..inputs.files import Files
from ..inputs.players import PlayerReader
from ..measures import Array
from ..play.transcript import Decision
from ..solvers.equilibrium import equilibrium
from ..solvers.strategies import name_of, stored_strategy
from ..solvers.tree import tree_of

_MAX_KEPT = 8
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
