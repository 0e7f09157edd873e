"""The policies that rules follow. A rule that needs one has a line in `POLICIES`."""

import functools
from collections.abc import Callable, Mapping

from ...agents.errors import log
from ...agents.player import Policy
from ...agents.rule import Rule
from ...agents.rules import NASH, RULES, SOLVER
from ..games.game import Game
from .equilibrium import state_rows
from .strategies import header_in, name_of, packed_strategy, unpacked

#: Compressed hold'em strategies by name, which a run hands to its workers.
Strategies = Mapping[str, bytes]


def strategy_of(game: Game, handed_over: Strategies) -> bytes:
    """Return a hold'em game's strategy, compressed. This may take solving."""
    return handed_over.get(name_of(game)) or packed_strategy(game)


def _equilibrium(game: Game, handed_over: Strategies) -> Policy:
    if game.is_small:
        return Policy(functools.partial(state_rows, game))
    if header_in(unpacked(packed := strategy_of(game, handed_over)))["coarse"]:
        log.warning(
            "In %s the solver has fewer sizes of bet than usual, to keep its tree small.",
            name_of(game),
        )
    return Policy(functools.partial(unpacked, packed))


POLICIES: dict[Rule, Callable[[Game, Strategies], Policy]] = {
    RULES["equilibrium"]: _equilibrium,
    SOLVER: _equilibrium,
    NASH: _equilibrium,
}
