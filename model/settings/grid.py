"""A grid of players. It is checked axis by axis, and its players are made only to play."""

import functools
import itertools
import math
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...agents.errors import InputError, located
from ...agents.player import Player
from ..inputs.players import PlayerReader
from .sharing import shared
from .types import MAX_PLAYERS


class Outline(NamedTuple):
    """All that settings need to know of some players."""

    kinds: list[Player]  # see `kinds_of`
    words: set[str]  # in their names
    repeats: bool  # whether two have the same name


def kinds_of(players: Iterable[Player]) -> list[Player]:
    """Return the first of each rule, set of traits and type, with and without a memory."""
    first: dict[Any, Player] = {}
    for player in players:
        first.setdefault((player.rule, *player.traits, player.type, player.remembers), player)
    return list(first.values())


class Grid:
    """Every combination of the values of some keys, or with None no player."""

    def __init__(self, given: Mapping[str, Any] | None, reader: PlayerReader) -> None:
        self.reader = reader
        self.axes = axes = {k: v if isinstance(v, list) else [v] for k, v in (given or {}).items()}
        for key, values in axes.items():
            if not values:
                raise InputError(f"grid.{key} = [] has no values. Give some, or remove the key.")
        self.size = 0 if given is None else math.prod(map(len, axes.values()))
        if self.size > MAX_PLAYERS:
            raise InputError(f"The grid has {self.size:,} players. The limit is {MAX_PLAYERS:,}.")
        rules = {"rule": axes["rule"]} if "rule" in axes else {}
        parts = [rules | {key: values} for key, values in axes.items() if key != "rule"]
        self._named = not axes.keys().isdisjoint(("name", "play", "table"))
        if self._named or not parts:
            parts = [axes] if self.size else []
        # Each trait is read, and adds its word to a name, whatever the others are.
        self._outlines = [
            shared(functools.partial(_outline, reader, part), Outline, reader, part)
            for part in parts
        ]
        self.kinds = [player for outline in self._outlines for player in outline.kinds]

    def players(self) -> list[Player]:
        return _players(self.reader, self.axes) if self.size else []

    def may_repeat(self, names: Iterable[str]) -> bool:
        """Return whether two players could have the same name, or any could have one of `names`."""
        words = set[str]().union(*(outline.words for outline in self._outlines))
        within = self._named or any(outline.repeats for outline in self._outlines)
        return within or any(words.issuperset(name.split()) for name in names)


def _outline(reader: PlayerReader, axes: Mapping[str, list[Any]]) -> Outline:
    players = _players(reader, axes)
    names = {player.name for player in players}
    return Outline(kinds_of(players), set(" ".join(names).split()), len(names) < len(players))


def _players(reader: PlayerReader, axes: Mapping[str, list[Any]]) -> list[Player]:
    with located("grid"):
        return [
            reader.read(dict(zip(axes, values, strict=True)))
            for values in itertools.product(*axes.values())
        ]
