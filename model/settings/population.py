"""Who plays: the players of a roster, a list, a grid and a drawn population, and the benchmarks."""

import functools
import itertools
import math
import zlib
from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pydantic
from numpy.typing import NDArray

from ...agents.errors import InputError, located, unknown
from ...agents.player import Player
from ...agents.traits import TRAITS
from ..engine.rng import Stream, generator
from ..games import require_small
from ..inputs.edges import read_edges
from ..inputs.players import NAMED, PlayerReader
from ..inputs.roster import read_roster
from ..pairing.networks import NETWORKS, check_network
from .distributions import Distribution
from .keys import Section, Whole, misplaced

if TYPE_CHECKING:
    from .run import Network, Settings

MAX_PLAYERS = 200_000
MAX_ROUND_ROBIN = 2_000
MAX_LINKS = 2_000_000

#: The field when no players are given: the values that Chakraborty, Sarkar and Saha tried.
DEFAULT_GRID = {
    "confidence": [-0.3, -0.1, 0.1, 0.3],
    "risk_appetite": [-0.3, -0.1, 0.1, 0.3],
    "bluff": [0, 1 / 6, 1 / 3],
}


class _Size(Section):
    size: Whole = pydantic.Field(default=100, ge=1, le=MAX_PLAYERS)


class Population:
    """The players that some settings describe. Only drawn ones differ between replicates."""

    def __init__(self, settings: "Settings") -> None:
        self.settings = settings
        self.reader = PlayerReader(settings.played_game, settings.files, settings.rule)
        self.listed: list[Player] = []
        if settings.roster is not None:
            self.listed += read_roster(settings.roster, self.reader, MAX_PLAYERS)
        for number, entry in enumerate(settings.players or (), 1):
            with located(f"players, entry {number}"):
                self._refuse_misplaced(entry, "[players]")
                self.listed.append(self.reader.read(entry))
        sources = settings.roster, settings.players, settings.grid, settings.population
        grid = DEFAULT_GRID if all(source is None for source in sources) else settings.grid
        if grid is not None:
            self.listed += self._grid(grid)

        population = dict(settings.population or {})
        self._refuse_misplaced(population, "population")
        size = {"size": population.pop("size")} if "size" in population else {}
        self.drawn = 0 if settings.population is None else _Size.checked(size, "population.").size
        self.drawn_rule = rule = self.reader.rule_for(population.pop("rule", None))
        for trait in population:
            if trait not in rule.traits:
                raise unknown("key in [population]:", trait, ["size", "rule", *rule.traits])
        self.distributions = {
            name: Distribution(name, trait, population.get(name, trait.default))
            for name, trait in rule.traits.items()
        }

    def check(self) -> None:
        """Refuse a field that cannot be played."""
        settings, size = self.settings, self.size
        if size < 2:
            raise InputError(
                f"There must be at least 2 players, and there {'is 1' if size else 'are 0'}. "
                "To test one player against ideal, use `match`."
            )
        if size > MAX_PLAYERS:
            raise InputError(f"There are {size:,} players. The limit is {MAX_PLAYERS:,}.")
        if size > MAX_ROUND_ROBIN and settings.pairing == "round-robin":
            raise InputError(
                f"There are {size:,} players, and the limit for a round-robin is "
                f'{MAX_ROUND_ROBIN:,}. Set pairing = "random", which takes {MAX_PLAYERS:,}.'
            )
        name, times = Counter(self.names).most_common(1)[0]
        if times > 1:
            raise InputError(f"{times} players have the name {name!r}. Each needs its own.")
        for name in settings.benchmarks:
            if name not in NAMED:
                raise unknown("benchmark", name, NAMED)
            if name == "nash":
                require_small(settings.played_game, "The benchmark nash", "the benchmark is ideal")
        if settings.pairing == "network":
            if self.network.file is None:
                check_network(self.network.kind, size, self.network.degree)
            if self.pairings > MAX_LINKS:
                raise InputError(f"The network has over {MAX_LINKS:,} links, which is the limit.")

    @property
    def size(self) -> int:
        return len(self.listed) + self.drawn

    @functools.cached_property
    def names(self) -> list[str]:
        width = len(str(self.drawn))
        drawn = (f"p{number:0{width}}" for number in range(1, self.drawn + 1))
        return [*(player.name for player in self.listed), *drawn]

    @property
    def traits(self) -> list[str]:
        """Every trait that any player or benchmark has."""
        rules = {player.rule: None for player in self.listed}
        rules |= {self.reader.rule: None, self.drawn_rule: None}
        return list(dict.fromkeys([*TRAITS, *(trait for rule in rules for trait in rule.traits)]))

    @property
    def benchmark_names(self) -> list[str]:
        given = self.settings.benchmarks
        added = ["nash"] if given and self.settings.played_game.is_small else []
        return list(dict.fromkeys([*given, *added]))

    @property
    def network(self) -> "Network":
        from .run import Network

        return self.settings.network or Network()

    @property
    def redraws(self) -> list[str]:
        """What differs between replicates besides luck: "players", "network", both or neither."""
        players = self.drawn and any(d.varies for d in self.distributions.values())
        generated = self.settings.pairing == "network" and self.network.file is None
        network = generated and self.network.kind != "lattice"
        return ["players"] * bool(players) + ["network"] * network

    @property
    def pairings(self) -> int:
        """About how many matches among the field one round has."""
        if self.settings.pairing == "round-robin":
            return math.comb(self.size, 2)
        if self.settings.pairing == "random":
            return self.size // 2
        return len(self._file_links) if self.network.file else self.size * self.network.degree // 2

    def players(self, replicate: int) -> list[Player]:
        """Return the field at the start of a replicate."""
        columns = [
            distribution.quantiles(
                generator(
                    self.settings.seed, Stream.TRAITS, replicate, zlib.crc32(trait.encode())
                ).random(self.drawn)
            ).tolist()
            for trait, distribution in self.distributions.items()
        ]
        return self.listed + [
            Player(name, self.drawn_rule, dict(zip(self.distributions, values, strict=True)))
            for name, *values in zip(self.names[len(self.listed) :], *columns, strict=True)
        ]

    def benchmarks(self) -> list[Player]:
        return [self.reader.read(name) for name in self.benchmark_names]

    def links(self, replicate: int) -> NDArray[np.int64]:
        """Return the network of a replicate, as sorted pairs of places in the field."""
        network = self.network
        if network.file is not None:
            return self._file_links
        seed = int(generator(self.settings.seed, Stream.NETWORK, replicate).integers(2**63))
        graph = NETWORKS[network.kind](self.size, network.degree, network.rewiring, seed)
        return np.unique(np.sort(np.array(graph.edges, np.int64), axis=1), axis=0)

    @functools.cached_property
    def _file_links(self) -> NDArray[np.int64]:
        name = str(self.network.file)
        return np.array(read_edges(self.settings.files.read(name), name, self.names), np.int64)

    def _grid(self, grid: Mapping[str, Any]) -> list[Player]:
        self._refuse_misplaced(grid, "grid")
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

    def _refuse_misplaced(self, table: Any, section: str) -> None:
        for key in table if isinstance(table, Mapping) else ():
            if key != "rule" and key in (*type(self.settings).model_fields, "replicates"):
                raise misplaced(key, section)
