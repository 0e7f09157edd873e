"""The policies that rules follow. A rule that needs one has a line in `POLICIES`."""

import functools
import threading
from collections.abc import Callable, Mapping
from typing import Any

import cachetools
import numpy as np
from numpy.typing import NDArray

from ...agents.errors import InputError, log
from ...agents.player import Policy
from ...agents.rule import Rule
from ...agents.rules import NASH, RULES, SOLVER, THEORIES
from ...agents.rules.learner import HOLDEM_SITUATIONS
from ..games import require_small
from ..games.game import Game
from .equilibrium import state_rows, table_rows
from .level_k import level_k
from .qre import qre
from .response import TASTES
from .strategies import header_in, name_of, packed_strategy, unpacked
from .tree import tree_of

KEPT_BYTES = 2**26  # of the policies that were worked out from traits
_TASTES = TASTES.names or ()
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


def _situations(game: Game, handed_over: Strategies) -> Policy:
    return Policy.fixed(tree_of(game).numbers if game.is_small else HOLDEM_SITUATIONS)


def _theory(rule: Rule, game: Game, handed_over: Strategies) -> Policy:
    require_small(game, f"The rule {rule.name}", "the rule utility has the same biases")
    return Policy(functools.partial(_worked_out, rule, game), (*_TASTES, *rule.fitted))


@cachetools.cached(
    cachetools.LRUCache(KEPT_BYTES, lambda rows: rows.nbytes + 1000), lock=threading.Lock()
)
def _worked_out(rule: Rule, game: Game, *traits: float) -> NDArray[Any]:
    solve: Callable[..., Any] = qre if rule is RULES["qre"] else level_k
    found = solve(game, traits[: len(_TASTES)], *traits[len(_TASTES) :])
    if found is None or np.isnan(found).any():
        named = zip((*_TASTES, *rule.fitted), traits, strict=True)
        raise InputError(
            f"The rule {rule.name} does not converge in {game.label} at "
            f"{', '.join(f'{name}={value:g}' for name, value in named)}. Try a lower precision."
        )
    return table_rows(tree_of(game), np.exp(found).reshape(-1, 3))


POLICIES: dict[Rule, Callable[[Game, Strategies], Policy]] = {
    RULES["equilibrium"]: _equilibrium,
    SOLVER: _equilibrium,
    NASH: _equilibrium,
    RULES["learner"]: _situations,
    **{rule: functools.partial(_theory, rule) for rule in THEORIES},
}
