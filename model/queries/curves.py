"""How players' actions vary with the strength of their hand."""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ...agents.jit import new_record
from ...agents.player import Player
from ...agents.view import CALL, VIEW
from ..engine.lineup import Lineup
from ..games.betting import STATE, apply, legal, start, view
from ..games.game import Game
from ..solvers.tree import tree_of

STRENGTHS = np.linspace(0, 1, 41)
SITUATIONS = ("first to act", "facing a bet")
ACTION_COLUMNS = ["fold", "call", "raise"]  # a check counts as a call, and a bet as a raise


def action_curves(game: Game, players: Sequence[Player]) -> pd.DataFrame:
    """Return the chance to `fold`, `call` and `raise`, by `id`, `situation` and `strength`.

    `id` is the place in `players`. In hold'em the situations are on the river, after a pot-sized
    raise before the flop and then checks; the bet faced is the nearest legal one to the pot. In
    small games they are the first round's opening decision and the answer to an opening bet.
    """
    return pd.DataFrame(curve_columns(game, players))


def curve_columns(game: Game, players: Sequence[Player]) -> dict[str, Any]:
    situations, views = _small(game) if game.is_small else _river(game)
    chances = Lineup(game, players).chances(views).reshape(-1, 3)
    return {
        "id": np.repeat(np.arange(len(players)), len(views)),
        "situation": situations * len(players),
        "strength": np.tile(views["strength"], len(players)),
    } | dict(zip(ACTION_COLUMNS, chances.T, strict=True))


def card_names(game: Game, situation: str) -> dict[float, str]:
    """Return the card that each strength of a small game's curve stands for."""
    states = tree_of(game).states if game.is_small else []
    own = (s for s in states if s.seat == SITUATIONS.index(situation) and not s.board)
    return {float(state.seen["strength"]): state.card for state in own}


def _small(game: Game) -> tuple[list[str], NDArray[Any]]:
    views = tree_of(game).views
    opening = (views["seat"] == 0) & (views["to_call"] == 0)
    only_bet = views["pot"] == sum(game.blind) + views["to_call"]
    answering = (views["seat"] == 1) & (views["to_call"] > 0) & only_bet
    views = views[(views["street"] == 0) & (opening | answering)]
    return [SITUATIONS[seat] for seat in views["seat"]], views


@functools.lru_cache(maxsize=8)
def _river(game: Game) -> tuple[list[str], NDArray[Any]]:
    record, state, seen = game.with_stack(100).record, new_record(STATE), new_record(VIEW)
    if game.stack[0] > 3 * game.big_blind:  # Shorter stacks would be all-in before the river.
        record = game.record

    def act(raising: bool) -> None:
        view(record, state, seen)
        apply(
            record, state, legal(record, seen, seen["pot"] + seen["to_call"] if raising else CALL)
        )
        view(record, state, seen)

    start(record, state)
    act(raising=True)
    while state["street"] < game.streets - 1:
        act(raising=False)
    first = seen.copy()
    act(raising=True)
    views = np.repeat(np.array([first, seen], VIEW), len(STRENGTHS))
    views["strength"], views["potential"], views["information"] = (
        np.tile(STRENGTHS, 2),
        math.nan,
        -1,
    )
    return [situation for situation in SITUATIONS for _ in STRENGTHS], views
