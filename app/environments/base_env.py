"""What the environments share: their options, and tables with spaces, checked actions and infos."""

import functools
import math
from typing import Annotated, Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pydantic import Field

from ...agents.errors import InputError, located, shown, unknown
from ...agents.player import Player
from ...model.defaults import DEFAULT_OPPONENT
from ...model.engine.interactive import LOOK, NEXT_HAND
from ...model.engine.lineup import Lineup
from ...model.games.game import Game
from ...model.play.interactive import WaitingTables
from ...model.settings.keys import Keys, Number, Whole, one_of
from ...model.settings.play import MAX_SEED, OF_MATCHES, PlaySettings
from ...model.settings.population import Population
from ...model.solvers.tree import tree_of

MAX_TABLES = 1_000_000
DEFAULT_RAISES = (0.5, 1.0, 2.0)  # in pots
RENDER_MODES = ["ansi", "human"]
Observation = dict[str, NDArray[Any]]


class Options(Keys):
    """Any other option is a key of play."""

    model_config = Keys.model_config | {"extra": "allow"}

    raises: list[Annotated[Number, Field(gt=0)]] = Field(list(DEFAULT_RAISES))
    most_raises: Any = None
    seat: Whole | None = Field(None, ge=0, le=1)
    opponent: Any = None
    roster: str | None = None
    population: dict[str, Any] | None = None
    population_seed: Whole = Field(1, ge=0, le=MAX_SEED)
    render_mode: Annotated[str, one_of("render mode", RENDER_MODES)] | None = None

    @classmethod
    def of(cls, keys: dict[str, Any]) -> "Options":
        """`raises` is a list of sizes for the menu, or as a whole number a small game's key."""
        if isinstance(count := keys.get("raises"), int | np.integer):
            keys = keys | {"raises": [], "most_raises": count}
        return cls.checked(keys)

    def settings(self) -> PlaySettings:
        """Return the settings of the game. Their seed is that of the population."""
        keys, unused = self.model_extra or {}, {*OF_MATCHES} - {"session", "candidates"}
        known = [*Options.model_fields, *(PlaySettings.model_fields.keys() - unused)]
        for key in sorted(keys.keys() - set(known)):
            raise unknown("key", key, sorted(known))
        return PlaySettings(**keys, raises=self.most_raises, seed=self.population_seed)

    def opponents(self, settings: PlaySettings) -> list[Player]:
        """Return those given as `opponent`, then the roster's, then the drawn; or else `ideal`."""
        reader, given = settings.reader, self.opponent
        if given == []:
            raise InputError("opponent = [] has no players. Give some, or leave it out.")
        if given is None:
            given = [DEFAULT_OPPONENT] if self.roster is None and self.population is None else []
        with located("opponent"):
            players = [reader.read(one) for one in (given if isinstance(given, list) else [given])]
        return players + Population(settings, self.roster, population=self.population).players(0)

    def menu(self, game: Game) -> dict[str, float]:
        """Return the name and the size, in pots, of each raise that a learner can choose."""
        if all(game.fixed_raise[: game.streets]):
            return {"raise": 0.0}
        shares = {f"raise {share:g} pot": share for share in sorted(self.raises)}
        return {"raise least": 0.0, **shares, "raise most": math.inf}


class TableCount(Keys):
    num_envs: Whole = Field(ge=1, le=MAX_TABLES)


class BaseEnv(WaitingTables):
    """Waiting tables as Gymnasium wants them: with spaces, checked actions and infos."""

    def __init__(self, options: Options, size: int, opposed: bool = True) -> None:
        settings = options.settings()
        menu = options.menu(settings.played_game)
        lineup = Lineup(settings.played_game, options.opponents(settings))
        super().__init__(lineup, size, list(menu.values()), options.seat, opposed, settings.session)
        self.render_mode, self.action_names = options.render_mode, ("fold", "call", *menu)
        self.ready = False
        self._rng: np.random.Generator | None = None

    def spaces(self) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """Return new spaces for one learner's observations and actions."""
        row = spaces.Box(np.zeros_like(self.layout.high), self.layout.high)
        count = len(self.action_names)
        mask = spaces.Box(0, 1, (count,), np.int8)
        return spaces.Dict(observation=row, action_mask=mask), spaces.Discrete(count)

    def deal(self, seed: int | None, rng: np.random.Generator, where: Any = True) -> Observation:
        """Deal the next hand at the tables `where`, or the first of a new seed or `np_random`."""
        where = where if self.ready else True
        if seed is None:
            self.draw_from(rng, where)
        else:
            self.seed(seed)
            self._rng = rng
        return self._advance(np.where(where, NEXT_HAND, np.full(len(self.sittings), LOOK)))

    def draw_from(self, rng: np.random.Generator, afresh: Any = False) -> None:
        """Let a new `np_random` seed later hands. Tables not dealt `afresh` keep their session."""
        if rng is not self._rng:
            dealt = np.where(afresh, 0, self.sittings["dealt"])
            self.seed(int(rng.integers(2**63)))
            self._rng, self.sittings["dealt"] = rng, dealt

    def play(self, actions: Any, shape: tuple[int, ...] = ()) -> Observation:
        """Play an action at each table. A table whose hand has ended deals the next instead."""
        self.require_ready()
        count = len(self.action_names)
        try:
            choices = np.asarray(actions)
        except ValueError:  # a ragged list
            choices = np.asarray(None)
        if choices.dtype.kind not in "iu" or choices.shape != shape:
            wanted = f"{shape[0]} whole numbers, one a table" if shape else "a whole number"
            raise InputError(f"step takes {wanted}, and was given {shown(actions)}.")
        if choices.min() < 0 or choices.max() >= count:
            menu = ", ".join(f"{index} ({name})" for index, name in enumerate(self.action_names))
            wrong = choices[(choices < 0) | (choices >= count)][0]
            raise InputError(f"There is no action {wrong} in {self.game.name}. Choose: {menu}.")
        return self._advance(np.where(self.sittings["ended"], NEXT_HAND, choices.astype(np.int64)))

    def look(self) -> Observation:
        """Return what each table's learner sees, and change nothing."""
        self.require_ready()
        return self._advance(np.full(len(self.sittings), LOOK))

    def require_ready(self) -> None:
        if not self.ready:
            raise ResetNeeded("No hand is being played. Call reset() first.")

    def _advance(self, choices: NDArray[np.int64]) -> Observation:
        self.ready = False  # It stays so if a rule fails, and leaves the tables half played.
        rows, masks = self.advance(choices)
        self.ready = True
        return {"observation": rows, "action_mask": masks}

    def infos(self) -> dict[str, NDArray[Any]]:
        """Return, for each key of `info`, its value at every table."""
        keys = ("seat", "opponent", "illegal") if self.opposed else ()
        infos = {key: self.sittings[key].copy() for key in keys}
        if self.in_sessions:
            infos["hand"] = (self.sittings["dealt"] - 1) % self.setup["session"]
        if self.game.is_small:
            numbers, places = self._state_index
            infos["state"] = places[np.searchsorted(numbers, self.sittings["information"])]
        return infos

    @functools.cached_property
    def _state_index(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The engine's numbers for no decision and for each state, sorted, and their places."""
        numbers = np.append(-1, tree_of(self.game).views["information"])
        return np.sort(numbers), np.argsort(numbers) - 1


def checked_seed(seed: object) -> int | None:
    """Return the seed of a reset as Gymnasium takes it."""
    if seed is None:
        return None
    if isinstance(seed, bool) or not isinstance(seed, int | np.integer) or seed < 0:
        raise InputError(f"seed = {shown(seed)} must be one whole number, 0 or more.")
    return int(seed)


def only(batch: dict[str, NDArray[Any]]) -> dict[str, Any]:
    """Return the observation or the info of the only table."""
    return {key: value[0] if value.ndim > 1 else value.item() for key, value in batch.items()}
