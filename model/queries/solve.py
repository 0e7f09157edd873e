"""A game's solution, as tables."""

import dataclasses
import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ...agents.errors import InputError, unknown
from ...agents.player import Player, no_exact_value
from ...agents.rules.logit import PRECISION
from ...agents.view import kind_of
from ..engine.lineup import Lineup
from ..games import game_named, require_small
from ..inputs.players import PlayerLike
from ..progress import SOLVING, report
from ..settings.play import OF_MATCHES, PlaySettings
from ..solvers.equilibrium import equilibrium
from ..solvers.tree import Tree, tree_of
from ..solvers.values import best_response, exploitability, policies_of
from ..table import Table
from .efg import efg
from .solve_holdem import leaks, opening_play

MAX_PURE_PLANS = 8
VALUES = 61  # of a trait that is varied
SEATS = ("first", "second")


def solve(
    game: str, player: PlayerLike | None = None, *, over: str | None = None, **keys: Any
) -> pd.DataFrame:
    """Find a game's equilibrium, or how far from it a player is.

    Parameters
    ----------
    game
        The game's name.
    player
        Whom to measure, given as to `match`.
    over
        One of the player's traits, to vary over its whole range in a small game.
    **keys
        Keys of play, as in an experiment: those of the game, and the `seed` of a bound.

    Returns
    -------
    In a small game, a row for each information state and action. `value` is the first player's,
    per hand, and `probability` is that of `nash`. With a `player`, the table adds its
    `player_probability`, a `best_response` to it, and its `exploitability`. With `over`, those rows
    are repeated for each value of the trait, which is the first column.

    In hold'em, the solver's opening play. With a `player`, its `exploitability_bound` and a row for
    each street's `leak`.
    """
    settings = _settings(game, keys)
    if over is not None:
        require_small(settings.played_game, "A policy by a trait", "use `explain`")
        if player is None:
            raise InputError(f"Whose {over}? Also give a player, such as rule=qre.")
    if not settings.played_game.is_small:
        return opening_play(settings) if player is None else leaks(settings, player)
    tree = tree_of(settings.played_game)
    value, nash = equilibrium(tree.game)
    rows = [
        (value, SEATS[state.seat], state.label, word)
        for state in tree.states
        for word in state.actions
    ]
    table = pd.DataFrame(rows, columns=["value", "seat", "state", "action"])
    table["probability"] = nash[tree.legal]
    table["reached"] = tree.reached(nash).repeat(tree.legal.sum(axis=1))
    title = f"Equilibrium of {tree.game.label}. Its value to the first player is {value:.7f}"
    show, notes = ["seat", "state", "action", "probability"], []
    if player is not None:
        if (read := settings.reader.read(player)).remembers:
            raise no_exact_value(read, "Use `match` to measure it, for instance against nash")
        show += ["player_probability", "best_response"]
        if over is None:
            table = _with_player(table, tree, read)
            title += f", and the player's exploitability is {table['exploitability'][0]:.7f}"
        else:
            parts = {one.value(over): _with_player(table, tree, one) for one in _varied(read, over)}
            table = pd.concat(parts, names=[over]).reset_index(0).reset_index(drop=True)
            title = f"The policy of a {read.rule.name} player in {tree.game.label}, by its {over}"
            show = [over, *show[:-1], "exploitability"]
    table["profit_unit"] = tree.game.profit_unit
    if not table["reached"].all():
        show.append("reached")
        notes.append(
            "Where reached is false, the equilibrium's own earlier play never leads there, "
            "and its chances are set even."
        )
    return Table(table, title, show, notes).frame()


def _with_player(table: pd.DataFrame, tree: Tree, player: Player) -> pd.DataFrame:
    policy = policies_of(Lineup(tree.game, [player]))[0]
    return table.drop(columns="reached").assign(
        player_probability=policy[tree.legal],
        best_response=best_response(tree, policy)[tree.legal],
        reached=table["reached"],
        exploitability=exploitability(tree, policy[None])[0],
    )


def _varied(player: Player, name: str) -> Iterator[Player]:
    """Yield the player with each of many values of a trait."""
    if (trait := player.rule.recorded.get(name)) is None:
        raise unknown(f"trait of the rule {player.rule.name!r}:", name, player.rule.recorded)
    values = np.linspace(trait.low, trait.high, VALUES)
    if trait is PRECISION:  # Choices turn on its ratios.
        values = np.append(0, np.geomspace(0.1, trait.high, VALUES))
    for done, value in enumerate(values.round(10).tolist()):
        report(SOLVING, done / len(values))
        yield dataclasses.replace(player, traits={**player.traits, name: value})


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
            f"{tree.game.label} has too many pure plans for a table that can be read. "
            "Solve it for its equilibrium by information state instead."
        )
    first, second = (_pure_plans(tree, seat) for seat in range(2))
    table = pd.DataFrame(
        {"first": a, "second": b, "profit": float(first[a] @ tree.payoffs @ second[b])}
        for a, b in itertools.product(first, second)
    )
    table["profit_unit"] = tree.game.profit_unit
    return Table(table, f"The first player's profit in {tree.game.label}, by pure plan").frame()


def to_efg(game: str, **keys: Any) -> str:
    """Write a small game in Gambit's format for extensive games.

    Parameters
    ----------
    game
        The game's name.
    **keys
        Keys of play, as in `solve`.

    Returns
    -------
    The text of an .efg file. Its information sets have the names of the states.
    """
    played = _settings(game, keys).played_game
    require_small(played, "Gambit's format", "the tree is far too large to write")
    return efg(played)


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
