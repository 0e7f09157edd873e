"""Who starts a run: the players of a roster, a list, a grid and a drawn population."""

import copy
import dataclasses
import functools
import re
import zlib
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Self

import numpy as np

from ...agents.errors import InputError, located
from ...agents.player import Player, Traits
from ...agents.rules import OPTIONAL_TRAITS
from ...agents.traits import TRAITS
from ..engine.rng import Stream, generator
from ..inputs.copies import read_copies
from ..inputs.edges import read_edges
from ..inputs.roster import read_roster
from ..pairing.schedule import Pairs
from .grid import Grid, kinds_of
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
            self._grid = Grid(grid, self.reader)
        self._drawn = drawn_types(self.reader, population, types, outer_keys)
        self.drawn = sum(some.count for some in self._drawn)
        self._mixed = mixed and sum(some.count > 0 for some in self._drawn) > 1

        check_spellings([*(player.type for player in listed), *(types or ())])
        # Once anyone has a type, everyone has.
        typed = types is not None or any(player.type for player in listed)
        self._grid_type = "grid" if typed else ""
        if typed:
            listed = [dataclasses.replace(p, type=p.type or p.name) for p in listed]
            if types is None and self.drawn:
                self._drawn = [dataclasses.replace(self._drawn[0], name="population")]
        kinds = kinds_of([*listed, *map(self._of_grid, self._grid.kinds)])
        everyone = [*(player.type for player in kinds), *(some.name for some in self._drawn)]
        self.types = list(filter(None, dict.fromkeys(everyone)))
        if len(self.types) > MAX_TYPES:
            raise InputError(
                f"There are {len(self.types):,} types, and the limit is {MAX_TYPES:,}. "
                "A listed player that is given no type is one of its own."
            )

        # Whoever can have an optional trait that is named anywhere gets it, so that it can evolve.
        named = {t for some in self._drawn for t in some.given if t not in some.rule.traits}
        named |= {t for p in kinds for t in p.traits if t not in p.rule.traits}
        rules = [*(p.rule for p in kinds), self.reader.rule, *(some.rule for some in self._drawn)]
        of_rules = [trait for rule in dict.fromkeys(rules) for trait in rule.traits]
        named |= {t for rule in rules for t in rule.optional_traits if t in mutating}
        self.optional_traits = [trait for trait in OPTIONAL_TRAITS if trait in named]
        #: Every trait that any player or `ideal` has.
        self.traits = list(dict.fromkeys([*TRAITS, *of_rules, *self.optional_traits]))
        self._listed = list(map(self._with_optional_traits, listed))
        self.size = len(listed) + self._grid.size + self.drawn
        #: For each drawn type, those of its traits.
        self.distributions = [some.distributions(self.optional_traits) for some in self._drawn]
        self._copulas = [s.copula(d) for s, d in zip(self._drawn, self.distributions, strict=True)]

        #: A listed player of each kind, and for each drawn type the least and most of every trait.
        self.extremes = kinds + [
            Player(
                some.name or self._name(self.drawn), some.rule, dict(zip(shapes, end, strict=True))
            )
            for some, shapes in zip(self._drawn, self.distributions, strict=True)
            if some.count
            for end in zip(*((shape.low, shape.high) for shape in shapes.values()), strict=True)
        ]
        #: A name that several players have, and how many, if there is one.
        self.repeated = self._repeated() if self.size <= MAX_PLAYERS else None
        self._links: dict[str, Pairs] = {}
        self._unseeded = self

    def with_seed(self, seed: int) -> Self:
        """Return the population that another seed draws, without reading anything again."""
        other = copy.copy(self)
        other.seed = seed
        return other

    def _of_grid(self, player: Player) -> Player:
        return dataclasses.replace(player, type=self._grid_type) if self._grid_type else player

    def _with_optional_traits(self, player: Player) -> Player:
        more = {
            t: player.value(t) for t in self.optional_traits if t in player.rule.optional_traits
        }
        return dataclasses.replace(player, traits={**player.traits, **more}) if more else player

    def _repeated(self) -> tuple[str, int] | None:
        names = Counter(player.name for player in self._listed)
        if self._grid.may_repeat(names):
            names.update(player.name for player in self._grid.players())
        for name in [name for name in names if re.fullmatch("p[0-9]{1,9}", name)]:
            names[name] += 0 < int(name[1:]) <= self.drawn and name == self._name(int(name[1:]))
        return next((pair for pair in names.most_common(1) if pair[1] > 1), None)

    @property
    def listed(self) -> list[Player]:
        """The players that are not drawn."""
        return _listed(self._unseeded)

    @property
    def varies(self) -> bool:
        """Whether replicates start with different players."""
        return self._mixed or any(
            some.count and any(shape.varies for shape in shapes.values())
            for some, shapes in zip(self._drawn, self.distributions, strict=True)
        )

    @property
    def names(self) -> list[str]:
        drawn = map(self._name, range(1, self.drawn + 1))
        return [*(player.name for player in self.listed), *drawn]

    def _name(self, number: int) -> str:
        return f"p{number:0{len(str(self.drawn))}}"

    def links_in(self, file: str) -> Pairs:
        """Return the links of an edge list, as pairs of places."""
        if file not in self._links:
            edges = read_edges(self.reader.files.read(file), file, self.names)
            self._links[file] = np.array(edges, np.int64)
        return self._links[file]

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
        drawn = {}
        for index, some in enumerate(self._drawn):
            places, shapes = np.flatnonzero(owners == index), self.distributions[index]
            joint = self._copulas[index].joined({trait: draws[trait][places] for trait in shapes})
            columns = [shape.quantiles(joint[trait]).tolist() for trait, shape in shapes.items()]
            policy = self.reader.policy_for(some.rule) if some.count else None
            for place, *values in zip(places.tolist(), *columns, strict=True):
                traits = Traits(zip(shapes, values, strict=True))
                drawn[place] = Player(self._name(place + 1), some.rule, traits, policy, some.name)
        return self.listed + [drawn[place] for place in range(self.drawn)]


@functools.lru_cache(maxsize=1)  # A sweep may have more grids than fit in memory.
def _listed(population: Population) -> list[Player]:
    gridded = map(population._of_grid, population._grid.players())
    return [*population._listed, *map(population._with_optional_traits, gridded)]
