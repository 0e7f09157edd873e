"""The settings of one run, with every default and limit."""

import functools
from collections.abc import Mapping
from typing import Annotated, Any, Self

import pydantic
from pydantic import Field

from ...agents.errors import InputError, log, quietly, unknown
from ..evolution import UPDATES
from ..games import GAMES, game_named, require_small
from ..games.game import Game
from ..games.holdem import DEFAULT_STACK
from ..inputs.files import Files
from ..inputs.players import DEFAULT_RULE
from ..pairing.networks import NETWORKS
from .keys import Number, Section, Whole, explained, plain, with_keys
from .population import Population

MAX_HANDS = 10**11  # a pairing and round
MAX_ROUNDS = 10**7
MAX_STACK = 10_000  # big blinds
MAX_SEED = 2**63 - 1
PAIRINGS = ("round-robin", "random", "network")


def one_of(kind: str, choices: Any) -> pydantic.BeforeValidator:
    """Return a check that a value is among `choices`, which suggests the nearest if not."""

    def check(value: Any) -> Any:
        if not isinstance(value, str) or value.strip().lower() not in choices:
            raise unknown(kind, value, choices)
        return value.strip().lower()

    return pydantic.BeforeValidator(check)


class Network(Section):
    kind: Annotated[str, one_of("kind of network", NETWORKS)] = "small-world"
    file: str | None = None
    degree: Whole = Field(default=4, ge=2)
    rewiring: Number = Field(default=0.1, ge=0, le=1)


class Evolution(Section):
    update: Annotated[str, one_of("update rule", UPDATES)] = "imitation"
    selection: Number = Field(default=1.0, ge=0)
    mutation: Number = Field(default=0.02, ge=0, le=1)


class Settings(Section):
    """What one run of the model needs. Making it reads and checks every file that it names."""

    game: Annotated[str, one_of("game", GAMES)] = "holdem"
    seed: Whole = Field(default=1, ge=0, le=MAX_SEED)
    rounds: Whole = Field(default=20, ge=1, le=MAX_ROUNDS)
    hands: Whole = Field(default=5000, ge=1, le=MAX_HANDS)
    duplicate: bool = True
    exact: bool = False
    stack: Whole = Field(default=DEFAULT_STACK, ge=1, le=MAX_STACK)
    bankroll: Number = Field(default=1000.0, ge=0, le=1e15)
    rule: Any = DEFAULT_RULE
    pairing: Annotated[str, one_of("pairing", PAIRINGS)] = "round-robin"
    benchmarks: list[str] = Field(default=["ideal"])
    collect_every: Whole = Field(default=1, ge=1)
    roster: str | None = None
    players: list[Any] | None = None
    grid: dict[str, Any] | None = None
    population: dict[str, Any] | None = None
    network: Network | None = None
    evolution: Evolution | None = None

    _files: Files = pydantic.PrivateAttr()

    def __init__(self, _files: Files | None = None, /, **keys: Any) -> None:
        try:
            super().__init__(**plain(keys))
        except pydantic.ValidationError as error:
            raise explained(error, type(self)) from None
        self._files = _files or Files()
        self._check()

    def _check(self) -> None:
        if self.exact:
            require_small(self.played_game, "Exact play", "play more hands for a narrower interval")
        elif self.duplicate and self.hands % 2:
            raise InputError(
                f"hands = {self.hands} must be even, because duplicate play uses each deal twice. "
                f"Use {self.hands + 1}, or turn duplicate play off."
            )
        if self.evolution and self.evolution.update == "ruin" and self.bankroll == 0:
            raise InputError("bankroll = 0 ruins everyone at the start. Give a positive bankroll.")
        if self.network and self.pairing != "network":
            log.warning('[network] has no effect here. It is used with pairing = "network".')
        self.initial_population.check()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (type(self), self.files, self.to_dict())

    def __eq__(self, other: object) -> bool:
        same_kind = isinstance(other, Settings) and type(other) is type(self)
        return same_kind and self.to_dict() == other.to_dict()  # type: ignore[attr-defined]

    @property
    def files(self) -> Files:
        return self._files

    @functools.cached_property
    def initial_population(self) -> Population:
        return Population(self)

    @property
    def played_game(self) -> Game:
        return game_named(self.game).with_stack(self.stack)

    @property
    def independent_unit(self) -> str:
        """What varies independently: a block of deals, a round, a replicate, or nothing."""
        if self.evolution:
            return "replicate"
        if self.pairing == "random":
            return "round"
        return "exact" if self.exact else "block"

    @property
    def shares_deals(self) -> bool:
        """Whether all pairings play the same deals.

        Under selection that would be harmful: one round's luck would favour the same traits in
        every match at once.
        """
        return self.duplicate and self.pairing == "round-robin" and not self.evolution

    def for_model(self) -> "Settings":
        """Return the settings that a single model runs."""
        return self

    def to_dict(self) -> dict[str, Any]:
        """Return every key that has a value, defaults included, as nested plain data."""
        return self.model_dump(exclude_none=True)

    def replace(self, changes: Mapping[str, Any]) -> Self:
        """Return a copy with some keys changed. They may be dotted: `{"grid.bluff": [0, 0.5]}`."""
        with quietly(not any(key.startswith(("roster", "network")) for key in changes)):
            return type(self)(self.files, **with_keys(self.to_dict(), changes))


def _restored(kind: type[Settings], files: Files, keys: dict[str, Any]) -> Settings:
    with quietly():
        return kind(files, **keys)


_SHORT_KEYS = {
    "size": "population.size",
    **{key: f"network.{key}" for key in Network.model_fields},
    **{key: f"evolution.{key}" for key in Evolution.model_fields},
}


def nested(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Return flat keywords such as `size`, `update` and `confidence_mean` as dotted keys."""
    dotted: dict[str, Any] = {}
    for key, value in sorted(flat.items(), key=lambda item: item[0] not in Settings.model_fields):
        trait, _, parameter = key.rpartition("_")
        if trait and parameter in ("mean", "sd", "low", "high"):
            dotted[f"population.{trait}.{parameter}"] = value
        elif key in ("network", "evolution") and isinstance(value, str):
            dotted["network.kind" if key == "network" else "evolution.update"] = value
        else:
            dotted[_SHORT_KEYS.get(key, key)] = value
    if dotted.get("evolution.update", "") in (None, "none"):  # So that it can be one of an axis.
        dotted = {k: v for k, v in dotted.items() if not k.startswith("evolution")}
        dotted["evolution"] = None
    return dotted
