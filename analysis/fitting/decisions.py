"""What `fit` is given, as one kind of table whether it was hand histories or a small game's."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ...agents.errors import InputError
from ...model.cards.starting import card_tables
from ...model.games import game_named
from ...model.games.game import Game
from ...model.games.holdem import NO_LIMIT
from ...model.inputs.decision_tables import EXTENSIONS, read_tables
from ...model.settings.play import OF_MATCHES, PlaySettings
from ...model.solvers.tree import tree_of
from ...model.table import Table
from ...runs.histories.reading import ACTIONS, AMOUNTS, File, read_hands
from .caveats import listed

Hands: TypeAlias = pd.DataFrame | File | Iterable[File]

_NEEDED = ("name", "hand", "deal", "cards", "seat", "street", "strength", "potential", "pressure")
_FEW_STRENGTHS = 12  # more than any small game has
_NAME_THE_GAME = "A table of decisions needs its game, as in --game kuhn, or game='kuhn' in Python."

_ONLY_SHOWN = (
    "Cards that are known only at showdown would bias a fit, since folded hands are never shown. "
    "To use them anyway, add --shown, or shown=True in Python."
)


@dataclass(frozen=True)
class Decisions:
    """`game` is a small game, or `holdem` for histories, whose hands each have their own.

    `rows` has every row that was given. `usable` marks those with a choice, and with cards that
    are known from the deal, or on request from the showdown.
    `kind` is the action's place in `ACTIONS`. A small game's `state` is a place in its tree.
    """

    game: Game
    rows: pd.DataFrame
    notes: list[str]

    @classmethod
    def read(
        cls,
        hands: Hands,
        /,
        game: str | None,
        columns: Mapping[str, str],
        shown: bool = False,
        **keys: Any,
    ) -> "Decisions":
        """`keys` are the keys of play that the hands were played with."""
        keys["game"] = game if game is not None and game_named(game).is_small else NO_LIMIT.name
        played = PlaySettings.without([*OF_MATCHES, "stack", "rule"], **keys).played_game
        if not isinstance(hands, pd.DataFrame):
            hands = [hands] if isinstance(hands, str | os.PathLike) else list(hands)
        if played.is_small:
            return cls(played, *read_tables(hands, tree_of(played), columns))
        if columns or (isinstance(hands, pd.DataFrame) and "state" in hands and "pot" not in hands):
            raise InputError(_NAME_THE_GAME)
        rows = _checked(hands) if isinstance(hands, pd.DataFrame) else _histories(hands)
        if game is not None and (others := set(rows.get("game", ())) - {game}):
            raise InputError(f"There are hands of {min(others)}, not {game}. Leave the game out.")
        notes, rows = list(Table.of(rows).notes), rows.reset_index(drop=True)
        rows.attrs = {}
        # A fold where a check was free counts as the check that every rule would make of it.
        free = (rows["action"] == "fold") & (rows["to_call"] == 0)
        rows["kind"] = pd.Index(ACTIONS).get_indexer(rows["action"].mask(free, "call"))
        if (rows["cards"] == "unknown").all():
            raise InputError(
                "No player's hole cards are known at any decision, so there is nothing to fit. "
                "Give histories that hold the cards, such as a player's own or a dealer's log."
            )
        rows["cards"] = np.where(_selected(rows), "shown", rows["cards"])
        rows["usable"] = rows["cards"].isin(["dealt", "shown"] if shown else ["dealt"])
        if not rows["usable"].any():
            raise InputError(f"No cards are known from the deal. {_ONLY_SHOWN}")
        if len(left := rows.loc[~rows["usable"] & (rows["cards"] == "shown"), "name"]):
            names = listed(map(repr, left.unique()))
            notes.append(f"Left out {len(left):,} decisions by {names}. {_ONLY_SHOWN}")
        return cls(played, rows, notes)


def _selected(rows: pd.DataFrame) -> pd.Series:
    """Mark cards that a file gives as dealt, but mostly for the hands that were not folded."""
    hands = rows.assign(folded=rows["action"] == "fold", file=rows.get("file", ""))
    hands["folded"] = hands.groupby(["name", "hand"], observed=True)["folded"].transform("any")
    hands["when_dealt"] = hands["folded"].astype(float).where(rows["cards"] == "dealt")
    selected = pd.Series(False, rows.index)
    for keys in (["name"], ["name", "file"]):
        shares = hands.groupby(keys, observed=True)[["when_dealt", "folded"]].transform("mean")
        selected |= shares["when_dealt"] < shares["folded"] / 2
    return selected & (rows["cards"] == "dealt")


def _histories(files: list[File]) -> pd.DataFrame:
    try:
        return read_hands(files)
    except InputError as error:
        found = (path for file in files for path in [Path(file), *Path(file).glob("*")])
        if any(path.suffix.lower() in EXTENSIONS and os.path.isfile(path) for path in found):  # noqa: PTH113
            raise InputError(f"{error} {_NAME_THE_GAME}") from None
        raise


def _checked(rows: pd.DataFrame) -> pd.DataFrame:
    if missing := [name for name in (*_NEEDED, *AMOUNTS, "action") if name not in rows]:
        raise InputError(
            f"The table lacks {', '.join(missing)}. Give one from read_hands. {_NAME_THE_GAME}"
        )
    if not rows["action"].isin(ACTIONS).all():
        raise InputError(f"Each action in the table must be one of: {', '.join(ACTIONS)}.")
    # With hold'em's chips, a small game's decisions would give wrong traits.
    if rows["strength"].nunique() <= _FEW_STRENGTHS:
        starting = np.unique(card_tables()["starting"])
        possible = starting[starting > 0], np.linspace(0, 1, 1 + 2 * math.comb(47, 2))
        for street, strengths in enumerate(possible):
            for strength in rows.loc[rows["street"] == street, "strength"].dropna().unique():
                if np.abs(strengths - strength).min() > 1e-5:
                    raise InputError(
                        f"These rows are not hold'em, where no hand has the strength {strength:g} "
                        f"on street {street}. For a small game, give the columns name, state and "
                        f"action. {_NAME_THE_GAME}"
                    )
    return rows
