"""The views behind recorded decisions, and the game whose strategy applies to each."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.errors import InputError
from ...agents.rule import Rule
from ...agents.rules import RULES
from ...agents.view import VIEW
from ...model.defaults import DEFAULT_STACK
from ...model.games.game import Game
from ...model.games.holdem import CAPPED, LIMIT, NO_LIMIT
from ...model.inputs.players import FOLLOWERS
from ...model.settings.play import MAX_STACK
from ...model.solvers.tree import tree_of
from ...runs.histories.reading import AMOUNTS
from ...runs.histories.tree_columns import betting_records

#: The stacks, in big blinds, whose strategies stand for all others. Short ones differ most,
#: and are solved in a second.
DEPTHS = (*range(2, 13), 15, 18, 25, 35, 50, 100, 200)
FINE_CHIPS = 1000  # in a big blind, for the rules that think only in shares of the pot


def strategies_for(rows: pd.DataFrame) -> tuple[list[Game], NDArray[np.int64]]:
    """Return the games whose strategies hold'em decisions need, and each row's place among them.

    A stack takes the nearest of `DEPTHS` by ratio, or its own if most decisions have that one.
    """
    if lacking := [column for column in ("game", "stack", "betting") if column not in rows]:
        raise InputError(f"This rule needs the column {lacking[0]}. Give a table from read_hands.")
    stackless = {-1: CAPPED, 0: LIMIT}  # by the depth that stands for each
    fixed = rows["game"].map({game.name: key for key, game in stackless.items()}).astype(float)
    stacks = rows["stack"].fillna(DEFAULT_STACK).to_numpy(float).clip(1, MAX_STACK)
    values, counts = np.unique(stacks[fixed.isna()], return_counts=True)
    depths = np.array([*DEPTHS, *values[2 * counts > counts.sum()].round()], int)
    nearest = depths[np.abs(np.log(stacks[:, None] / depths)).argmin(axis=1)]
    used, places = np.unique(
        np.where(fixed.isna(), nearest, fixed).astype(int), return_inverse=True
    )
    return [stackless.get(depth) or NO_LIMIT.with_stack(depth) for depth in used.tolist()], places


def views_of(game: Game, rule: Rule, rows: pd.DataFrame) -> NDArray[Any]:
    """Return each decision's view. In hold'em it is the nearest in the simulated game.

    Rules round to whole chips, of half a big blind. Counting in cents would give traits another
    meaning at each stake.
    """
    if game.is_small:
        return np.asarray(tree_of(game).views[rows["state"].to_numpy()])
    views, unit = np.zeros(len(rows), VIEW), FINE_CHIPS if rule in FOLLOWERS else game.big_blind
    views["unit"], views["information"] = unit, -1
    for name in ("strength", "potential", "pressure", "street", "seat"):
        views[name] = rows[name]
    for name in AMOUNTS:
        chips = unit * rows[name].to_numpy()
        views[name] = np.where(chips > 0, np.maximum(np.rint(chips), 1), 0)
    views["max_raise"] = np.clip(unit * MAX_STACK, views["min_raise"], views["max_raise"])
    if rule is RULES["truncnorm"]:  # Whether it raises hangs only on the minimum.
        views["max_raise"] = views["min_raise"]
    if rule in FOLLOWERS:
        places, texts = pd.factorize(rows["betting"].fillna("").astype(str))
        views["betting"] = betting_records(texts.tolist(), unit)[places]
    return views


def legal_kinds(game: Game, rows: pd.DataFrame) -> NDArray[np.bool_]:
    """Return `[decision, kind of action]`."""
    if game.is_small:
        return np.asarray(tree_of(game).legal[rows["state"].to_numpy()])
    return np.column_stack([rows["to_call"] > 0, np.ones(len(rows), bool), rows["max_raise"] > 0])
