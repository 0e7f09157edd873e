"""What `fit` is given, as one kind of table whether it was hand histories or a small game's."""

import dataclasses
import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import networkx as nx
import numpy as np
import pandas as pd

from ...agents.errors import InputError, unknown
from ...model.cards.starting import card_tables
from ...model.games import game_labelled, game_named
from ...model.games.game import Game
from ...model.games.holdem import NO_LIMIT
from ...model.inputs.decision_tables import EXTENSIONS, read_tables
from ...model.inputs.headings import EXTRA
from ...model.inputs.sheets import MISSING
from ...model.notes import Note
from ...model.settings.play import OF_MATCHES, PlaySettings
from ...model.settings.types import check_spellings
from ...model.solvers.tree import tree_of
from ...model.table import Table
from ...runs.histories.reading import ACTIONS, AMOUNTS, File, read_hands
from .caveats import listed

Hands: TypeAlias = pd.DataFrame | File | Iterable[File]

_NEEDED = ("name", "hand", "deal", "cards", "seat", "street", "strength", "potential", "pressure")
_FEW_STRENGTHS = 12  # more than any small game has
_NAME_THE_GAME = "A table of decisions needs its game, as in --game kuhn, or game='kuhn' in Python."

_ONLY_SHOWN = (
    "Cards that are known only at showdown would bias a fit, since folded hands are never shown."
)
_USE_SHOWN = "To use them anyway, add --shown, or shown=True in Python."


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
    left_out: Sequence[str] = ()  # people, on request

    @classmethod
    def read(
        cls,
        hands: Hands,
        /,
        game: str | None,
        columns: Mapping[str, str],
        shown: bool = False,
        extra: Mapping[str, str] | None = None,
        **keys: Any,
    ) -> list["Decisions"]:
        """Return the decisions of the game, and then of any others that treatments played.

        `keys` are the keys of play that the hands were played with. `extra` gives the heading of
        any `treatment` and `cluster`, which become columns.
        """
        keys["game"] = game if game is not None and game_named(game).is_small else NO_LIMIT.name
        played = PlaySettings.without([*OF_MATCHES, "stack", "rule"], **keys).played_game
        if not isinstance(hands, pd.DataFrame):
            hands = [hands] if isinstance(hands, str | os.PathLike) else list(hands)
        extra = extra or {}
        if not played.is_small:
            return [cls._of_histories(hands, played, game, columns, shown)._labelled(extra)]
        others, headings = set[str]() if "treatment" in extra else None, [*extra.values()]
        parts = [cls(played, *read_tables(hands, tree_of(played), columns, headings, others))]
        for label in sorted(others or ()):
            other = dataclasses.replace(game_labelled(label), bluff_calls=played.bluff_calls)
            parts.append(cls(other, *read_tables(hands, tree_of(other), columns, headings, set())))
        return [part._labelled({c: EXTRA + h for c, h in extra.items()}) for part in parts]

    def _labelled(self, sources: Mapping[str, str]) -> "Decisions":
        rows = self.rows
        for column, source in sources.items():
            if source not in rows:
                raise unknown("column:", source, rows.columns)
            labels = rows[source].astype(object).fillna("").astype(str)
            missing = MISSING - {"None"} if column == "treatment" else MISSING  # a control's name
            for index in rows.index[labels.isin(missing) & rows["usable"]][:1]:
                where = rows["place"][index] if "place" in rows else f"Row {index}"
                cell = f"{labels[index]!r}, which means empty" if labels[index] else "empty"
                raise InputError(f"{where}: {source.removeprefix(EXTRA)} is {cell}. Fill it in.")
            check_spellings(
                labels[rows["usable"]].unique(), f"values of {source.removeprefix(EXTRA)}"
            )
            rows = rows.assign(**{column: labels})
        return dataclasses.replace(self, rows=rows)

    @classmethod
    def _of_histories(
        cls, hands: Any, played: Game, game: str | None, columns: Mapping[str, str], shown: bool
    ) -> "Decisions":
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
            raise InputError(f"No cards are known from the deal. {_ONLY_SHOWN} {_USE_SHOWN}")
        if len(left := rows.loc[~rows["usable"] & (rows["cards"] == "shown"), "name"]):
            names = listed(map(repr, left.unique()))
            text = f"Left out {len(left):,} decisions by {names}. {_ONLY_SHOWN}"
            notes.append(Note(text, advice=_USE_SHOWN))
        return cls(played, rows, notes)


def with_units(parts: Sequence[Decisions], without: Sequence[str]) -> list[Decisions]:
    """Leave some people out, and number the others' independent `unit`.

    That is the person, or the cluster. Clusters that have a person in common become one.
    """
    rows = pd.concat(part.rows for part in parts)
    for name in without:
        if name not in (known := rows["name"].unique().tolist()):
            raise unknown("name to leave out:", name, known)
    rows, graph = rows[rows["usable"] & ~rows["name"].isin(without)], nx.Graph()
    if rows.empty:
        raise InputError("Everyone is left out, so there is nothing to fit.")
    pairs = {*zip(rows["name"], rows.get("cluster", rows["name"]), strict=True)}
    graph.add_edges_from((("name", name), ("cluster", cluster)) for name, cluster in pairs)
    joined = sorted(sorted(nodes) for nodes in nx.connected_components(graph))
    units = {name: k for k, nodes in enumerate(joined) for kind, name in nodes if kind == "name"}
    notes = [f"Left out {listed(map(repr, without))}, as asked."] if without else []
    if len(joined) < len({cluster for _, cluster in pairs}):
        notes.append(
            f"Clusters with a person in common count as one, which leaves {len(joined):,}."
        )
    found = []
    for part in parts:
        names = part.rows["name"].astype(object)
        own = part.rows.assign(unit=names.map(units).fillna(-1).astype(int))
        own["usable"] &= own["unit"] >= 0
        found.append(Decisions(part.game, own, [*part.notes, *notes], without))
    return [part for part in found if part.rows["usable"].any()]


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
