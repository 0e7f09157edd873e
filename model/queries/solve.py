"""A game's solution, as tables."""

import itertools
import math
from typing import Any

import numpy as np
import pandas as pd

from ...agents.errors import InputError
from ...agents.player import no_exact_value
from ..engine.lineup import Lineup
from ..games import game_named, require_small
from ..inputs.players import PlayerLike
from ..settings.play import OF_MATCHES, PlaySettings
from ..solvers.equilibrium import equilibrium
from ..solvers.tree import Tree, kind_of, tree_of
from ..solvers.values import best_response, exploitability, policies_of
from ..table import Table
from .solve_holdem import leaks, opening_play

MAX_PURE_PLANS = 8
SEATS = ("first", "second")


def solve(game: str, player: PlayerLike | None = None, **keys: Any) -> pd.DataFrame:
    """Find a game's equilibrium, or how far from it a player is.

    Parameters
    ----------
    game
        The game's name.
    player
        Whom to measure, given as to `match`.
    **keys
        Keys of play, as in an experiment: `stack`, `bluff_calls`, and the `seed` of a bound.

    Returns
    -------
    In a small game, a row for each information state and action. `value` is the first player's,
    per hand, and `probability` is that of `nash`. With a `player`, the table adds its
    `player_probability`, a `best_response` to it, and its `exploitability`.

    In hold'em, the solver's opening play. With a `player`, its `exploitability_bound` and a row for
    each street's `leak`.
    """
    settings = _settings(game, keys)
    if not settings.played_game.is_small:
        return opening_play(settings) if player is None else leaks(settings, player)
    tree = tree_of(settings.played_game)
    value, nash = equilibrium(tree.game)
    policies, measured = {"probability": nash}, {}
    if player is not None:
        if (read := settings.reader.read(player)).remembers:
            raise no_exact_value(read, "Use `match` to measure it, for instance against nash")
        policy = policies_of(Lineup(tree.game, [read]))[0]
        policies |= {"player_probability": policy, "best_response": best_response(tree, policy)}
        measured = {"exploitability": exploitability(tree, policy[None])[0]}
    reached = tree.reached(nash)
    table = pd.DataFrame(
        {"value": value, "seat": SEATS[state.seat], "state": state.label, "action": word}
        | {column: policy[index, kind_of(action)] for column, policy in policies.items()}
        | {"reached": reached[index]}
        | measured
        for index, state in enumerate(tree.states)
        for word, action in state.actions.items()
    )
    table["profit_unit"] = tree.game.profit_unit
    title = f"Equilibrium of {game}. Its value to the first player is {value:.7f}"
    if measured:
        title += f", and the player's exploitability is {measured['exploitability']:.7f}"
    show, notes = ["seat", "state", "action", *policies], []
    if not table["reached"].all():
        show.append("reached")
        notes.append(
            "Where reached is false, the equilibrium's own earlier play never leads there, "
            "and its chances are set even."
        )
    return Table(table, title, show, notes).frame()


def pure_payoffs(game: str, **keys: Any) -> pd.DataFrame:
    """List the payoffs of a very small game's pure plans.

    Parameters
    ----------
    game
        `"vajda"` or `"coin-toss"`.
    **keys
        Keys of play, as in `solve`.

    Returns
    -------
    The first player's `profit` for each two plans, `first` and `second`.
    """
    require_small(
        played := _settings(game, keys).played_game,
        "A table of pure plans",
        "solve the game itself",
    )
    tree = tree_of(played)
    if not has_few_plans(game, **keys):
        raise InputError(
            f"{game} has too many pure plans for a table that can be read. "
            "Solve it for its equilibrium by information state instead."
        )
    first, second = (_pure_plans(tree, seat) for seat in range(2))
    table = pd.DataFrame(
        {"first": a, "second": b, "profit": float(first[a] @ tree.payoffs @ second[b])}
        for a, b in itertools.product(first, second)
    )
    table["profit_unit"] = tree.game.profit_unit
    return Table(table, f"The first player's profit in {game}, by pure plan").frame()


def has_few_plans(game: str, **keys: Any) -> bool:
    """Return whether `pure_payoffs` has a table for this game."""
    if not (played := _settings(game, keys).played_game).is_small:
        return False
    states = tree_of(played).states
    return all(
        math.prod(len(state.sequences) for state in states if state.seat == seat) <= MAX_PURE_PLANS
        for seat in range(2)
    )


def _settings(game: str, keys: dict[str, Any]) -> PlaySettings:
    return PlaySettings.without({*OF_MATCHES} - {"seed"}, game=game_named(game).name, **keys)


def _pure_plans(tree: Tree, seat: int) -> dict[str, np.ndarray]:
    """Return a seat's realisation plans, under names such as "low: fold, high: bet"."""
    mine = {index: state for index, state in enumerate(tree.states) if state.seat == seat}
    plans = {}
    for words in itertools.product(*(state.actions for state in mine.values())):
        policy, parts = np.zeros((1, len(tree.states), 3)), []
        for (index, state), word in zip(mine.items(), words, strict=True):
            policy[0, index, kind_of(state.actions[word])] = 1
            parts.append(f"{state.label}: {word}" if len(mine) > 1 else word)
        plans[", ".join(parts)] = tree.plans(policy)[0, seat, : tree.sizes[seat]]
    return plans
