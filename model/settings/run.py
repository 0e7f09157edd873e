"""The settings of one run of the model, with every default and limit."""

import dataclasses
import functools
import math
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from ...agents.errors import InputError, log, unknown
from ...agents.mood import REACTIONS
from ...agents.player import Player, no_exact_value
from ...agents.rules import BAYESIAN, NAMED_RULES
from ...agents.traits import parse_number
from ..defaults import DEFAULT_OPPONENT, DEFAULT_SELECTION, DEFAULT_SESSION
from ..engine.rng import Stream, generator
from ..evolution import UPDATES
from ..inputs.files import Files
from ..inputs.players import FOLLOWERS
from ..pairing.networks import NETWORKS, check_network
from ..pairing.schedule import PAIRINGS, Pairs
from ..solvers.policies import POLICIES, strategy_of
from ..solvers.strategies import name_of
from .benchmarks import FIELD, read_benchmarks
from .design import Design
from .keys import Keys, Number, Whole, one_of
from .own_model import checked_parameters, hooks_of, parameters_of, read_model
from .play import PlaySettings
from .population import Population
from .sharing import shared
from .types import MAX_PLAYERS

MAX_ROUNDS = 10**7
MAX_ROUND_ROBIN = 2_000  # players
MAX_BOUNDS = 1_000  # players
MAX_LINKS = 2_000_000
MAX_SELECTION = 1e100  # Times any profit, it is still a number.
MAX_STEP = 1_000_000  # of one trait's mutation

#: The field when no players are given: the values that Chakraborty, Sarkar and Saha tried.
DEFAULT_GRID = {
    "confidence": [-0.3, -0.1, 0.1, 0.3],
    "risk_appetite": [-0.3, -0.1, 0.1, 0.3],
    "bluff": [0, 1 / 6, 1 / 3],
}


class Network(Keys):
    kind: Annotated[str, one_of("kind of network", NETWORKS)] = "small-world"
    file: str | None = None
    degree: Whole = Field(default=4, ge=2)
    rewiring: Number = Field(default=0.1, ge=0, le=1)


def _mutation(given: Any) -> float | dict[str, float]:
    """Return one standard deviation for all traits, or a table of those that mutate."""
    if not isinstance(given, dict):
        if not 0 <= (sd := parse_number("it", given)) <= 1:
            raise ValueError("should be from 0 to 1, or a table such as { confidence = 0.02 }")
        return sd
    table = {trait: parse_number(trait, sd) for trait, sd in given.items()}
    for trait, sd in table.items():
        if not 0 <= sd <= MAX_STEP:
            raise InputError(f"{trait} = {sd:g} must be from 0 to {MAX_STEP:,}.")
    return table or 0.0


class Evolution(Keys):
    update: Annotated[str, one_of("update rule", UPDATES)] = "imitation"
    selection: Number = Field(default=DEFAULT_SELECTION, ge=0, le=MAX_SELECTION)
    mutation: Annotated[Any, BeforeValidator(_mutation)] = 0.02

    def mutation_of(self, trait: str) -> float:
        """Return the standard deviation of a trait's step."""
        return float(self.mutation.get(trait, 0) if self.by_trait else self.mutation)

    @property
    def by_trait(self) -> dict[str, float]:
        """The traits that alone mutate, or none if all do alike."""
        return self.mutation if isinstance(self.mutation, dict) else {}


class Settings(PlaySettings):
    """What one run of the model needs."""

    rounds: Whole = Field(default=20, ge=1, le=MAX_ROUNDS)
    bankroll: Number = Field(default=1000.0, ge=0, le=1e15)
    pairing: Annotated[str, one_of("pairing", PAIRINGS)] = "round-robin"
    benchmarks: list[Any] = Field(default=[DEFAULT_OPPONENT])
    against: str | None = None  # whom players are ranked against by default
    collect_every: Whole = Field(default=1, ge=1)
    exploitability: bool = False
    model: Any = None
    parameters: dict[str, Any] | None = None
    roster: str | None = None
    players: list[Any] | None = None
    grid: dict[str, Any] | None = None
    population: dict[str, Any] | None = None
    types: dict[str, Any] | None = None
    network: Network | None = None
    evolution: Evolution | None = None

    @model_validator(mode="before")
    @classmethod
    def _pairing_of_network(cls, keys: dict[str, Any]) -> dict[str, Any]:
        """Whoever describes a network and names no pairing means it to be used."""
        return keys if keys.get("network") is None else {"pairing": "network"} | keys

    if TYPE_CHECKING:  # Type checkers would otherwise make one up from the fields.

        def __init__(self, _files: Files | None = None, /, **keys: Any) -> None: ...

    def _check(self) -> None:
        super()._check()
        if self.evolution and self.evolution.update == "ruin" and self.bankroll == 0:
            raise InputError("bankroll = 0 ruins everyone at the start. Give a positive bankroll.")
        if self.network and self.pairing != "network":
            log.warning('[network] has no effect here. It is used with pairing = "network".')
        self._check_field()
        whom = "nash" if self.against == "solver" and self.played_game.is_small else self.against
        if whom not in (None, FIELD, *self.marks):
            raise InputError(
                f"against = {whom!r} is not played here. Add it to benchmarks, or give one of: "
                f"{', '.join([FIELD, *self.marks])}."
            )
        if "bayesian" in self.marks:  # Its default candidates may be unfit.
            self.reader.policy_for(BAYESIAN)
        checked_parameters(self.own_model, self.parameters or {})
        for key in sorted(parameters_of(self.own_model).keys() & Settings.model_fields.keys()):
            raise InputError(
                f"The model's class sets {key}, which would have no effect on the key of that "
                "name. Set it in the experiment, or rename it."
            )
        if self.design.sessions and DEFAULT_SESSION != self.session > self.session_length:
            log.warning(self.shortening)
        if self.design.exact and self.design.sessions:
            raise InputError(
                "Here a player could come to have a mood, and then has no exact value. "
                "Leave `exact` out, or the mood traits."
            )

    def _check_field(self) -> None:
        size = self.initial_population.size
        if size < 2:
            raise InputError(
                f"There must be at least 2 players, and there {'is 1' if size else 'are 0'}. "
                "To test one player against ideal, use `match`."
            )
        if size > MAX_PLAYERS:
            raise InputError(f"There are {size:,} players. The limit is {MAX_PLAYERS:,}.")
        if size > MAX_ROUND_ROBIN and self.pairing == "round-robin":
            raise InputError(
                f"There are {size:,} players, and the limit for a round-robin is "
                f'{MAX_ROUND_ROBIN:,}. Set pairing = "random", which takes {MAX_PLAYERS:,}.'
            )
        if repeated := self.initial_population.repeated:
            name, times = repeated
            raise InputError(f"{times} players have the name {name!r}. Each needs its own.")
        traits = self.initial_population.traits
        for trait in self.evolution.by_trait if self.evolution else ():
            if trait not in traits:
                raise unknown("trait in evolution.mutation:", trait, traits)
        if self.exploitability:
            if size > MAX_BOUNDS and not self.played_game.is_small:
                raise InputError(
                    f"exploitability = true takes seconds for each of the {size:,} players. "
                    f"The limit is {MAX_BOUNDS:,}."
                )
            for player in self.initial_population.extremes:
                if player.remembers:
                    raise no_exact_value(player, "Leave `exploitability` out, or that player")
        if self.pairing == "network":
            if (network := self.used_network).file is None:
                check_network(network.kind, size, network.degree)
            if self.pairings > MAX_LINKS:
                raise InputError(f"The network has over {MAX_LINKS:,} links, which is the limit.")

    def for_model(self) -> "Settings":
        """Return the settings that a single model runs."""
        return self

    @functools.cached_property
    def initial_population(self) -> Population:
        sources = self.roster, self.players, self.grid, self.population, self.types
        grid = DEFAULT_GRID if all(source is None for source in sources) else self.grid
        given = self.roster, self.players, grid, self.population, self.types
        options: dict[str, Any] = {
            "mutating": list(self.evolution.by_trait if self.evolution else ()),
            "mixed": self.pairing == "network",
        }
        outer = *Settings.model_fields, "replicates"
        make = functools.partial(Population, self, *given, outer_keys=outer, **options)
        game = self.played_game.label
        found = shared(make, Population, game, self.files, self.rule, given, options)
        prepared = any(player.rule in (*POLICIES, BAYESIAN) for player in found.extremes)
        if found.reader is not self.reader and prepared:
            found = shared(make, Population, self.reader, given, options)  # Stacks matter to those.
        return found.with_seed(self.seed)

    @functools.cached_property
    def own_model(self) -> type | None:
        """The user's class that `model` names, if any."""
        return read_model(self.model, self.files)

    @property
    def hooks(self) -> list[str]:
        """The methods that the user's class overrides."""
        return hooks_of(self.own_model) if self.own_model else []

    @functools.cached_property
    def design(self) -> Design:
        return self.design_with(self.hooks)

    def design_with(self, hooks: list[str]) -> Design:
        """Return the design under a class that overrides `hooks`.

        Stored results state their unit before the first round, so any hook of the class that
        `model` names counts as a change. Other models are watched for one, by their dealer.
        """
        design = Design.of(self, self.pairing, [*hooks, "evolve"] if self.evolution else hooks)
        design = design.with_players(self._everyone)
        named = REACTIONS.keys() & self.initial_population.optional_traits
        if any(hooks or (self.evolution and self.evolution.mutation_of(t)) for t in named):
            design = dataclasses.replace(design, sessions=True)  # A mood may grow from 0.
        return design.with_changes() if self.hooks else design

    @functools.cached_property
    def marks(self) -> dict[str, Player | None]:
        """The benchmarks by name, with None for a named player."""
        return read_benchmarks(self.benchmarks, self.reader)

    @property
    def _everyone(self) -> list[Player]:
        """The population's extremes, and as much of the benchmarks as needs no solving."""
        rules = {"ideal": self.reader.rule, **NAMED_RULES}
        named = [Player(name, rule) for name, rule in rules.items() if name in self.marks]
        return [*self.initial_population.extremes, *named, *filter(None, self.marks.values())]

    @property
    def strategies(self) -> dict[str, bytes]:
        rules, game = {player.rule for player in self._everyone}, self.played_game
        if game.is_small or rules.isdisjoint([*FOLLOWERS, BAYESIAN]):
            return {}
        found = {name_of(game): strategy_of(game, self.files.strategies)}
        if BAYESIAN in rules:
            found[self.reader.library.name] = self.reader.library.packed()
        return found

    @property
    def used_network(self) -> Network:
        return self.network or Network()

    @property
    def redraws(self) -> list[str]:
        """What differs between replicates besides luck: "players", "network", both or neither."""
        network = self.used_network
        generated = self.pairing == "network" and network.file is None
        varies = self.initial_population.varies, generated and network.kind != "lattice"
        return [what for what, so in zip(("players", "network"), varies, strict=True) if so]

    @property
    def pairings(self) -> int:
        """About how many matches among the field one round has."""
        size, network = self.initial_population.size, self.used_network
        if self.pairing == "network":
            return len(self._file_links) if network.file else size * network.degree // 2
        return size // 2 if self.pairing == "random" else math.comb(size, 2)

    def links(self, replicate: int) -> Pairs | None:
        """Return the network of a replicate, if there is one, as sorted pairs of places."""
        if self.pairing != "network":
            return None
        if (network := self.used_network).file is not None:
            return self._file_links
        seed = int(generator(self.seed, Stream.NETWORK, replicate).integers(2**63))
        size = self.initial_population.size
        graph = NETWORKS[network.kind](size, network.degree, network.rewiring, seed)
        return np.unique(np.sort(np.array(graph.edges, np.int64), axis=1), axis=0)

    @property
    def _file_links(self) -> Pairs:
        return self.initial_population.links_in(str(self.used_network.file))
