"""Who starts a run: the players of a roster, a list, a grid and a drawn population."""

import dataclasses
import functools
import itertools
import math
import zlib
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ...agents.errors import InputError, located
from ...agents.mood import MOOD_TRAITS
from ...agents.player import Player, Traits
from ...agents.traits import TRAITS
from ..engine.rng import Stream, generator
from ..inputs.copies import read_copies
from ..inputs.roster import read_roster
from .play import PlaySettings
from .types import MAX_PLAYERS, MAX_TYPES, check_spellings, drawn_types, explained


class Population:
    """The players that some keys describe. Only drawn ones differ between replicates.

    `outer_keys` are those of the whole experiment, to explain finding one among traits. `mutating`
    are traits that evolution names. Where places matter, `mixed` gives the types random ones.
    """

    def __init__(
        self,
        play: PlaySettings,
        roster: str | None = None,
        players: Sequence[Any] | None = None,
        grid: Mapping[str, Any] | None = None,
        population: Mapping[str, Any] | None = None,
        types: Mapping[str, Any] | None = None,
        *,
        outer_keys: Collection[str] = (),
        mutating: Collection[str] = (),
        mixed: bool = False,
    ) -> None:
        self.seed, self.reader = play.seed, play.reader
        listed = [] if roster is None else read_roster(roster, self.reader, MAX_PLAYERS)
        for number, entry in enumerate(players or (), 1):
            with located(f"players, entry {number}"), explained(entry, "[players]", outer_keys):
                listed += read_copies(entry, self.reader, MAX_PLAYERS - len(listed))
        with explained(grid, "grid", outer_keys):
            gridded = [] if grid is None else self._grid(grid)
        self._drawn = drawn_types(self.reader, population, types, outer_keys)
        self.drawn = sum(some.count for some in self._drawn)
        self._mixed = mixed and sum(some.count > 0 for some in self._drawn) > 1

        check_spellings([*(player.type for player in listed), *(types or ())])
        # Once anyone has a type, everyone has.
        if types is not None or any(player.type for player in listed):
            listed = [dataclasses.replace(p, type=p.type or p.name) for p in listed]
            gridded = [dataclasses.replace(player, type="grid") for player in gridded]
            if types is None and self.drawn:
                self._drawn = [dataclasses.replace(self._drawn[0], name="population")]
        self.listed = listed + gridded
        everyone = [*(player.type for player in self.listed), *(some.name for some in self._drawn)]
        self.types = list(filter(None, dict.fromkeys(everyone)))
        if len(self.types) > MAX_TYPES:
            raise InputError(
                f"There are {len(self.types):,} types, and the limit is {MAX_TYPES:,}. "
                "A listed player that is given no type is one of its own."
            )

        # Whoever can have a mood trait that is named anywhere gets it, so that it can evolve.
        named = {t for some in self._drawn for t in some.given if t not in some.rule.traits}
        named |= {t for p in self.listed for t in p.traits if t not in p.rule.traits}
        named |= {*mutating} - {trait for rule in self._rules for trait in rule.traits}
        self.mood_traits = [trait for trait in MOOD_TRAITS if trait in named]
        if named:
            self.listed = [self._with_mood_traits(player) for player in self.listed]
        #: For each drawn type, those of its traits.
        self.distributions = [some.distributions(self.mood_traits) for some in self._drawn]
        self._copulas = [s.copula(d) for s, d in zip(self._drawn, self.distributions, strict=True)]

    def _with_mood_traits(self, player: Player) -> Player:
        more = {t: player.value(t) for t in self.mood_traits if t in player.rule.mood_traits}
        return dataclasses.replace(player, traits={**player.traits, **more})

    @functools.cached_property
    def extremes(self) -> list[Player]:
        """The listed players, and for each drawn type the least and the most of every trait."""
        return self.listed + [
            Player(some.name or self.names[-1], some.rule, dict(zip(shapes, end, strict=True)))
            for some, shapes in zip(self._drawn, self.distributions, strict=True)
            if some.count
            for end in zip(*((shape.low, shape.high) for shape in shapes.values()), strict=True)
        ]

    @property
    def size(self) -> int:
        return len(self.listed) + self.drawn

    @property
    def varies(self) -> bool:
        """Whether replicates start with different players."""
        return self._mixed or any(
            some.count and any(shape.varies for shape in shapes.values())
            for some, shapes in zip(self._drawn, self.distributions, strict=True)
        )

    @functools.cached_property
    def names(self) -> list[str]:
        width = len(str(self.drawn))
        drawn = (f"p{number:0{width}}" for number in range(1, self.drawn + 1))
        return [*(player.name for player in self.listed), *drawn]

    @property
    def _rules(self) -> list[Any]:
        rules = [*(p.rule for p in self.listed), self.reader.rule, *(s.rule for s in self._drawn)]
        return list(dict.fromkeys(rules))

    @functools.cached_property
    def traits(self) -> list[str]:
        """Every trait that any player or `ideal` has."""
        own = (trait for rule in self._rules for trait in rule.traits)
        return list(dict.fromkeys([*TRAITS, *own, *self.mood_traits]))

    def players(self, replicate: int) -> list[Player]:
        """Return the field at the start of a replicate.

        A place has the same random numbers whichever type takes it, so cells of a sweep over
        shares differ only in the players that must.
        """
        draws = {
            trait: generator(
                self.seed, Stream.TRAITS, replicate, zlib.crc32(trait.encode())
            ).random(self.drawn)
            for trait in set().union(*self.distributions)
        }
        owners = np.repeat(np.arange(len(self._drawn)), [some.count for some in self._drawn])
        if self._mixed:
            owners = generator(self.seed, Stream.PLACES, replicate).permutation(owners)
        names, drawn = self.names[len(self.listed) :], {}
        for index, some in enumerate(self._drawn):
            places, shapes = np.flatnonzero(owners == index), self.distributions[index]
            joint = self._copulas[index].joined({trait: draws[trait][places] for trait in shapes})
            columns = [shape.quantiles(joint[trait]).tolist() for trait, shape in shapes.items()]
            data = self.reader.data_for(some.rule) if some.count else None
            for place, *values in zip(places.tolist(), *columns, strict=True):
                traits = Traits(zip(shapes, values, strict=True))
                drawn[place] = Player(names[place], some.rule, traits, data, some.name)
        return self.listed + [drawn[place] for place in range(self.drawn)]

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
