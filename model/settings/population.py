"""Who starts a run: the players of a roster, a list, a grid and a drawn population."""

import contextlib
import dataclasses
import functools
import itertools
import math
import zlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

import pydantic

from ...agents.errors import InputError, located, unknown
from ...agents.mood import MOOD_TRAITS
from ...agents.player import Player, Traits
from ...agents.traits import TRAITS
from ..engine.rng import Stream, generator
from ..inputs.roster import read_roster
from .distributions import Distribution
from .keys import Section, Whole, misplaced
from .play import PlaySettings

MAX_PLAYERS = 200_000


class _Size(Section):
    size: Whole = pydantic.Field(default=100, ge=1, le=MAX_PLAYERS)


class Population:
    """The players that some keys describe. Only drawn ones differ between replicates.

    `outer_keys` are those of the whole experiment, to explain finding one among traits.
    """

    def __init__(
        self,
        play: PlaySettings,
        roster: str | None = None,
        players: Sequence[Any] | None = None,
        grid: Mapping[str, Any] | None = None,
        population: Mapping[str, Any] | None = None,
        outer_keys: Collection[str] = (),
    ) -> None:
        self.seed, self.reader, self._outer_keys = play.seed, play.reader, outer_keys
        self.listed = [] if roster is None else read_roster(roster, self.reader, MAX_PLAYERS)
        for number, entry in enumerate(players or (), 1):
            with located(f"players, entry {number}"), self._explained(entry, "[players]"):
                self.listed.append(self.reader.read(entry))
        if grid is not None:
            with self._explained(grid, "grid"):
                self.listed += self._grid(grid)

        traits = dict(population or {})
        size = {"size": traits.pop("size")} if "size" in traits else {}
        self.drawn = 0 if population is None else _Size.checked(size, "population.").size
        self.drawn_rule = rule = self.reader.rule_for(traits.pop("rule", None))
        with self._explained(traits, "population"):
            for trait in traits:
                if trait not in rule.possible_traits:
                    keys = ["size", "rule", *rule.possible_traits]
                    raise unknown("key in [population]:", trait, keys)

        # Whoever can have a mood trait that is named anywhere gets it, so that it can evolve.
        named = {trait for trait in traits if trait not in rule.traits}
        named |= {t for p in self.listed for t in p.traits if t not in p.rule.traits}
        self.mood_traits = [trait for trait in MOOD_TRAITS if trait in named]
        if named:
            self.listed = [self._with_mood_traits(player) for player in self.listed]
        self.distributions = {
            name: Distribution(name, trait, traits.get(name, trait.default))
            for name, trait in rule.possible_traits.items()
            if name in rule.traits or name in named
        }

    def _with_mood_traits(self, player: Player) -> Player:
        more = {t: player.value(t) for t in self.mood_traits if t in player.rule.mood_traits}
        return dataclasses.replace(player, traits={**player.traits, **more})

    @functools.cached_property
    def extremes(self) -> list[Player]:
        """The listed players, and for the drawn ones the least and the most of every trait."""
        ends = [(d.low, d.high) for d in self.distributions.values()]
        return self.listed + [
            Player(self.names[-1], self.drawn_rule, dict(zip(self.distributions, end, strict=True)))
            for end in (zip(*ends, strict=True) if self.drawn else ())
        ]

    @property
    def size(self) -> int:
        return len(self.listed) + self.drawn

    @property
    def varies(self) -> bool:
        """Whether replicates start with different players."""
        return bool(self.drawn) and any(d.varies for d in self.distributions.values())

    @functools.cached_property
    def names(self) -> list[str]:
        width = len(str(self.drawn))
        drawn = (f"p{number:0{width}}" for number in range(1, self.drawn + 1))
        return [*(player.name for player in self.listed), *drawn]

    @functools.cached_property
    def traits(self) -> list[str]:
        """Every trait that any player or `ideal` has."""
        rules = {player.rule: None for player in self.listed}
        rules |= {self.reader.rule: None, self.drawn_rule: None}
        own = (trait for rule in rules for trait in rule.traits)
        return list(dict.fromkeys([*TRAITS, *own, *self.mood_traits]))

    def players(self, replicate: int) -> list[Player]:
        """Return the field at the start of a replicate."""
        columns = []
        for trait, distribution in self.distributions.items():
            rng = generator(self.seed, Stream.TRAITS, replicate, zlib.crc32(trait.encode()))
            columns.append(distribution.quantiles(rng.random(self.drawn)).tolist())
        data = self.reader.data_for(self.drawn_rule) if self.drawn else None
        return self.listed + [
            Player(
                name, self.drawn_rule, Traits(zip(self.distributions, values, strict=True)), data
            )
            for name, *values in zip(self.names[len(self.listed) :], *columns, strict=True)
        ]

    def _grid(self, grid: Mapping[str, Any]) -> list[Player]:
        axes = {key: given if isinstance(given, list) else [given] for key, given in grid.items()}
        for key, values in axes.items():
            if not values:
                raise InputError(f"grid.{key} = [] has no values. Give some, or remove the key.")
        if (size := math.prod(map(len, axes.values()))) > MAX_PLAYERS:
            raise InputError(f"The grid has {size:,} players. The limit is {MAX_PLAYERS:,}.")
        with located("grid"):
            return [
                self.reader.read(dict(zip(axes, values, strict=True)))
                for values in itertools.product(*axes.values())
            ]

    @contextlib.contextmanager
    def _explained(self, table: Any, section: str) -> Iterator[None]:
        """Blame a mistake on a key that belongs above. A rule's trait may have such a name too."""
        try:
            yield
        except InputError:
            for key in table if isinstance(table, Mapping) else ():
                if key != "rule" and key in self._outer_keys:
                    raise misplaced(key, section) from None
            raise
