"""The settings of play, which need no population: the game, its hands and the default rule."""

import dataclasses
import functools
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Self

import pydantic
from pydantic import Field

from ...agents.errors import InputError, quietly, unknown
from ...agents.rules import BAYESIAN
from ..defaults import DEFAULT_GAME, DEFAULT_RULE, DEFAULT_SEED, DEFAULT_SESSION, DEFAULT_STACK
from ..games import GAMES, game_named, require_small
from ..games.game import Game
from ..games.small import GAME_KEYS, changed_by
from ..inputs.files import Files
from ..inputs.players import PlayerReader
from .keys import Keys, Whole, explained, one_of, plain, with_keys
from .sharing import shared

MAX_HANDS = 10**11  # a pairing and round
MAX_STACK = 10_000  # big blinds
MAX_SEED = 2**63 - 1
MAX_SESSION = 10**7  # hands
#: The keys that say how hands follow each other. Every other key of play bears on a single hand.
OF_MATCHES = ("hands", "duplicate", "exact", "session", "carry_stacks", "candidates", "seed")


def _game_key(key: str) -> Any:
    """Return a field whose default is the game's own value."""
    return Field(default=None, ge=GAME_KEYS[key][0], le=GAME_KEYS[key][1])


class PlaySettings(Keys):
    """What a match needs. Making settings checks them, and reads every file that they name."""

    game: Annotated[str, one_of("game", GAMES)] = DEFAULT_GAME
    seed: Whole = Field(default=DEFAULT_SEED, ge=0, le=MAX_SEED)
    hands: Whole = Field(default=5000, ge=1, le=MAX_HANDS)
    duplicate: bool = True
    exact: bool = False
    stack: Whole = Field(default=DEFAULT_STACK, ge=1, le=MAX_STACK)
    session: Whole = Field(default=DEFAULT_SESSION, ge=1, le=MAX_SESSION)
    carry_stacks: bool = False
    bluff_calls: bool = False
    rule: Any = DEFAULT_RULE
    candidates: list[Any] | None = None
    ante: Whole | None = _game_key("ante")
    bet: Whole | None = _game_key("bet")
    second_bet: Whole | None = _game_key("second_bet")
    ranks: Whole | None = _game_key("ranks")
    suits: Whole | None = _game_key("suits")
    raises: Whole | None = _game_key("raises")

    _files: Files = pydantic.PrivateAttr()

    def __init__(self, _files: Files | None = None, /, **keys: Any) -> None:
        try:
            super().__init__(**plain(keys))
        except pydantic.ValidationError as error:
            raise explained(error, type(self)) from None
        self._files = _files or Files()
        self._check()

    @classmethod
    def without(cls, unused: Collection[str], /, **keys: Any) -> Self:
        """Return the settings of some work on which the `unused` keys would have no effect."""
        known = [key for key in cls.model_fields if key not in unused]
        for key in sorted(keys.keys() - set(known)):
            raise unknown("key of play here:", key, known)
        return cls(**keys)

    def _check(self) -> None:
        refuse_idle_keys(vars(self), [self.played_game])
        if self.candidates is not None:
            self.reader.policy_for(BAYESIAN)
        if self.carry_stacks and not self.played_game.has_stacks:
            raise InputError(
                f"carry_stacks needs stacks, and {self.game} has none. Play holdem, or leave it "
                'out: in any game, a bankroll runs on from round to round, and update = "ruin" '
                "removes those who go broke."
            )
        if self.exact:
            require_small(self.played_game, "Exact play", "play more hands for a narrower interval")
        elif self.duplicate and self.hands % 2:
            raise InputError(
                f"hands = {self.hands} must be even, because duplicate play uses each deal twice. "
                f"Use {self.hands + 1}, or turn duplicate play off."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return _restored, (type(self), self.files, self.to_dict(), self.strategies)

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self

    def __eq__(self, other: object) -> bool:
        same_kind = isinstance(other, PlaySettings) and type(other) is type(self)
        return same_kind and self.to_dict() == other.to_dict()  # type: ignore[attr-defined]

    @property
    def files(self) -> Files:
        return self._files

    @functools.cached_property
    def played_game(self) -> Game:
        """The game with its keys, and with each other key of play that is a field of `Game`."""
        game = changed_by(game_named(self.game).with_stack(self.stack), vars(self))
        keys = vars(game).keys() & type(self).model_fields.keys() - {"stack", *GAME_KEYS}
        return dataclasses.replace(game, **{key: getattr(self, key) for key in keys})

    @property
    def deals(self) -> int:
        """How many deals a pairing has in a round."""
        return self.hands // 2 if self.duplicate else self.hands

    @property
    def session_length(self) -> int:
        """The hands in a whole session, which must fit a round, twice under duplicate play."""
        return min(self.session, self.deals)

    @property
    def shortening(self) -> str:
        """What to say of a session that does not fit."""
        needed = self.session * self.hands // self.deals
        return (
            f"session = {self.session:,} needs hands = {needed:,}. With {self.hands:,}, "
            f"sessions last only {self.session_length:,} hands."
        )

    @functools.cached_property
    def reader(self) -> PlayerReader:
        others = self.files, self.rule, self.candidates
        make = functools.partial(PlayerReader, self.played_game, *others)
        return shared(make, PlayerReader, repr(self.played_game), *others)

    @property
    def strategies(self) -> dict[str, bytes]:
        """The solver's strategy by name, if it is played. It travels with the settings."""
        return {}

    def to_dict(self) -> dict[str, Any]:
        """Return every key that has a value, defaults included, as nested plain data."""
        return self.model_dump(exclude_none=True)

    def replace(self, changes: Mapping[str, Any]) -> Self:
        """Return a copy with some keys changed. They may be dotted: `{"grid.bluff": [0, 0.5]}`."""
        with quietly(not any(key.startswith(("roster", "network")) for key in changes)):
            return type(self)(self.files, **with_keys(self.to_dict(), changes))


def refuse_idle_keys(keys: Mapping[str, Any], games: Collection[Game]) -> None:
    """Refuse a key of the small games that is given, where none of the games played has it."""
    for key in GAME_KEYS:
        if keys.get(key) is not None and not any(key in dict(game.keys) for game in games):
            played = " or ".join(dict.fromkeys(game.name for game in games))
            owners = ", ".join(name for name, game in GAMES.items() if key in dict(game.keys))
            raise InputError(f"{key} is not a key of {played}. The games with it are: {owners}.")


def without_idle_keys(keys: Mapping[str, Any]) -> dict[str, Any]:
    """Return keys without those of the small games that their own `game` lacks."""
    own = dict(game_named(keys["game"]).keys)
    return {key: value for key, value in keys.items() if key in own or key not in GAME_KEYS}


def session_count(hands: int, duplicate: bool, session: int) -> int:
    """Return how many sessions a round of a pairing has. Each half of a duplicate is one."""
    halves = 2 if duplicate else 1
    return halves * -(-hands // (halves * session))


def _restored(
    kind: type[PlaySettings], files: Files, keys: dict[str, Any], strategies: dict[str, bytes]
) -> PlaySettings:
    files.strategies |= strategies
    with quietly():
        return kind(files, **keys)
